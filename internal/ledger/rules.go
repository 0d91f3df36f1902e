package ledger

import (
	"maps"
	"slices"

	"chatgateway/channels"
	"chatgateway/sqlstore"
)

// Rules are what the ledger needs of a configuration.
type Rules struct {
	Policies map[string]*channels.Policy
	// Operators are those of the configuration. [Rules.Directory] adds the stored ones.
	Operators Directory
	// Subscriptions are the ids of those that are configured.
	Subscriptions []string
	Bridges       []*Bridge
}

// Policy returns a channel's rules. One that has left the configuration counts
// as suspended, so that its work waits in sight instead of being dropped.
func (r Rules) Policy(channel string) *channels.Policy {
	if policy := r.Policies[channel]; policy != nil {
		return policy
	}
	removed := channels.DefaultPolicy()
	removed.Suspended, removed.Outlet = true, channels.Pushed
	for _, m := range r.Operators {
		if m.May(channel) {
			removed.Operators = append(removed.Operators, m.ID)
		}
	}
	return &removed
}

// Targets returns all to which a channel's deliveries may go.
func (r Rules) Targets(channel string) []string {
	targets := []string{ChannelTarget(channel)}
	for _, link := range r.Links(channel) {
		targets = append(targets, link.Target)
	}
	for _, id := range slices.Sorted(slices.Values(r.Subscriptions)) {
		targets = append(targets, SubscriptionTarget(id))
	}
	return targets
}

// Channels returns the ids that are wanted, in order, with those that have left the configuration.
func (r Rules) Channels(tx *sqlstore.Tx, wanted func(channel string) bool) ([]string, error) {
	ids, err := sqlstore.Query(tx, sqlstore.Column[string], `SELECT channel FROM channels`)
	ids = slices.AppendSeq(ids, maps.Keys(r.Policies))
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return !wanted(id) }), err
}

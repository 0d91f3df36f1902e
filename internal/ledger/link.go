package ledger

import "slices"

// Link joins a channel's conversations to a second place, which another channel carries: the party's
// mailbox, or a room of the team's chat. What is written there comes back by the carrier's refs.
type Link struct {
	// Target receives the link's deliveries.
	Target  string
	Carrier string
	// bridge is nil for a link by mail.
	bridge *Bridge
}

// Bridge is a room in the team's own chat, with a thread for each conversation that needs them.
type Bridge struct {
	ID string
	// Via is the channel that carries it, and Kind that channel's, under which operators have their accounts.
	Via, Kind string
	Room      string
	Channels  []string
	// Always gives every conversation a thread, also while the agent answers it.
	Always bool
}

// BridgeTarget names a bridge as the receiver of deliveries.
func BridgeTarget(id string) string { return "bridge:" + id }

// Links returns those of a channel's conversations.
func (r Rules) Links(channel string) (links []Link) {
	if policy := r.Policies[channel]; policy != nil && policy.EmailVia != "" {
		links = append(links, Link{Target: ChannelTarget(policy.EmailVia), Carrier: policy.EmailVia})
	}
	for _, b := range r.Bridges {
		if slices.Contains(b.Channels, channel) {
			links = append(links, Link{Target: BridgeTarget(b.ID), Carrier: b.Via, bridge: b})
		}
	}
	return links
}

// Carries reports whether a channel's events may belong to another channel's conversations.
func (r Rules) Carries(carrier string) bool {
	for channel := range r.Policies {
		if slices.ContainsFunc(r.Links(channel), func(l Link) bool { return l.Carrier == carrier }) {
			return true
		}
	}
	return false
}

// follower is a link as one conversation has it. It queues what its place should get.
type follower interface {
	afterEntry(e *Entry) error
	// afterDelivery hears of each that has ended, or has been failing for a while.
	afterDelivery(d *Delivery) error
}

func (c *Conversation) tellLinks(tell func(follower) error) error {
	for _, link := range c.tx.ledger.Links(c.Channel) {
		var f follower = mailLink{c, link.Target}
		if link.bridge != nil {
			f = Mirror{c, link.bridge}
		}
		if err := tell(f); err != nil {
			return err
		}
	}
	return nil
}

func (d *Delivery) tellLinks() error {
	return d.Conversation.tellLinks(func(f follower) error { return f.afterDelivery(d) })
}

package health

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Channel is a channel's health.
type Channel struct {
	ID    string  `json:"id"`
	Kind  string  `json:"kind"`
	Agent *string `json:"agent"`
	Mode  string  `json:"mode"`
	// TakesHook is false for a channel that fetches its events, or whose visitors have routes of their own.
	TakesHook bool `json:"takes_hook"`
	// Sends is false if replies are only recorded.
	Sends bool `json:"sends"`
	// Notifies says that a bridge or a notify target tells the operator of its requests for a person.
	Notifies bool `json:"notifies"`
	// Demo says that a widget has a demo page.
	Demo bool `json:"demo,omitempty"`
	// Addressing says whom the channel can write to first, if anyone.
	Addressing string `json:"addressing,omitempty"`
	// Health is ok, degraded, down, suspended, or removed if only its stored work is left.
	Health      string      `json:"health"`
	Problems    []Problem   `json:"problems"`
	Suspended   bool        `json:"suspended"`
	BridgeOnly  bool        `json:"bridge_only,omitempty"`
	Connection  *Connection `json:"connection,omitempty"`
	LastEventAt time.Time   `json:"last_event_at,omitzero"`
	Waiting     int64       `json:"waiting"`
	Quarantined int64       `json:"quarantined"`
	Held        int64       `json:"held"`
	Unsent      int64       `json:"unsent"`
	// Undelivered counts the failed and uncertain.
	Undelivered int64     `json:"undelivered"`
	PausedUntil time.Time `json:"paused_until,omitzero"`
}

// Connection is the state of a channel's long connection.
type Connection struct {
	Up     bool      `json:"up"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
}

// Channels lists the operator's channels.
func (m *Monitor) Channels(ctx context.Context, o *auth.Operator) (all []Channel, err error) {
	err = m.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		names, err := m.Ledger.Channels(tx, o.May)
		if err != nil {
			return err
		}
		all = make([]Channel, len(names))
		for i, name := range names {
			all[i], err = m.channel(tx, name)
			if err != nil {
				return fmt.Errorf("read the health of the channel %s: %w", name, err)
			}
			all[i].Notifies = m.notifies(name, o.ID)
		}
		return nil
	})
	return all, err
}

func (m *Monitor) notifies(channel, operator string) bool {
	if slices.Contains(m.Notified, "") || slices.Contains(m.Notified, operator) {
		return true
	}
	return slices.ContainsFunc(m.Ledger.Bridges, func(b *ledger.Bridge) bool {
		return slices.Contains(b.Channels, channel)
	})
}

func (m *Monitor) channel(tx *sqlstore.Tx, id string) (Channel, error) {
	policy := m.Ledger.Policy(id)
	c := Channel{ID: id, Kind: m.Kinds[id], Mode: policy.Mode, Suspended: policy.Suspended, BridgeOnly: policy.BridgeOnly}
	if policy.Agent != "" {
		c.Agent = &policy.Agent
	}
	c.TakesHook = c.Kind != "" && m.Traits[id].TakesHook()
	c.Sends = policy.Outlet != channels.Recorded
	c.Demo = m.Demos[id]
	c.Addressing = m.Addressing[id]
	var f channelFacts
	var paused stored.Time
	var connection []byte
	err := tx.QueryRow(`SELECT `+ledger.WaitingOn+`,
		(SELECT COUNT(*) FROM held_messages WHERE channel = $1),
		(SELECT COUNT(*) FROM deliveries WHERE state IN ('pending', 'sending')
			AND state NOT IN ('sent', 'recorded') AND channel = $1),
		COALESCE((SELECT resume_at FROM pauses WHERE target = $2), 0),
		COALESCE((SELECT value FROM channel_values WHERE channel = $1 AND name = $3), '')`,
		id, ledger.ChannelTarget(id), ledger.ValueConnection).Scan(&c.Waiting, &c.Held, &c.Unsent, &paused, &connection)
	if err != nil {
		return c, err
	}
	err = tx.QueryRow(`SELECT COUNT(*), COALESCE(MIN(at), 0) FROM quarantine WHERE state = 'open' AND channel = $1`, id).
		Scan(&c.Quarantined, &f.quarantinedSince)
	if err != nil {
		return c, err
	}
	err = tx.QueryRow(`SELECT COUNT(*), COALESCE(MIN(created_at), 0) FROM deliveries WHERE state IN ('failed', 'uncertain')
		AND state NOT IN ('sent', 'recorded') AND channel = $1 AND kind <> 'settlement'`, id).
		Scan(&c.Undelivered, &f.undeliveredSince)
	if err != nil {
		return c, err
	}
	forged, lastEvent, err := ledger.ForgedOn(tx, id)
	if err != nil {
		return c, err
	}
	f.forged, c.LastEventAt = forged, lastEvent.Std()
	if paused > stored.TimeOf(tx.Now()) {
		c.PausedUntil = paused.Std()
	}
	var reported ledger.Connection
	if json.Unmarshal(connection, &reported) == nil && !c.Suspended {
		c.Connection = &Connection{reported.Up, reported.Detail, reported.Since.Std()}
	}
	c.Problems, err = m.channelProblems(tx, c, f)
	c.Health = c.judge(m.Traits[id])
	return c, err
}

// channelFacts are what a channel's problems need beside its view.
type channelFacts struct {
	forged                             ledger.Forged
	quarantinedSince, undeliveredSince stored.Time
}

func (c Channel) judge(traits channels.Traits) string {
	switch {
	case c.Kind == "":
		return Removed
	case c.Suspended:
		return Suspended
	case c.Connection != nil && !c.Connection.Up && !traits.CatchesUp:
		return Down
	case len(c.Problems) > 0:
		return Degraded
	}
	return Healthy
}

// channelProblems lists what is wrong with a channel, gravest first.
func (m *Monitor) channelProblems(tx *sqlstore.Tx, c Channel, f channelFacts) ([]Problem, error) {
	problems := []Problem{}
	if c.Connection != nil && !c.Connection.Up {
		problems = append(problems, Problem{"connection", c.Connection.Detail, c.Connection.Since, c.Unsent})
	}
	if f.forged.Last != 0 {
		const detail = "requests have a wrong signature, and no event has got in since; " +
			"compare the channel's secrets with the sender's"
		problems = append(problems, Problem{"signature", detail, f.forged.Since.Std(), 0})
	}
	sending, err := m.sendingProblems(tx, c.ID)
	if err != nil {
		return nil, err
	}
	problems = append(problems, sending...)
	if c.Agent != nil {
		agent, err := m.agent(tx, *c.Agent, func(channel string) bool { return channel == c.ID })
		if err != nil {
			return nil, err
		}
		for _, p := range agent.Problems {
			p.Detail = "the agent " + agent.ID + " is " + agent.Health + ": " + p.Detail
			problems = append(problems, p)
		}
	}
	if c.Undelivered > 0 {
		const detail = "sends failed, or may not have arrived"
		problems = append(problems, Problem{"undelivered", detail, f.undeliveredSince.Std(), c.Undelivered})
	}
	if c.Quarantined > 0 {
		problems = append(problems, Problem{"quarantine", "events were refused", f.quarantinedSince.Std(), c.Quarantined})
	}
	return problems, nil
}

// behindAfter is how long a thread may wait for its news before its bridge counts as slow.
const behindAfter = time.Minute

// sendingProblems covers every target for which the channel has something unsent.
func (m *Monitor) sendingProblems(tx *sqlstore.Tx, channel string) (problems []Problem, err error) {
	for _, target := range m.Ledger.Targets(channel) {
		outage, err := ledger.OutageOf(tx, target)
		if err != nil {
			return nil, err
		}
		isBridge := strings.HasPrefix(target, ledger.BridgeTarget(""))
		if !outage.Lasting() && !isBridge {
			continue
		}
		var unsent int64
		var oldest stored.Time
		err = tx.QueryRow(`SELECT COUNT(*), COALESCE(MIN(created_at), 0) FROM deliveries WHERE state IN ('pending', 'sending')
			AND state NOT IN ('sent', 'recorded') AND channel = $1 AND target = $2`, channel, target).Scan(&unsent, &oldest)
		switch {
		case err != nil:
			return nil, err
		case unsent > 0 && outage.Lasting():
			detail := "sending to " + ledger.Receiver(target) + " fails: " + failuresOf(outage)
			problems = append(problems, Problem{"sending", detail, outage.Since.Std(), unsent})
		case unsent > 0 && stored.TimeOf(tx.Now()).Sub(oldest) >= behindAfter:
			problems = append(problems, Problem{"sending", ledger.Receiver(target) + " is behind", oldest.Std(), unsent})
		}
	}
	return problems, nil
}

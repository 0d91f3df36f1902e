// Package health says what is wrong with channels and agents, since when, and what waits. It writes nothing.
package health

import (
	"fmt"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

// Monitor reads health from the store, so that every node gives the same.
type Monitor struct {
	Ledger *ledger.Ledger
	// Kinds and Traits are those of each configured channel.
	Kinds  map[string]string
	Traits map[string]channels.Traits
	// Addressing has what each channel that can write first needs for that.
	Addressing map[string]string
	// Demos marks the widgets that have a demo page.
	Demos map[string]bool
	// Notified has the operator of each notify target, or "" for one that takes everyone's alerts.
	Notified []string
	// AgentKinds maps each configured agent to its kind.
	AgentKinds map[string]string
	// AgentBases maps an agent to the bases that it is given.
	AgentBases map[string][]string
}

// The healths. The last two are a channel's only.
const (
	Healthy   = "ok"
	Degraded  = "degraded"
	Down      = "down"
	Suspended = "suspended"
	Removed   = "removed"
)

// Problem is one thing that is wrong with a channel or an agent.
type Problem struct {
	// Cause is connection, signature, sending, agent, undelivered or quarantine.
	Cause  string    `json:"cause"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
	// Waiting counts the turns, deliveries or events that it holds up.
	Waiting int64 `json:"waiting"`
}

func failuresOf(outage ledger.Outage) string {
	if outage.Failures == 1 {
		return outage.Reason
	}
	return fmt.Sprintf("%d failures in a row, the last: %s", outage.Failures, outage.Reason)
}

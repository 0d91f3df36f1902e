package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	// unclaimedAfter is how long a turn may be due, with none running, before its agent counts as gone.
	unclaimedAfter = 30 * time.Second
	// A run of failures says nothing once it is this old and no work waits.
	failuresLinger = time.Hour
)

// Agent is an agent's health, with the work of the operator's channels.
type Agent struct {
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Channels []string  `json:"channels"`
	Health   string    `json:"health"`
	Problems []Problem `json:"problems"`
	Queued   int64     `json:"queued"`
	Running  int64     `json:"running"`
	// Stalled counts the dead turns that are tried again when it answers.
	Stalled int64 `json:"stalled"`
	// Knowledge names the bases whose passages come with its turns.
	Knowledge []string `json:"knowledge,omitempty"`
	// ProbeAt is when it is next tried, if it is down and anything waits.
	ProbeAt time.Time `json:"probe_at,omitzero"`
}

// Agents lists the agents of the operator's channels.
func (m *Monitor) Agents(ctx context.Context, o *auth.Operator) (all []Agent, err error) {
	err = m.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		all = []Agent{}
		for _, id := range slices.Sorted(maps.Keys(m.AgentKinds)) {
			agent, err := m.agent(tx, id, o.May)
			if err != nil {
				return fmt.Errorf("read the health of the agent %s: %w", id, err)
			}
			if len(agent.Channels) > 0 || o.Channels == nil {
				all = append(all, agent)
			}
		}
		return nil
	})
	return all, err
}

// turnLoad is what a channel has for its agent.
type turnLoad struct {
	queued, running, stalled int64
	oldestDue, stalledSince  stored.Time
}

func readTurnLoad(tx *sqlstore.Tx, channel string) (l turnLoad, err error) {
	err = tx.QueryRow(`SELECT (SELECT COUNT(*) FROM turns WHERE state = 'queued' AND channel = $1),
		(SELECT COUNT(*) FROM turns WHERE state = 'running' AND due_at > 0 AND channel = $1),
		(SELECT COUNT(*) FROM stalled_turns WHERE channel = $1),
		COALESCE((SELECT due_at FROM turns WHERE state = 'queued' AND channel = $1 ORDER BY due_at LIMIT 1), 0),
		COALESCE((SELECT since FROM stalled_turns WHERE channel = $1 ORDER BY since LIMIT 1), 0)`, channel).
		Scan(&l.queued, &l.running, &l.stalled, &l.oldestDue, &l.stalledSince)
	return l, err
}

// agent judges an agent by all of its channels, and counts the work of those that are shown.
func (m *Monitor) agent(tx *sqlstore.Tx, id string, shown func(channel string) bool) (Agent, error) {
	a := Agent{ID: id, Kind: m.AgentKinds[id], Channels: []string{}, Problems: []Problem{}}
	a.Knowledge = m.AgentBases[id]
	var all turnLoad
	for _, channel := range slices.Sorted(maps.Keys(m.Ledger.Policies)) {
		policy := m.Ledger.Policies[channel]
		if policy.Agent != id {
			continue
		}
		load, err := readTurnLoad(tx, channel)
		if err != nil {
			return a, err
		}
		if shown(channel) {
			a.Channels = append(a.Channels, channel)
			a.Queued, a.Running, a.Stalled = a.Queued+load.queued, a.Running+load.running, a.Stalled+load.stalled
		}
		if !policy.Suspended {
			all = all.plus(load)
		}
	}
	outage, err := ledger.OutageOf(tx, ledger.AgentTarget(id))
	health, problem := judgeAgent(all, outage, stored.TimeOf(tx.Now()))
	a.Health = health
	if a.Health != Healthy {
		problem.Cause, problem.Waiting = "agent", a.Queued+a.Stalled
		a.Problems = append(a.Problems, problem)
	}
	if a.Health == Down && all.queued+all.stalled > 0 {
		a.ProbeAt = outage.ProbeAt.Std()
	}
	return a, err
}

func (l turnLoad) plus(more turnLoad) turnLoad {
	return turnLoad{
		l.queued + more.queued, l.running + more.running, l.stalled + more.stalled,
		stored.Earliest(l.oldestDue, more.oldestDue), stored.Earliest(l.stalledSince, more.stalledSince),
	}
}

func judgeAgent(load turnLoad, outage ledger.Outage, now stored.Time) (health string, problem Problem) {
	failing := Problem{Detail: failuresOf(outage), Since: outage.Since.Std()}
	current := load.queued+load.stalled > 0 || now.Sub(outage.FailedAt) < failuresLinger
	untaken := stored.Earliest(load.oldestDue, load.stalledSince)
	switch {
	case current && (outage.Down() || outage.ProbeAt != 0 && (outage.Lasting() || load.stalled > 0)):
		return Down, failing
	case current && (outage.Lasting() || outage.Failures > 0 && load.stalled > 0):
		return Degraded, failing
	case load.running == 0 && untaken != 0 && now.Sub(untaken) >= unclaimedAfter,
		load.running == 0 && load.stalled > 0:
		return Down, Problem{Detail: "it takes no turns", Since: untaken.Std()}
	}
	return Healthy, Problem{}
}

package ledger

import (
	"fmt"

	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// obstacle is why no turn can be made now. The zero value allows one.
type obstacle struct {
	reason string
	// needsPerson says that nobody would answer unless a person is requested.
	needsPerson bool
	cause       work.Cause
}

const (
	loopGuardReason = "the loop guard stopped the agent after %d turns in an hour " +
		"(agent_turns_per_conversation_per_hour)"
	costGuardReason = "the cost guard stopped the agent after %d turns in a day (agent_turns_per_day)"
)

// scheduler decides when the agent gets a turn.
type scheduler struct{ *Conversation }

func (c *Conversation) scheduler() scheduler { return scheduler{c} }

// agentPaused says why the handoff lets no turn start, if it does not.
func (c scheduler) agentPaused() string {
	switch {
	case c.work.OptedOut:
		return optedOut
	case c.Handoff.State == handoff.Person:
		return "a person holds the conversation"
	case c.work.Retrying():
	case c.Handoff.State == handoff.Requested && c.Policy.WhileRequested == "silent":
		return "a person is sought, and while_requested is silent"
	}
	return ""
}

// reserveTurn decides whether the agent gets to answer. If that takes a new
// turn, it counts one against both guards, and queueTurn must follow.
func (c scheduler) reserveTurn() (obstacle, error) {
	if reason := c.agentPaused(); reason != "" {
		return obstacle{reason: reason}, nil
	}
	if c.Policy.Agent == "" {
		return obstacle{reason: "the channel has no agent", needsPerson: true}, nil
	}
	if c.work.Turn != 0 {
		return obstacle{}, nil
	}
	hourly, daily := c.Policy.Limits.AgentTurnsPerConversationPerHour, c.Policy.Limits.AgentTurnsPerDay
	if c.work.TripsLoopGuard(hourly, c.tx.Now()) {
		return obstacle{reason: fmt.Sprintf(loopGuardReason, hourly), needsPerson: true}, nil
	}
	roomAt, err := c.tx.spendTurn(c.Channel, daily)
	if err != nil {
		return obstacle{}, err
	}
	c.work.CostRoomAt = roomAt
	if roomAt != 0 {
		return obstacle{reason: fmt.Sprintf(costGuardReason, daily), needsPerson: true, cause: work.CostGuard}, nil
	}
	c.work.CountTurn(c.tx.Now())
	return obstacle{}, nil
}

// schedule makes the next turn, if anything is waiting for one.
func (c scheduler) schedule() error {
	if c.work.Turn != 0 || len(c.work.Open) == 0 {
		return nil
	}
	o, err := c.reserveTurn()
	if err != nil {
		return err
	}
	return c.queueTurn(o)
}

// queueTurn acts on reserveTurn's answer once the messages are in the backlog.
func (c scheduler) queueTurn(o obstacle) error {
	switch {
	case o.needsPerson:
		return c.seekPerson(Change{Reason: o.reason, cause: o.cause})
	case o.reason != "":
		return nil
	case c.work.Turn != 0:
		return c.putOffTurn()
	}
	now := c.tx.Now()
	due := c.work.TurnDue(c.Policy, now, now)
	id, err := c.tx.nextID("turns")
	if err != nil {
		return err
	}
	c.work.Turn = stored.TurnID(id)
	c.tx.sql.Wake(TopicTurns(c.Channel))
	c.tx.sql.Wake(TopicDeadlines)
	return c.tx.sql.QueueRow(`INSERT INTO turns (id, conversation_id, channel, state, created_at, deadline, due_at)
		VALUES ($1, $2, $3, 'queued', $4, $5, $6)`,
		id, int64(c.ID), c.Channel, int64(now), int64(now.Add(c.Policy.TurnTTL)), int64(due))
}

// putOffTurn lets a turn that has not started wait for the rest of a burst.
func (c scheduler) putOffTurn() error {
	if c.Policy.Debounce == 0 {
		return nil
	}
	t, err := c.turn(c.work.Turn)
	if err != nil || t.started() || t.DueAt <= c.tx.Now() {
		return err
	}
	t.DueAt = c.work.TurnDue(c.Policy, t.CreatedAt, c.tx.Now())
	c.tx.sql.Wake(TopicTurns(c.Channel))
	return t.save()
}

package ledger

import (
	"cmp"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/work"
)

// allAnswers returns every message that counts as answered because of this reply.
func (d *Delivery) allAnswers() work.Spans { return d.AlsoAnswers.Plus(d.Answers) }

// successor returns the newest reply that can stand in this one's place, or nil: a later one, or one of its own turn.
// An operator's draft answers nothing, so it is none.
func (d *Delivery) successor() (*Delivery, error) {
	others, err := d.Conversation.deliveries(`d.seq > $2 AND d.kind = 'reply' AND d.state NOT IN ('withdrawn', 'failed')
		AND NOT (d.state = 'draft' AND d.role = 'operator') ORDER BY d.seq DESC LIMIT 1`, cmp.Or(d.Answers.Last, d.Seq))
	if err != nil || len(others) == 0 {
		return nil, err
	}
	if newest := others[0]; newest.Seq > d.Seq || newest.Turn == d.Turn {
		return newest, nil
	}
	return nil, nil
}

// answeredOnPlatform reports whether an operator has written on the platform itself since this reply.
func (d *Delivery) answeredOnPlatform() (answered bool, err error) {
	err = d.Conversation.tx.sql.QueryRow(`SELECT EXISTS (SELECT 1 FROM entries e
		WHERE e.conversation_id = $1 AND e.seq > $2 AND e.kind = 'message' AND e.role = 'operator'
		AND NOT EXISTS (SELECT 1 FROM deliveries d WHERE d.conversation_id = e.conversation_id AND d.seq = e.seq))`,
		d.ConversationID, d.Seq).Scan(&answered)
	return answered, err
}

// leaveUnanswered follows a reply that has ended without reaching the party. Its messages pass
// to another reply, or else the party waits again, and it reports so. They are then parked,
// since a person decides whether the agent gets them a second time.
func (d *Delivery) leaveUnanswered() (waits bool, err error) {
	c := d.Conversation
	if d.Kind != KindReply || d.PartsSent > 0 {
		return false, nil
	}
	successor, err := d.successor()
	if err != nil {
		return false, err
	}
	if successor != nil {
		successor.AlsoAnswers = successor.AlsoAnswers.Plus(d.allAnswers()...)
		return false, successor.save()
	}
	if answered, err := d.answeredOnPlatform(); err != nil || answered {
		return false, err
	}
	if refused, err := RepliesRefused(c.tx.sql, c); err != nil || refused {
		return false, err
	}
	c.backlog().set(c.work.Open, c.work.Parked.With(c.work.NotInBacklog(d.allAnswers())...))
	c.work.HolderOwes = c.Handoff.State == handoff.Person
	return true, nil
}

// answerAgain undoes [Delivery.leaveUnanswered] for a reply that is on its way once more.
func (d *Delivery) answerAgain() error {
	c := d.Conversation
	if d.Kind != KindReply {
		return nil
	}
	for _, run := range d.allAnswers() {
		parked, err := c.work.Parked.Without(run, c.backlog().countAsks)
		if err != nil {
			return err
		}
		c.backlog().set(c.work.Open, parked)
	}
	c.work.HolderOwes = c.work.HolderOwes && d.Role != channels.RoleOperator
	return nil
}

package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// assigneeWait is how long only the assignee knows of a request on a channel that has no reminders.
const assigneeWait = 15 * time.Minute

// Assignment says who should come. It leaves the handoff alone.
type Assignment struct{ *Conversation }

// Assignment returns the conversation's [Assignment].
func (c *Conversation) Assignment() Assignment { return Assignment{c} }

// Give assigns the conversation to an operator and tells them. An empty id is nobody, and a repeat changes nothing.
func (c Assignment) Give(by channels.Author, id string) error {
	team, err := c.workers()
	switch {
	case err != nil || id == c.Assignee:
		return err
	case id == "":
		return c.release(by, "")
	case !slices.Contains(idsOfMembers(team), id):
		return channels.Refuse(channels.Malformed,
			"no operator with the id %q may answer on %s; /v1/team lists those who may",
			payload.Clip(id, 64), c.Channel)
	}
	if err := c.set(by, id, ""); err != nil || id == by.ID {
		return err
	}
	assignee, _ := Directory(team).Find(id)
	return c.alert(alerts.Alert{
		Kind: alerts.Assigned, Severity: alerts.Warning, To: []string{id},
		Subject: "Assigned to " + assignee.Name, Body: cmp.Or(by.Name, by.ID) + " assigned it.",
	})
}

func (c Assignment) set(by channels.Author, id, why string) error {
	c.Assignee = id
	return c.Record(by, why, Facts{Action: "assign", Assignee: id})
}

// release tells everyone of a request that only the assignee knew of.
func (c Assignment) release(by channels.Author, why string) error {
	if err := c.set(by, "", why); err != nil || !c.work.AssigneeAlone {
		return err
	}
	c.work.AssigneeAlone = false
	return c.alert(requestAlert(c.Handoff.Reason))
}

func requestAlert(body string) alerts.Alert {
	return alerts.Alert{Kind: alerts.HandoffRequested, Severity: alerts.Urgent, Subject: "A person is needed", Body: body}
}

// summon tells of a request: the assignee first, who under assign_to is found now if need be, and else everyone.
func (c Assignment) summon(a alerts.Alert) error {
	if c.Assignee == "" && c.Policy.AssignTo == "" {
		return c.alert(a)
	}
	present, err := c.present()
	if err != nil {
		return err
	}
	if c.Policy.AssignTo != "" && !slices.Contains(idsOfMembers(present), c.Assignee) {
		if err := c.shareInTurn(present); err != nil {
			return err
		}
	}
	if slices.Contains(idsOfMembers(present), c.Assignee) {
		a.To, c.work.AssigneeAlone = []string{c.Assignee}, true
	}
	return c.alert(a)
}

func (c Assignment) shareInTurn(present []Member) error {
	lacksRole := func(m Member) bool { return !slices.Contains(m.Roles, c.Policy.AssignTo) }
	candidates := idsOfMembers(slices.DeleteFunc(slices.Clone(present), lacksRole))
	if len(candidates) == 0 {
		return nil
	}
	next, err := c.tx.nextAssignee(c.Channel, candidates)
	if err != nil {
		return err
	}
	return c.set(System(), next, "")
}

// workers returns the operators who may answer here, by id.
func (c Assignment) workers() ([]Member, error) {
	team, err := c.tx.Team(c.Channel)
	return slices.DeleteFunc(slices.Clone(team), func(m Member) bool { return m.ReadOnly }), err
}

// present returns the workers who are not away.
func (c Assignment) present() ([]Member, error) {
	team, err := c.workers()
	if err != nil {
		return nil, err
	}
	away, err := c.tx.awayOperators()
	return slices.DeleteFunc(team, func(m Member) bool { return slices.Contains(away, m.ID) }), err
}

func idsOfMembers(members []Member) (ids []string) {
	for _, m := range members {
		ids = append(ids, m.ID)
	}
	return ids
}

// reconcileAssignees steps from one assignee to the next, and takes the open conversations of those who have gone.
func (l *Ledger) reconcileAssignees(ctx context.Context, channel string) error {
	for assignee := ""; ; {
		var team []Member
		err := l.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
			team, err = l.Team(tx, channel)
			if err != nil {
				return err
			}
			return tx.QueryRow(`SELECT assignee FROM conversations WHERE assignee > $1 AND assignee <> ''
				ORDER BY assignee LIMIT 1`, assignee).Scan(&assignee)
		})
		if err != nil {
			return stored.Optional(err)
		}
		if m, known := Directory(team).Find(assignee); known && !m.ReadOnly {
			continue
		}
		err = l.eachConversation(ctx, func(c *Conversation) error { return c.Assignment().dropIfGone() },
			`SELECT id FROM conversations WHERE assignee = $1 AND assignee <> '' AND channel = $2
			AND queue IN ('agent', 'requested', 'person')`, assignee, channel)
		if err != nil {
			return err
		}
	}
}

// afterReopening does for a conversation that was closed what a change of operators does for the open ones.
func (c Assignment) afterReopening() error {
	if !c.saved.handoff.Closed || c.Handoff.Closed || c.Assignee == "" {
		return nil
	}
	return c.dropIfGone()
}

// dropIfGone takes a conversation from an assignee who may no longer answer it.
func (c Assignment) dropIfGone() error {
	team, err := c.workers()
	if err != nil || c.Assignee == "" || slices.Contains(idsOfMembers(team), c.Assignee) {
		return err
	}
	why := c.Assignee + " is no longer an operator of this channel"
	if c.Handoff.State == handoff.Requested && c.SnoozedUntil == 0 {
		return firstError(c.set(System(), "", why), func() error { return c.summon(requestAlert(c.Handoff.Reason)) })
	}
	return c.release(System(), why)
}

// AwayOperators returns the ids of the operators who take no share of the requests.
func AwayOperators(tx *sqlstore.Tx) ([]string, error) {
	return sqlstore.Query(tx, sqlstore.Column[string], `SELECT operator FROM away WHERE operator > ''`)
}

// awayOperators is [AwayOperators], read once a transaction.
func (tx *Tx) awayOperators() ([]string, error) {
	return tx.away.get(func() ([]string, error) { return AwayOperators(tx.sql) })
}

// SetAway marks an operator as away or back, and reports whether that is a change.
func (tx *Tx) SetAway(operator string, away bool) (bool, error) {
	tx.away.forget()
	for channel := range tx.ledger.Policies {
		tx.sql.Wake(TopicChannel(channel))
	}
	if !away {
		n, err := tx.sql.Exec(`DELETE FROM away WHERE operator = $1`, operator)
		return n > 0, err
	}
	n, err := tx.sql.Exec(`INSERT INTO away (operator, since) VALUES ($1, $2) ON CONFLICT (operator) DO NOTHING`,
		operator, tx.Now())
	return n > 0, err
}

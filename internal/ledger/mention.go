package ledger

import (
	"cmp"
	"slices"
	"strings"

	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/work"
)

// appendNote appends an operator's note, and alerts the colleagues whom it names and who may see it.
func (c OperatorText) appendNote(e *Entry) error {
	if c.Handoff.Operator == e.Author.ID {
		c.work.HolderAt = c.tx.Now()
	}
	named := work.Mentions(e.Text)
	if len(named) == 0 {
		return c.append(e)
	}
	team, err := c.tx.Team(c.Channel)
	if err != nil {
		return err
	}
	e.Facts.Mentions = slices.DeleteFunc(named, func(id string) bool {
		return id == e.Author.ID || !slices.Contains(idsOfMembers(team), id)
	})
	if err := c.append(e); err != nil || len(e.Facts.Mentions) == 0 {
		return err
	}
	return c.alert(alerts.Alert{
		Kind: alerts.Mentioned, Severity: alerts.Warning, To: e.Facts.Mentions,
		Subject: "A note mentions " + strings.Join(e.Facts.Mentions, ", "),
		Body:    cmp.Or(e.Author.Name, e.Author.ID) + ": " + e.Text,
	})
}

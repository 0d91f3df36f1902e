package intake

import (
	"encoding/json"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Platforms deliver out of order, so an edit or a deletion may come before its message. Most
// such are of messages that will never come, so they wait for a short time and in small numbers.
const (
	earlyLife      = time.Hour
	earlyPerMinute = 120
)

// keepEarly has an edit or a deletion wait for its message.
func (s *session) keepEarly(r *request) error {
	ev := &r.event
	minute := s.counts.Early.At(s.Now(), time.Minute)
	if minute.Full(earlyPerMinute) || s.tooLong(r) {
		return nil
	}
	s.counts.Early, s.counts.EarlyUntil = minute.Plus(), s.Now().Add(earlyLife)
	encoded, err := json.Marshal(channels.Event{
		Action: ev.Action, Text: ev.Text, At: ev.At, Aside: "it came before its message",
		Party: ev.Party, Operator: ev.Operator,
	})
	if err != nil {
		return err
	}
	return s.sql.Queue(`INSERT INTO early_revisions (channel, message_key, at, event) VALUES ($1, $2, $3, $4)`,
		s.channel, stored.Key(s.channel, ev.MessageID), s.Now(), string(encoded))
}

// applyEarly records what waited for the message at seq, before any agent can see that.
func (s *session) applyEarly(r *request, c *ledger.Conversation, seq int64) error {
	if r.event.MessageID == "" || s.Now() > s.counts.EarlyUntil {
		return nil
	}
	key := stored.Key(s.channel, r.event.MessageID)
	waiting, err := sqlstore.Query(s.sql, sqlstore.Column[[]byte],
		`SELECT event FROM early_revisions WHERE message_key = $1 ORDER BY id`, key)
	if err != nil || len(waiting) == 0 {
		return err
	}
	for _, encoded := range waiting {
		var ev channels.Event
		if json.Unmarshal(encoded, &ev) != nil {
			continue // a damaged row must not keep the message out
		}
		if r.wasEdit && ev.Action == channels.Edit && !ev.At.After(r.event.At) {
			continue
		}
		why, err := c.Revisions().Pointless(&ev, seq)
		if err == nil && why == "" {
			_, err = c.Revisions().Append(ledger.Arrival{Event: &ev}, reviser(&ev), seq)
		}
		if err != nil {
			return err
		}
	}
	return s.sql.Queue(`DELETE FROM early_revisions WHERE message_key = $1`, key)
}

func (s *session) sweepEarly() (int, error) {
	n, err := s.sql.Exec(`DELETE FROM early_revisions WHERE id IN
		(SELECT id FROM early_revisions WHERE channel = $1 AND at <= $2 LIMIT $3)`,
		s.channel, s.Now().Add(-earlyLife), sweepBatch)
	return int(n), err
}

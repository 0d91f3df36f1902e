package intake

import (
	"errors"
	"regexp"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

const (
	// bannedShare: events of the banned may fill a tenth of quarantine, and no more.
	bannedShare = 10
	maxExcerpt  = 500
)

// The states of a quarantined event.
const (
	stateOpen      = "open"
	stateReleased  = "released"
	stateDiscarded = "discarded"
	stateResolved  = "resolved" // the same event got in another way
)

// The refusals of [Gate.Release] and [Gate.Discard].
var (
	ErrNotFound      = errors.New("no such event is in quarantine")
	ErrNotReleasable = errors.New("the event cannot be released")
)

// credential finds what a raw body may hold that operators must not see.
var credential = regexp.MustCompile(`(?i)("[^"]*(?:token|secret|password)"\s*:\s*)"[^"]*"?`)

// refusalKey is what the refusals of one event share: its first key and its content.
func (s *session) refusalKey(r *request) []byte {
	if r.body != nil {
		return stored.Key(s.channel, "malformed", string(r.body))
	}
	keys := s.keys(r)
	if len(keys) == 0 {
		return nil
	}
	return stored.Key(string(keys[0].key), string(r.digest))
}

// quarantine keeps a refused event, and reports whether the refusal may be final.
func (s *session) quarantine(r *request, refusal *channels.Refusal) (bool, error) {
	ev, kept, excerpt := &r.event, r.copy, r.event.Text
	if r.body != nil {
		excerpt = credential.ReplaceAllString(string(r.body[:min(len(r.body), 4*maxExcerpt)]), `$1"[secret]"`)
	}
	if kept.blob == 0 {
		kept.inline = r.encode()
		kept.size = len(kept.inline)
	}
	key := s.refusalKey(r)
	if key != nil {
		earlier, err := s.openRefusals(key)
		if err != nil {
			return false, err
		}
		if len(earlier) > 0 {
			return true, s.refusedAgain(earlier[0], refusal)
		}
	}
	size, bounds, banned := int64(kept.size), s.policy.Quarantine, refusal.Code == channels.Banned
	full := s.counts.Quarantined >= bounds.MaxEvents || s.counts.QuarantinedBytes+size > bounds.MaxBytes
	shareUsed := s.counts.QuarantinedBanned >= bounds.MaxEvents/bannedShare ||
		s.counts.QuarantinedBytes+size > bounds.MaxBytes/bannedShare
	if banned && (full || shareUsed) {
		return true, nil // the ban is the record of why
	}
	if full {
		return false, s.Alerts().Raise(s.channel, alerts.Alert{
			Kind: alerts.Quarantine, Severity: alerts.Critical, Fold: "full",
			Subject: "Quarantine is full on " + s.channel,
			Body: "Refused events are answered with 503 and are not kept. " +
				"Release or discard some, or raise the channel's quarantine bounds.",
		})
	}
	if err := s.KeepBlob(kept.blob); err != nil {
		return false, err
	}
	err := s.sql.Queue(`INSERT INTO quarantine (channel, state, at, code, detail, limit_name, limit_value, actual,
		event_id, event_key, conversation_key, party_id, party_name, size, excerpt, payload, blob_id)
		VALUES ($1, 'open', $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`,
		s.channel, s.Now(), refusal.Code, payload.Clean(refusal.Detail), refusal.Limit, refusal.LimitValue, refusal.Actual,
		payload.Clip(ev.ID, maxName), key, clipIdentifier(ev.Thread.Key), clipIdentifier(ev.Party.ID),
		payload.Clip(ev.Party.Name, maxName), size, payload.Clip(excerpt, maxExcerpt), kept.inline, kept.blob)
	if err != nil {
		return true, err
	}
	delete(s.notQuarantined, string(key))
	s.count(refusalRow{code: refusal.Code, size: size}, 1)
	s.noteRefusal(refusal)
	return true, nil
}

// refusedAgain counts a sender's retry on the event's row, which then gives the latest reason.
func (s *session) refusedAgain(q refusalRow, refusal *channels.Refusal) error {
	err := s.sql.Queue(`UPDATE quarantine SET repeats = repeats + 1, code = $2, detail = $3,
		limit_name = $4, limit_value = $5, actual = $6 WHERE id = $1`,
		q.id, refusal.Code, payload.Clean(refusal.Detail), refusal.Limit, refusal.LimitValue, refusal.Actual)
	if err != nil || refusal.Code == q.code {
		return err
	}
	s.count(q, -1)
	q.code = refusal.Code
	s.count(q, 1)
	s.noteRefusal(refusal)
	return nil
}

func (s *session) noteRefusal(refusal *channels.Refusal) {
	if refusal.Code != channels.Banned {
		s.refused = append(s.refused, refusal)
	}
}

// tellOfRefusals raises one alert for all of the session's.
func (s *session) tellOfRefusals() error {
	if len(s.refused) == 0 {
		return nil
	}
	last := len(s.refused) - 1
	return s.Alerts().Raise(s.channel, alerts.Alert{
		Kind: alerts.Quarantine, Severity: alerts.Warning, Fold: alerts.FoldRefused,
		Subject: "Events were refused on " + s.channel, Body: s.refused[last].Detail, Repeats: last,
	})
}

// clipIdentifier shortens only what was refused for its length.
func clipIdentifier(id string) string {
	if len(id) > maxIdentifier {
		return payload.Clip(id, maxName)
	}
	return id
}

// refusalRow is a row of quarantine, without its payload.
type refusalRow struct {
	id      stored.QuarantineID
	state   string
	code    channels.Code
	size    int64
	receipt int64
	blob    ledger.Blob
}

func (s *session) refusals(condition string, args ...any) ([]refusalRow, error) {
	return sqlstore.Query(s.sql, func(row sqlstore.Row) (q refusalRow, err error) {
		err = row.Scan(&q.id, &q.state, &q.code, &q.size, &q.receipt, &q.blob)
		return q, err
	}, `SELECT id, state, code, size, receipt, blob_id FROM quarantine WHERE `+condition, args...)
}

// openRefusals returns the open rows of one event, oldest first.
func (s *session) openRefusals(key []byte) ([]refusalRow, error) {
	if s.notQuarantined[string(key)] {
		return nil, nil
	}
	return s.refusals(`event_key = $1 AND state = 'open' ORDER BY id`, key)
}

// readNotQuarantined learns which of these keys have no open row.
func (s *session) readNotQuarantined(keys [][]byte) error {
	s.notQuarantined = map[string]bool{}
	for _, key := range keys {
		s.notQuarantined[string(key)] = true
	}
	return sqlstore.EachOf(s.sql, keys, func(row sqlstore.Row) error {
		key, err := sqlstore.Column[[]byte](row)
		delete(s.notQuarantined, string(key))
		return err
	}, `SELECT event_key FROM quarantine WHERE event_key = $1 AND state = 'open'`)
}

// count adds an open row to the channel's totals, or with sign -1 takes it off.
func (s *session) count(q refusalRow, sign int64) {
	s.sql.Wake(ledger.TopicChannel(s.channel))
	s.counts.Quarantined += sign
	s.counts.QuarantinedBytes += sign * q.size
	if q.code == channels.Banned {
		s.counts.QuarantinedBanned += sign
	}
}

// closeRefusal closes an open row. The refusal stays on record and the text goes.
func (s *session) closeRefusal(q refusalRow, state, by string, receipt int64) error {
	s.sql.Wake(ledger.TopicMended)
	if q.state == stateOpen {
		s.count(q, -1)
	}
	if err := s.DropBlob(q.blob); err != nil {
		return err
	}
	return s.sql.Queue(`UPDATE quarantine SET state = $2, settled_by = $3, receipt = $4,
		payload = NULL, blob_id = 0, excerpt = '' WHERE id = $1`, q.id, state, by, receipt)
}

// resolve closes the earlier refusals of an event that has now got in.
func (s *session) resolve(key []byte, receipt int64) error {
	refusals, err := s.openRefusals(key)
	for _, q := range refusals {
		if err := s.closeRefusal(q, stateResolved, "", receipt); err != nil {
			return err
		}
	}
	return err
}

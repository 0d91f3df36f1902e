package intake

import (
	"bytes"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// Ignored events are listed to help with setting a channel up, so a sample will do.
const (
	ignoredPerMinute = 60
	ignoredLife      = day
)

// receipt is a row of receipts.
type receipt struct {
	channels.Receipt
	number       int64
	at           stored.Time
	conversation stored.ConversationID
	digest       []byte
	expiresAt    stored.Time
	// answer is for the room that the event came from, and is not stored.
	answer string
}

type keyKind int

const (
	idKey keyKind = iota
	twinKey
	bodyKey
)

type eventKey struct {
	kind keyKind
	key  []byte
}

// keys returns every name under which the event may have been seen.
func (s *session) keys(r *request) (keys []eventKey) {
	ev := &r.event
	if r.named {
		keys = append(keys, eventKey{idKey, stored.Key(s.channel, "id", ev.Scope, ev.ID)})
	}
	for i, twin := range ev.Twins {
		if !slices.Contains(ev.Twins[:i], twin) {
			keys = append(keys, eventKey{twinKey, stored.Key(s.channel, "twin", twin)})
		}
	}
	if len(ev.BodyDigest) > 0 && s.policy.ReplayWindow > 0 {
		keys = append(keys, eventKey{bodyKey, stored.Key(s.channel, "body", string(ev.BodyDigest))})
	}
	return keys
}

// firstReceipt returns the receipt of the event that r repeats, marked Duplicate, if there is one.
func (s *session) firstReceipt(r *request) (receipt, error) {
	for _, k := range s.keys(r) {
		first, err := s.receiptUnder(k)
		if err == nil && first.number == 0 {
			continue
		}
		// A receipt has no digest once its text is erased, or if that came from an edit.
		conflict := k.kind == idKey && len(first.digest) > 0 && r.digest != nil && !bytes.Equal(first.digest, r.digest)
		if err == nil && conflict {
			var same bool
			same, err = s.differsByRelease(first, r)
			conflict = !same
		}
		switch {
		case err != nil:
			return receipt{}, err
		case k.kind == bodyKey && s.Now().Sub(first.at) >= s.policy.ReplayWindow:
		case conflict && r.released:
			// Derived from the content, so that releasing two copies still makes one entry.
			r.event.ID += "~" + hex.EncodeToString(r.digest[:6])
			return s.firstReceipt(r)
		case conflict:
			return receipt{}, channels.Refuse(channels.EventConflict,
				"this event id was already used with another text or party kind; give each event its own id")
		default:
			return first, nil
		}
	}
	return receipt{}, nil
}

// receiptUnder returns the zero receipt for a key that has none.
func (s *session) receiptUnder(k eventKey) (_ receipt, err error) {
	if _, known := s.receipts[string(k.key)]; !known {
		err = s.readReceipts([][]byte{k.key})
	}
	return s.receipts[string(k.key)], err
}

func (s *session) readReceipts(keys [][]byte) error {
	numbers := map[string]int64{}
	err := sqlstore.EachOf(s.sql, keys, func(row sqlstore.Row) error {
		var key []byte
		var number int64
		err := row.Scan(&key, &number)
		numbers[string(key)] = number
		return err
	}, `SELECT key, receipt FROM event_keys WHERE key = $1`)
	if err != nil {
		return err
	}
	found, err := s.receiptsNumbered(slices.Collect(maps.Values(numbers)))
	for _, key := range keys {
		s.receipts[string(key)] = found[numbers[string(key)]]
	}
	return err
}

func (s *session) receiptNumbered(number int64) (receipt, error) {
	found, err := s.receiptsNumbered([]int64{number})
	return found[number], err
}

// receiptsNumbered returns those that exist, marked Duplicate.
func (s *session) receiptsNumbered(numbers []int64) (map[int64]receipt, error) {
	found := map[int64]receipt{}
	return found, sqlstore.EachOf(s.sql, numbers, func(row sqlstore.Row) error {
		var r receipt
		err := row.Scan(&r.number, &r.at, &r.EventID, &r.Status, &r.Reason, &r.conversation, &r.Seq, &r.digest)
		r.ConversationID, r.Duplicate = r.conversation.String(), true
		found[r.number] = r
		return err
	}, `SELECT number, at, event_id, status, reason, conversation_id, seq, digest FROM receipts
		WHERE number = $1 AND channel = $2`, s.channel)
}

func (s *session) nextReceipt(r *request, status channels.Status) receipt {
	s.lastReceipt++
	return receipt{
		Receipt: channels.Receipt{Status: status, EventID: r.event.ID},
		number:  s.lastReceipt, at: s.Now(), digest: r.digest,
	}
}

// issue stores the receipt under each of the event's keys.
func (s *session) issue(r *request, issued receipt) error {
	keys := s.keys(r)
	var joined []byte
	for _, k := range keys {
		joined = append(joined, k.key...)
		delete(s.receipts, string(k.key))
		err := s.sql.QueueRow(`INSERT INTO event_keys (key, receipt) VALUES ($1, $2)
			ON CONFLICT (key) DO UPDATE SET receipt = excluded.receipt`, k.key, issued.number)
		if err != nil {
			return err
		}
	}
	if err := s.storeReceipt(issued, joined); err != nil || len(keys) == 0 || s.counts.Quarantined == 0 {
		return err
	}
	return s.resolve(s.refusalKey(r), issued.number)
}

func (s *session) storeReceipt(r receipt, keys []byte) error {
	return s.sql.QueueRow(`INSERT INTO receipts
		(channel, number, at, event_id, status, reason, conversation_id, seq, digest, keys, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		s.channel, r.number, int64(r.at), r.EventID, string(r.Status), r.Reason,
		int64(r.conversation), r.Seq, r.digest, keys, int64(r.expiresAt))
}

func (s *session) ignore(r *request, reason string) (receipt, error) {
	answer := receipt{Receipt: channels.Receipt{Status: channels.Ignored, Reason: payload.Clip(reason, maxTitle)}}
	minute := s.counts.Ignored.At(s.Now(), time.Minute)
	if minute.Full(ignoredPerMinute) {
		return answer, nil
	}
	s.counts.Ignored = minute.Plus()
	sample := s.nextReceipt(r, channels.Ignored)
	sample.EventID, sample.Reason = payload.Clip(sample.EventID, maxName), answer.Reason
	sample.expiresAt = s.Now().Add(ignoredLife)
	return answer, s.storeReceipt(sample, nil)
}

// dropReceipt removes an expired receipt with the keys that still lead to it.
func (s *session) dropReceipt(number int64, keys []byte) error {
	for key := range slices.Chunk(keys, stored.KeySize) {
		if err := s.sql.Queue(`DELETE FROM event_keys WHERE key = $1 AND receipt = $2`, key, number); err != nil {
			return err
		}
	}
	return s.sql.Queue(`DELETE FROM receipts WHERE channel = $1 AND number = $2`, s.channel, number)
}

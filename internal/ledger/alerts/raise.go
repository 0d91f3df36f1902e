package alerts

import (
	"cmp"
	"fmt"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// Host is what alerts must ask of the ledger, which imports this package.
type Host interface {
	// Operators are those who may see a channel.
	Operators(channel string) ([]string, error)
	// Lock has a channel's alerts raised one at a time, so that two cannot both be the first of a fold.
	Lock(channel string) error
	// Attended reports whether someone has come for an alert.
	Attended(id stored.AlertID) (bool, error)
}

// Writer changes alerts until its transaction ends.
type Writer struct {
	tx   *sqlstore.Tx
	host Host
	now  stored.Time
	// folds has the newest alert of each fold that has been read. Others who raise one wait for the channel's lock.
	folds map[string]folded
	// locked has the channels whose lock the transaction holds.
	locked map[string]bool
}

// NewWriter is for the ledger. Others get a writer from its transaction, which must have only one.
func NewWriter(tx *sqlstore.Tx, host Host) Writer {
	return Writer{tx, host, stored.TimeOf(tx.Now()), map[string]folded{}, map[string]bool{}}
}

func (w Writer) lock(channel string) error {
	if w.locked[channel] {
		return nil
	}
	w.locked[channel] = true
	return w.host.Lock(channel)
}

// Raise raises an alert about a channel or, if that is empty, about the gateway.
func (w Writer) Raise(channel string, a Alert) error {
	if folded, err := w.fold(channel, a); err != nil || folded {
		return err
	}
	_, err := w.insert(channel, a, Origin{})
	return err
}

// RaiseNamed raises an alert whose subject ends in its conversation's name, or counts it toward a flood of its like.
func (w Writer) RaiseNamed(channel string, a Alert, name func() (string, error)) error {
	if folded, err := w.fold(channel, a); err != nil || folded {
		return err
	}
	flooded, err := w.flooded(channel, a)
	if err != nil {
		return err
	}
	if flooded {
		return w.Raise(channel, a.AsFlood(channel))
	}
	label, err := name()
	if err != nil {
		return err
	}
	a.Subject += ": " + label
	a.series = a.seriesKey(channel)
	_, err = w.insert(channel, a, Origin{})
	return err
}

// RaiseByOperator stores an operator's alert. For a source event seen before, it changes
// nothing and returns the first alert.
func (w Writer) RaiseByOperator(a Alert, from Origin) (id stored.AlertID, repeat bool, err error) {
	if key := from.key(); key != nil {
		if err := w.tx.Lock("alerts/" + from.Operator); err != nil {
			return 0, false, err
		}
		err := stored.Optional(w.tx.QueryRow(`SELECT id FROM alerts WHERE source_key = $1`, key).Scan(&id))
		if err != nil || id != 0 {
			return id, true, err
		}
	}
	id, err = w.insert("", a, from)
	return id, false, err
}

// key is an untyped nil without a source event, since an empty blob would count in the unique index.
func (o Origin) key() any {
	if o.SourceEventID == "" {
		return nil
	}
	return stored.Key(o.Operator, o.Audience, o.SourceEventID)
}

func (w Writer) insert(channel string, a Alert, from Origin) (stored.AlertID, error) {
	subject, body := payload.Clip(a.Subject, MaxSubject), payload.Clip(a.Body, MaxBody)
	details := cmp.Or(string(from.Payload), payloadOf(channel, a.conversation))
	id, err := w.tx.Insert(`INSERT INTO alerts (kind, severity, channel, conversation_id, subject, body, payload,
			raised_by, source_event_id, source_key, fold, series, announced, created_at, updated_at, count)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, FALSE, $13, $13, $14) RETURNING id`,
		a.Kind, a.Severity, channel, a.conversation, subject, body, details,
		from.Operator, from.SourceEventID, from.key(), a.foldKey(channel), a.series, w.now, 1+a.Repeats)
	if err != nil {
		return 0, fmt.Errorf("store a %s alert: %w", a.Kind, err)
	}
	delete(w.folds, a.foldKey(channel))
	recipients, err := w.recipients(channel, a)
	if err != nil {
		return 0, err
	}
	for _, operator := range recipients {
		err := w.tx.Queue(`INSERT INTO inbox (operator, alert_id, urgency, channel, raised_at)
			VALUES ($1, $2, $3, $4, $5)`, operator, id, a.Severity.Urgency(), channel, w.now)
		if err != nil {
			return 0, fmt.Errorf("put an alert in the inbox of %s: %w", operator, err)
		}
		w.tx.Wake(TopicInbox(operator))
	}
	w.tx.Wake(TopicRaised)
	return stored.AlertID(id), nil
}

func (w Writer) recipients(channel string, a Alert) ([]string, error) {
	if a.To != nil {
		return a.To, nil
	}
	return w.host.Operators(channel)
}

func (w Writer) wake(operators []string) {
	for _, operator := range operators {
		w.tx.Wake(TopicInbox(operator))
	}
}

// Unannounced is an alert that the notify targets have not been offered.
type Unannounced struct {
	ID       stored.AlertID
	Severity Severity
}

// TakeUnannounced returns up to most such alerts, oldest first. They count as announced from now on.
func (w Writer) TakeUnannounced(most int) ([]Unannounced, error) {
	taken, err := sqlstore.Query(w.tx, func(row sqlstore.Row) (a Unannounced, err error) {
		err = row.Scan(&a.ID, &a.Severity)
		return a, err
	}, `SELECT id, severity FROM alerts WHERE NOT announced ORDER BY id LIMIT $1 FOR UPDATE`, most)
	for _, a := range taken {
		if err := w.tx.Queue(`UPDATE alerts SET announced = TRUE WHERE id = $1`, a.ID); err != nil {
			return nil, err
		}
	}
	return taken, err
}

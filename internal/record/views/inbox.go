package views

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Alert is an alert as it is for everyone who gets it.
type Alert struct {
	ID       string          `json:"id"`
	Kind     string          `json:"kind"`
	Severity alerts.Severity `json:"severity"`
	Subject  string          `json:"subject"`
	Body     string          `json:"body"`
	// Payload is the raiser's own; the gateway's holds channel and conversation_id.
	Payload       json.RawMessage `json:"payload"`
	SourceEventID *string         `json:"source_event_id"`
	RaisedBy      *string         `json:"raised_by"`
	// Count says how many times the same thing happened.
	Count     int64     `json:"count"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	// EndedAt is when the trouble that it tells of was mended.
	EndedAt time.Time `json:"ended_at,omitzero"`
	// Words are the party's latest, as text, if it is about one conversation. ThreadURL is that conversation's.
	Words     string `json:"words,omitempty"`
	ThreadURL string `json:"thread_url,omitempty"`

	// Channel and Conversation are the gateway's word, which a payload is not.
	Channel      string                `json:"-"`
	Conversation stored.ConversationID `json:"-"`

	id stored.AlertID
}

// InboxAlert is one operator's copy of an alert.
type InboxAlert struct {
	Alert
	ReadAt     *time.Time `json:"read_at"`
	ArchivedAt *time.Time `json:"archived_at"`
}

const (
	alertColumns = `a.id, a.kind, a.severity, a.subject, a.body, a.payload, a.source_event_id, a.raised_by,
		a.count, a.created_at, a.updated_at, a.channel, a.conversation_id, a.ended_at`
	fromInbox = ` FROM inbox i JOIN alerts a ON a.id = i.alert_id WHERE`
	isUnread  = `i.read_at = 0 AND i.archived_at = 0`
)

func scanAlert(row sqlstore.Row, more ...any) (a Alert, err error) {
	var source, raisedBy string
	var created, updated, ended stored.Time
	err = row.Scan(append([]any{
		&a.id, &a.Kind, &a.Severity, &a.Subject, &a.Body, (*[]byte)(&a.Payload), &source, &raisedBy,
		&a.Count, &created, &updated, &a.Channel, &a.Conversation, &ended,
	}, more...)...)
	a.ID, a.SourceEventID, a.RaisedBy = a.id.String(), orNull(source), orNull(raisedBy)
	a.CreatedAt, a.UpdatedAt, a.EndedAt = created.Std(), updated.Std(), ended.Std()
	if !json.Valid(a.Payload) {
		a.Payload = json.RawMessage("{}")
	}
	return a, stored.Found(err)
}

func scanInboxAlert(row sqlstore.Row) (a InboxAlert, err error) {
	var readAt, archivedAt stored.Time
	a.Alert, err = scanAlert(row, &readAt, &archivedAt)
	a.ReadAt, a.ArchivedAt = timeOrNull(readAt), timeOrNull(archivedAt)
	return a, err
}

// AlertOf returns an alert, whomever it is for.
func AlertOf(tx *sqlstore.Tx, id stored.AlertID) (Alert, error) {
	a, err := scanAlert(tx.QueryRow(`SELECT `+alertColumns+` FROM alerts a WHERE a.id = $1`, id))
	if err == nil {
		err = a.addWords(tx)
	}
	return a, err
}

// InboxAlertOf returns the operator's copy of an alert.
func InboxAlertOf(tx *sqlstore.Tx, o *auth.Operator, id stored.AlertID) (InboxAlert, error) {
	q := inboxQuery(o).where(`i.alert_id = ?`, id)
	a, err := scanInboxAlert(tx.QueryRow(q.text, q.args...))
	if err == nil {
		err = a.addWords(tx)
	}
	return a, err
}

// ownInbox keeps the operator's rows of inbox i, less those of channels that they have since lost.
// An alert about no channel has an empty one, which within always lets through.
func ownInbox(selection string, o *auth.Operator) *query {
	return (&query{text: selection}).where(`i.operator = ?`, o.ID).within(o, "i.channel", "")
}

func inboxQuery(o *auth.Operator) *query {
	return ownInbox(`SELECT `+alertColumns+`, i.read_at, i.archived_at`+fromInbox, o)
}

func leastUrgency(severityMin string) (int, error) {
	urgency := alerts.Severity(cmp.Or(severityMin, string(alerts.Info))).Urgency()
	if urgency < 0 {
		return 0, fmt.Errorf("%w: severity_min must be one of: info, warning, urgent, critical", ErrBadQuery)
	}
	return urgency, nil
}

// InboxFilter narrows an inbox.
type InboxFilter struct {
	SeverityMin string
	Kind        string
	// Unread is "true" or "false"; empty lets both through.
	Unread string
	// Archived is "true" for the archive, which is otherwise left out.
	Archived string
}

// Inbox lists the operator's own alerts, by when each last happened, newest first.
func (r *Reader) Inbox(ctx context.Context, o *auth.Operator, f InboxFilter, p Page) (List[InboxAlert], error) {
	urgency, err := leastUrgency(f.SeverityMin)
	err = cmp.Or(err, oneOf("unread", f.Unread, "true", "false"), oneOf("archived", f.Archived, "true", "false"))
	if err != nil {
		return List[InboxAlert]{}, err
	}
	q := inboxQuery(o).where(`i.urgency >= ?`, urgency)
	if f.Archived == "true" {
		q.where(`i.archived_at > 0`)
	} else {
		q.where(`i.archived_at = 0`)
	}
	switch f.Unread {
	case "true":
		q.where(`i.read_at = 0`)
	case "false":
		q.where(`i.read_at > 0`)
	}
	if f.Kind != "" {
		q.where(`a.kind = ?`, f.Kind)
	}
	list := "inbox-by-time/" + o.ID
	at, err := r.pageStart(list, p, math.MaxInt64)
	if err != nil {
		return List[InboxAlert]{}, err
	}
	q.where(`(i.raised_at, i.alert_id) < (?, ?)`, at.major, at.minor)
	alerts, err := read(ctx, r, func(tx *sqlstore.Tx) ([]InboxAlert, error) {
		page, err := fetchLarge(tx, q, `i.raised_at DESC, i.alert_id DESC`, &p, scanInboxAlert)
		for i := 0; i < len(page) && err == nil; i++ {
			err = page[i].addWords(tx)
		}
		return page, err
	})
	return paged(r, list, p, alerts, func(a InboxAlert) (InboxAlert, position) {
		return a, position{a.UpdatedAt.UnixMicro(), int64(a.id)}
	}), err
}

// InboxAlert returns one of the operator's own alerts.
func (r *Reader) InboxAlert(ctx context.Context, o *auth.Operator, id string) (InboxAlert, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) (InboxAlert, error) {
		return InboxAlertOf(tx, o, stored.ParseID[stored.AlertID](id))
	})
}

// Unread counts alerts that are neither read nor archived.
type Unread struct {
	Unread int64 `json:"unread"`
}

// Unread reads only an index of the unread, so history adds nothing to its cost.
func (r *Reader) Unread(ctx context.Context, o *auth.Operator, severityMin string) (Unread, error) {
	urgency, err := leastUrgency(severityMin)
	if err != nil {
		return Unread{}, err
	}
	q := ownInbox(`SELECT COUNT(*) FROM inbox i WHERE`, o).where(isUnread+` AND i.urgency >= ?`, urgency)
	return read(ctx, r, func(tx *sqlstore.Tx) (n Unread, err error) {
		err = tx.QueryRow(q.text, q.args...).Scan(&n.Unread)
		return n, err
	})
}

// Package inbox lets operators raise alerts, and mark their own copies.
package inbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
)

const (
	maxPayload  = 16 << 10
	maxSourceID = 200
	maxBatch    = 500
	sweepBatch  = 200
	defaultKind = "custom"
)

var kindPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,63}$`)

// Inbox raises and marks alerts for operators.
type Inbox struct {
	Ledger *ledger.Ledger
	// Retention is how long an alert is kept. Zero is for ever.
	Retention time.Duration
}

// Request asks for an alert, for exactly one of Operator and Role.
type Request struct {
	Operator      string          `json:"operator"`
	Role          string          `json:"role"`
	Kind          string          `json:"kind"`
	Severity      alerts.Severity `json:"severity"`
	Subject       string          `json:"subject"`
	Body          string          `json:"body"`
	Payload       json.RawMessage `json:"payload"`
	SourceEventID string          `json:"source_event_id"`
}

func malformed(format string, args ...any) error {
	return channels.Refuse(channels.Malformed, format, args...)
}

// normalize fills in the defaults and checks the bounds.
func (r *Request) normalize() error {
	r.Kind, r.Severity = cmp.Or(r.Kind, defaultKind), cmp.Or(r.Severity, alerts.Info)
	r.Subject, r.SourceEventID = strings.TrimSpace(payload.Clean(r.Subject)), payload.Clean(r.SourceEventID)
	var compact bytes.Buffer
	if json.Compact(&compact, r.Payload) != nil || compact.String() == "null" {
		compact = *bytes.NewBufferString("{}")
	}
	r.Payload = compact.Bytes()
	switch {
	case !kindPattern.MatchString(r.Kind):
		return malformed("kind is up to 64 lower-case letters, digits, ., - and _, starting with a letter or digit")
	case r.Severity.Urgency() < 0:
		return malformed("severity must be one of: info, warning, urgent, critical")
	case r.Subject == "":
		return malformed("subject is missing or empty")
	case r.Payload[0] != '{':
		return malformed("payload must be a JSON object")
	case utf8.RuneCountInString(r.Subject) > alerts.MaxSubject:
		return channels.Refuse(channels.TooLong, "subject may have %d characters; move the rest to body", alerts.MaxSubject)
	case utf8.RuneCountInString(r.Body) > alerts.MaxBody:
		return channels.Refuse(channels.TooLong, "body may have %d characters; shorten it", alerts.MaxBody)
	case len(r.Payload) > maxPayload:
		return channels.Refuse(channels.TooLong, "payload may have %d bytes; send a reference instead", maxPayload)
	case len(r.SourceEventID) > maxSourceID:
		return channels.Refuse(channels.TooLong, "source_event_id may have %d bytes; send a digest of it", maxSourceID)
	}
	return nil
}

func recipients(all ledger.Directory, r Request) (ids []string, err error) {
	for _, o := range all {
		if o.ID == r.Operator || slices.Contains(o.Roles, r.Role) {
			ids = append(ids, o.ID)
		}
	}
	switch {
	case (r.Operator == "") == (r.Role == ""):
		return nil, malformed("give exactly one of operator and role")
	case ids == nil && r.Role != "":
		return nil, malformed("no operator has the role %q; check its spelling", payload.Clip(r.Role, 64))
	case ids == nil:
		return nil, malformed("no operator has the id %q; check its spelling", payload.Clip(r.Operator, 64))
	}
	return ids, nil
}

// Raise stores an alert, and reports whether its source event had made one already.
func (in *Inbox) Raise(ctx context.Context, by *auth.Operator, r Request) (alert views.Alert, repeat bool, err error) {
	all, err := in.Ledger.ReadDirectory(ctx)
	if err != nil {
		return alert, false, err
	}
	to, err := recipients(all, r)
	if err != nil {
		return alert, false, err
	}
	if err := r.normalize(); err != nil {
		return alert, false, err
	}
	raised := alerts.Alert{Kind: r.Kind, Severity: r.Severity, Subject: r.Subject, Body: r.Body, To: to}
	origin := alerts.Origin{
		Operator: by.ID, Payload: r.Payload, SourceEventID: r.SourceEventID, Audience: r.Operator + "/" + r.Role,
	}
	err = in.Ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
		var id stored.AlertID
		id, repeat, err = tx.Alerts().RaiseByOperator(raised, origin)
		if err != nil {
			return err
		}
		alert, err = views.AlertOf(tx.SQL(), id)
		return err
	})
	return alert, repeat, err
}

// Mark changes the operator's own copy of an alert, and returns it.
func (in *Inbox) Mark(
	ctx context.Context, o *auth.Operator, id string, mark alerts.Mark,
) (alert views.InboxAlert, err error) {
	alertID := stored.ParseID[stored.AlertID](id)
	err = in.Ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
		if err := tx.Alerts().Mark(o.ID, o.May, alertID, mark); err != nil {
			return err
		}
		alert, err = views.InboxAlertOf(tx.SQL(), o, alertID)
		return err
	})
	return alert, err
}

// MarkAll changes all of the alerts, or none if any is not the operator's. It returns how many there are.
func (in *Inbox) MarkAll(ctx context.Context, o *auth.Operator, ids []string, mark alerts.Mark) (int, error) {
	if len(ids) == 0 || len(ids) > maxBatch {
		return 0, malformed("ids must list from 1 to %d alerts", maxBatch)
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids))) // one lock order for all callers
	return len(ids), in.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		for _, id := range ids {
			if err := tx.Alerts().Mark(o.ID, o.May, stored.ParseID[stored.AlertID](id), mark); err != nil {
				return err
			}
		}
		return nil
	})
}

// Sweep deletes the alerts that are past their retention.
func (in *Inbox) Sweep(ctx context.Context) error {
	for dropped := sweepBatch; in.Retention > 0 && dropped == sweepBatch; {
		err := in.Ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
			dropped, err = tx.Alerts().DropBefore(tx.Now().Add(-in.Retention), sweepBatch)
			return err
		})
		if err != nil {
			return fmt.Errorf("delete old alerts: %w", err)
		}
	}
	return nil
}

// Administrators returns the owners who can act or, if there is none, everyone.
func Administrators(all ledger.Directory) []string {
	var owners, everyone []string
	for _, o := range all {
		everyone = append(everyone, o.ID)
		if slices.Contains(o.Roles, auth.RoleOwner) && !o.ReadOnly {
			owners = append(owners, o.ID)
		}
	}
	if owners == nil {
		return everyone
	}
	return owners
}

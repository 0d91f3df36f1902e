package alerts

import (
	"time"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
)

const (
	// foldWindow is how long repeats count toward one alert.
	foldWindow = time.Hour
	// freshAfter is the silence after which a repeat is announced like a new alert.
	freshAfter = 10 * time.Minute
	// relapseWindow is how long an alert that has ended still takes repeats.
	relapseWindow = time.Minute
)

func (a Alert) foldKey(channel string) string {
	if a.Fold == "" {
		return ""
	}
	return a.Kind + "/" + channel + "/" + a.Fold
}

// folded is the newest alert of a fold. The zero value is none.
type folded struct {
	id                      stored.AlertID
	created, updated, ended stored.Time
}

func (f folded) takesRepeat(now stored.Time) bool {
	over := f.ended != 0 && now.Sub(f.ended) >= relapseWindow
	return f.id != 0 && !over && now.Sub(f.created) < foldWindow
}

func (w Writer) newestOfFold(channel string, a Alert) (f folded, err error) {
	if a.Fold == "" {
		return f, nil
	}
	key := a.foldKey(channel)
	if known, wasRead := w.folds[key]; wasRead {
		return known, nil
	}
	err = w.tx.QueryRow(`SELECT id, created_at, updated_at, ended_at FROM alerts
		WHERE fold = $1 AND fold <> '' ORDER BY id DESC LIMIT 1`, key).
		Scan(&f.id, &f.created, &f.updated, &f.ended)
	w.folds[key] = f
	return f, stored.Optional(err)
}

// fold takes the channel's lock, and counts a as a repeat of a recent alert if there is one.
func (w Writer) fold(channel string, a Alert) (bool, error) {
	if err := w.lock(channel); err != nil {
		return false, err
	}
	newest, err := w.newestOfFold(channel, a)
	if err != nil || !newest.takesRepeat(w.now) {
		return false, err
	}
	if err := w.announceIfFresh(newest, a); err != nil {
		return false, err
	}
	w.folds[a.foldKey(channel)] = folded{id: newest.id, created: newest.created, updated: w.now}
	return true, w.countRepeat(newest.id, channel, a)
}

func (w Writer) announceIfFresh(newest folded, a Alert) (err error) {
	fresh := w.now.Sub(newest.updated) >= freshAfter
	if !fresh && a.Kind == DraftWaiting {
		// Whoever dealt with the earlier drafts has ended their notifications, and may be gone.
		fresh, err = w.host.Attended(newest.id)
	}
	if err != nil || !fresh {
		return err
	}
	w.tx.Wake(TopicRaised)
	return w.tx.Queue(`UPDATE alerts SET announced = FALSE WHERE id = $1`, newest.id)
}

// countRepeat also brings the alert back to the top, unread.
func (w Writer) countRepeat(id stored.AlertID, channel string, a Alert) error {
	err := w.tx.Queue(`UPDATE alerts SET count = count + $4, body = $2, updated_at = $3, ended_at = 0 WHERE id = $1`,
		id, payload.Clip(a.Body, MaxBody), w.now, 1+a.Repeats)
	if err == nil && a.conversation != 0 {
		err = w.tx.Queue(`UPDATE alerts SET conversation_id = 0, payload = $3
			WHERE id = $1 AND conversation_id NOT IN (0, $2)`, id, a.conversation, payloadOf(channel, 0))
	}
	if err != nil {
		return err
	}
	recipients, err := w.recipients(channel, a)
	if err != nil {
		return err
	}
	w.wake(recipients)
	return w.tx.Queue(`UPDATE inbox SET read_at = 0, archived_at = 0, raised_at = $2 WHERE alert_id = $1`, id, w.now)
}

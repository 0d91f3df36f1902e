package work

import (
	"time"

	"chatgateway/internal/ledger/stored"
)

// maxReminders: first the holder, then everyone.
const maxReminders = 2

// Reminders follow a party's wait for a person.
type Reminders struct {
	WaitingSince  stored.Time `json:"waiting_since,omitempty"`
	RemindersSent int         `json:"reminders,omitempty"`
	RemindedAt    stored.Time `json:"reminded_at,omitempty"`
	// AssigneeAlone says that only the assignee has been told of the request.
	AssigneeAlone bool `json:"assignee_alone,omitempty"`
}

// TrackWaiting begins or ends a wait.
func (r *Reminders) TrackWaiting(waiting bool, now stored.Time) {
	switch {
	case !waiting:
		*r = Reminders{}
	case r.WaitingSince == 0:
		r.WaitingSince, r.RemindedAt = now, now
	}
}

// NextReminder returns when one is due, or 0. An interval of 0 is never.
func (r *Reminders) NextReminder(interval time.Duration) stored.Time {
	if r.WaitingSince == 0 || interval == 0 || r.RemindersSent >= maxReminders {
		return 0
	}
	return r.RemindedAt.Add(interval)
}

// Remind counts a reminder, and reports whether it is for the holder alone.
func (r *Reminders) Remind(holderHasInbox bool, now stored.Time) (holderOnly bool) {
	holderOnly = r.RemindersSent == 0 && holderHasInbox
	r.RemindersSent, r.RemindedAt, r.AssigneeAlone = maxReminders, now, false
	if holderOnly {
		r.RemindersSent = 1
	}
	return holderOnly
}

// WaitBegunBy reports whether the present wait had begun at a time.
func (r *Reminders) WaitBegunBy(t stored.Time) bool {
	return r.WaitingSince != 0 && r.WaitingSince <= t
}

// Holder describes the person who holds the conversation.
type Holder struct {
	// HolderAt is when they last acted.
	HolderAt   stored.Time `json:"holder_at,omitempty"`
	HolderName string      `json:"holder_name,omitempty"`
}

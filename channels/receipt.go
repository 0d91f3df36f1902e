package channels

import (
	"fmt"
	"time"
)

// Status is the outcome of an event that was not refused.
type Status string

// The statuses.
const (
	Accepted Status = "accepted"
	Held     Status = "held" // stored, and no turn follows now
	Ignored  Status = "ignored"
)

// Receipt says what became of an event. A duplicate gets the first receipt.
type Receipt struct {
	Status         Status `json:"status"`
	Duplicate      bool   `json:"duplicate"`
	EventID        string `json:"event_id,omitempty"`
	ConversationID string `json:"conversation_id,omitempty"`
	Seq            int64  `json:"seq,omitempty"`
	// Reason says why the event was held or ignored.
	Reason string `json:"reason,omitempty"`
}

// Code is the stable name of a refusal.
type Code string

// The codes.
const (
	BadSignature   Code = "bad_signature"
	UnknownChannel Code = "unknown_channel"
	Malformed      Code = "malformed"
	TooLarge       Code = "too_large"
	TooLong        Code = "too_long"
	Banned         Code = "banned"
	Suspended      Code = "suspended"
	EventConflict  Code = "event_conflict"
	RateLimited    Code = "rate_limited"
	OptedOut       Code = "opted_out"
	WindowClosed   Code = "window_closed"
)

// Refusal is the error for an event that the gateway will not take.
type Refusal struct {
	Code Code
	// Detail says what to do about it. It is shown to the sender.
	Detail string
	// Limit names the setting that was passed, if one was.
	Limit      string
	LimitValue int64
	Actual     int64
	RetryAfter time.Duration
}

// Refuse returns a refusal with a formatted detail.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Detail }

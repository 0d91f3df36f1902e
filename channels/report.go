package channels

import "time"

// Progress is how far a platform says that a part has come.
type Progress string

// What a [Report] can say.
const (
	Taken       Progress = "taken" // the platform has it
	Delivered   Progress = "delivered"
	Read        Progress = "read"
	Undelivered Progress = "undelivered"
)

// Report is a platform's later word on a part. It may come late, twice, out of order, and before Send has returned.
type Report struct {
	// Tag is the [Part.Tag]. Without it the part is found by MessageID, once its send has returned that.
	Tag string `json:"tag,omitempty"`
	// MessageID is the part's [Sent.ID] and [Sent.MessageID].
	MessageID string    `json:"message_id,omitempty"`
	Progress  Progress  `json:"progress"`
	At        time.Time `json:"at,omitzero"`
	// Failure says why it is [Undelivered].
	Failure *SendError `json:"failure,omitempty"`
}

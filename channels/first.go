package channels

import "context"

// Initiator is an adapter by which an operator can write to someone who has not written.
type Initiator interface {
	// Addressing says what [First.To] must be, such as "a mail address". It is
	// empty if, as configured, the channel cannot write first.
	Addressing() string
	// Initiate finds where a first message goes. It may ask the platform, but shows the recipient
	// nothing, so it can be repeated. A [Malformed] refusal says what is wrong with the address.
	Initiate(ctx context.Context, f First) (Recipient, error)
}

// First describes a message that is written first.
type First struct {
	// Key is the same for every attempt at this message, and unique otherwise: 32 letters and digits.
	Key   string
	To    string
	Title string
	// Party is the recipient's id, for a channel on which To names only the conversation. It may be empty.
	Party string
}

// Recipient is who a first message is for, in the terms of the [Event] that their answer will be.
type Recipient struct {
	Thread Thread
	Party  Party
	Route  []byte
	// Refs find a conversation that they have already, and become its names.
	Refs []string
}

// AddressingOf returns an adapter's [Initiator.Addressing], or nothing if it is no [Initiator].
func AddressingOf(a Adapter) string {
	if initiator, ok := a.(Initiator); ok {
		return initiator.Addressing()
	}
	return ""
}

package handoff

// Decision is what the fence says of one agent reply.
type Decision string

// The decisions of [Handoff.Decide].
const (
	Deliver  Decision = "deliver"
	Draft    Decision = "draft"
	Suppress Decision = "suppress"
)

// Fences reports whether a turn that started at version captured has lost the
// right to speak. Once true, it is true of every later handoff.
//
// The one change that a turn survives is a request for a person, so that the
// agent can still say that someone will follow.
func (h Handoff) Fences(captured int64) bool {
	switch h.State {
	case Agent:
		return h.Version != captured
	case Requested:
		return h.Version != captured && h.Version != captured+1
	default:
		return true
	}
}

// Decide judges a reply of a turn that started at version captured.
// With needsApproval, a reply that may pass waits as a draft.
func (h Handoff) Decide(captured int64, needsApproval bool) Decision {
	switch {
	case h.Fences(captured):
		return Suppress
	case needsApproval:
		return Draft
	default:
		return Deliver
	}
}

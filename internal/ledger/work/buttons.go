package work

import "chatgateway/handoff"

// Button is what a button in a thread does: one of the handoff's actions, or one of these two.
type Button string

// The buttons under a draft.
const (
	Approve  Button = "approve"
	Withdraw Button = "withdraw"
)

// ButtonsFor returns what can be done next. Nobody needs to take over from a holder until they are refused.
func ButtonsFor(h handoff.Handoff, draft, refusedByHold bool) (buttons []Button) {
	if draft {
		buttons = append(buttons, Approve, Withdraw)
	}
	if h.Closed {
		return buttons
	}
	if h.State != handoff.Person || refusedByHold {
		buttons = append(buttons, Button(handoff.Takeover))
	}
	if h.State == handoff.Person {
		buttons = append(buttons, Button(handoff.Handback))
	}
	return append(buttons, Button(handoff.Close))
}

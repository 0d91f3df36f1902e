package intake

import (
	"errors"
	"fmt"

	"chatgateway/channels"
	"chatgateway/internal/bridge"
	"chatgateway/internal/ledger"
)

// admitInRoom deals with what was done in the team's chat. No limit or ban applies, since no party writes there.
// What is refused counts once too, or a replay could send it later.
func (s *session) admitInRoom(original *request) (receipt, error) {
	r := original.asRoomEvent()
	ev := &r.event
	if first, err := s.firstReceipt(r); err != nil || first.Duplicate {
		return first, err
	}
	if ev.Room.AsksForIDs {
		return s.answerInRoom(r, "it asks for ids", idsOf(ev))
	}
	b := s.rules.BridgeAt(s.channel, ev.Room.ID)
	if b == nil {
		return s.ignore(r, "its room is no bridge")
	}
	heard, err := bridge.Hear(s.Tx, b, ledger.Arrival{Event: ev, Files: r.files})
	switch {
	case errors.Is(err, ledger.ErrNoThread):
		return s.ignore(r, err.Error())
	case errors.Is(err, ledger.ErrUnlinked):
		return s.answerInRoom(r, err.Error(), "ℹ️ Nothing was sent: "+err.Error()+".")
	case err != nil:
		return receipt{}, err
	}
	issued := s.roomReceipt(r, channels.Accepted)
	issued.conversation, issued.ConversationID, issued.Seq = heard.Conversation, heard.Conversation.String(), heard.Seq
	if heard.Refusal != "" {
		issued.Status, issued.Reason = channels.Ignored, heard.Refusal
	}
	return issued, s.issue(r, issued)
}

func idsOf(ev *channels.Event) string {
	account := "Your account's id is `" + ev.Party.ID + "`."
	if ev.Room.Anonymous {
		account = "You write anonymously here, which hides your account's id; switch that off, and ask again."
	}
	return account + " This room's id is `" + ev.Room.ID + "`."
}

// asRoomEvent returns a copy that leaves no digest, so that other words under its id are still a repeat.
// An edit gets an id of its own.
func (r *request) asRoomEvent() *request {
	own := *r
	own.digest = nil
	if ev := &own.event; ev.Action == channels.Edit {
		ev.ID, ev.Scope, ev.Twins = fmt.Sprint(ev.MessageID, "@", ev.At.Unix()), "room/edit", nil
		own.named = true
	}
	return &own
}

func (s *session) answerInRoom(r *request, reason, answer string) (receipt, error) {
	issued := s.roomReceipt(r, channels.Ignored)
	issued.Reason, issued.answer = reason, answer
	return issued, s.issue(r, issued)
}

// roomReceipt expires by itself, since no entry of this channel will take it along.
func (s *session) roomReceipt(r *request, status channels.Status) receipt {
	issued := s.nextReceipt(r, status)
	issued.expiresAt = s.Now().Add(ledger.ReceiptLife(s.policy))
	return issued
}

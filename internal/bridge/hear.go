package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// Outcome is what came of something that was done in a thread.
type Outcome struct {
	Conversation stored.ConversationID
	// Seq is the entry that a message became. Refusal says why nothing was done, which the thread is told too.
	Seq     int64
	Refusal string
}

// act is one event in a conversation's thread, under the conversation's lock.
type act struct {
	ledger.Mirror
	tx    *ledger.Tx
	event ledger.Arrival
	press ledger.RoomPress
	by    channels.Author
}

// Hear carries out what was written or pressed in a bridge's room, under the same rules as the console.
// Outside a conversation's thread it fails with [ledger.ErrNoThread] or [ledger.ErrUnlinked].
func Hear(tx *ledger.Tx, b *ledger.Bridge, ev ledger.Arrival) (o Outcome, err error) {
	a := act{tx: tx, event: ev}
	if ev.Pressed != "" {
		a.Mirror, a.press, err = tx.PressedIn(b, ev.Pressed)
	} else {
		a.Mirror, err = tx.MirrorIn(b, ev.Room.Thread)
	}
	if err != nil {
		return o, err
	}
	o.Conversation = a.ID
	o.Seq, err = a.carryOut()
	refusal, refused := a.explain(err)
	if !refused {
		return o, err
	}
	o.Refusal = refusal.Text
	return o, a.Remark(refusal)
}

// carryOut changes nothing before it refuses.
func (a *act) carryOut() (seq int64, err error) {
	if err := a.identify(); err != nil {
		return 0, err
	}
	switch meant := intentOf(a.event.Event); {
	case a.event.Action == channels.Edit:
		return 0, decline("an edit here is not passed on; if you made one, write a new message")
	case a.press.Button == work.Approve, a.press.Button == work.Withdraw:
		return 0, a.decideDraft()
	case a.press.Button != "":
		return 0, a.change(handoff.Action(a.press.Button))
	case meant.action != "":
		return 0, a.change(meant.action)
	default:
		return a.write(meant)
	}
}

func (a *act) identify() error {
	writer := a.event.Party
	if a.event.Room.Anonymous {
		a.by.Name = "Anonymous"
		return decline("only an operator's own account can answer; stop writing anonymously, or in a group's name")
	}
	all, err := a.tx.Directory()
	if err != nil {
		return err
	}
	member, _ := all.ByAccount(a.Bridge.Kind, writer.ID)
	a.by = ledger.OperatorAuthor(channels.Operator{ID: member.ID, Name: cmp.Or(member.Name, writer.Name, writer.ID)})
	if may, err := a.tx.MayAct(member.ID, a.Channel); err != nil || may {
		return err
	}
	if member.ID != "" {
		return decline("you are no operator of the channel %s; an owner can allow that", a.Channel)
	}
	return decline("you are not known as an operator; an owner can give you the %s account %s", a.Bridge.Kind, writer.ID)
}

func (a *act) write(meant intent) (seq int64, err error) {
	if !meant.isNote && a.ContinuesNote(a.by.ID, a.event.Event) {
		meant.isNote, meant.why = true, "it may be the rest of your long note; if not, write it again in half a minute"
	}
	if err := sendable(a.event.Event, meant); err != nil {
		return 0, err
	}
	m := ledger.Message{By: a.by, Note: meant.isNote, Via: a.Bridge.ID, SeenSeq: new(a.Shown())}
	m.Written = ledger.Carried(meant.text, a.event.Files, a.Bridge.Via)
	if meant.isNote {
		a.Noted(a.by.ID, a.event.Event)
	} else if err := a.Operator().MayReply(a.by); err != nil {
		return 0, err
	}
	seq, _, err = a.Operator().Writes(m)
	switch {
	case err != nil:
		return 0, err
	case meant.why != "":
		err = a.Remark(work.Remark{Text: "Kept as a note, and not sent to the customer: " + meant.why + "."})
	case meant.isNote:
		err = a.Remark(work.Remark{Text: "Kept as a note. The customer does not see it."})
	case a.Policy.Suspended:
		err = a.Remark(work.Remark{Text: "This waits, since the channel " + a.Channel + " is suspended.", About: seq})
	}
	return seq, err
}

// sendable refuses a message that could go only in part.
func sendable(ev *channels.Event, meant intent) error {
	var size int64
	for _, file := range ev.Attachments {
		if file.Error != "" && !meant.isNote {
			return decline("a file is missing: %s", file.Error)
		}
		size += file.Size
	}
	switch {
	case ev.Unreadable != "":
		return decline("the gateway cannot read %s", ev.Unreadable)
	case meant.text == "" && len(ev.Attachments) == 0:
		return decline("the message has no text and no file")
	case len(ev.Attachments) > content.MaxFiles || size > content.MaxFileBytes:
		return decline("a message may carry %d files of %d MiB in all", content.MaxFiles, content.MaxFileBytes>>20)
	}
	return nil
}

// seen is the last entry that the operator can have read in the thread.
func (a *act) seen() *int64 { return new(max(a.Shown(), a.press.Through)) }

func (a *act) change(action handoff.Action) error {
	ch := ledger.Change{Action: action, By: a.by}
	switch {
	case action == handoff.Takeover:
		// A button confirms only the hold that it was shown under.
		ch.Confirm = a.press.Button == "" || a.press.Version == a.Handoff.Version
	case action == handoff.Handback && a.Handoff.State == handoff.Requested:
		ch.Action = handoff.Dismiss
	case action == handoff.Close:
		ch.ExpectedSeq = a.seen()
	}
	return a.Change(ch)
}

func (a *act) decideDraft() error {
	draft, err := a.tx.LockDelivery(a.press.Draft)
	switch {
	case err != nil:
		return err
	case draft.State != ledger.Draft:
		return decline("that draft has been approved or withdrawn already")
	case a.press.Button == work.Withdraw:
		return draft.Withdraw(a.by)
	}
	_, err = draft.Approve(a.by, "", ledger.Approval{Expectation: ledger.Expectation{Seq: a.seen()}})
	return err
}

func decline(format string, args ...any) error {
	return channels.Refuse(channels.Malformed, format, args...)
}

// explain words a refusal for the thread.
func (a *act) explain(err error) (r work.Remark, refused bool) {
	var why string
	blocked := errors.Is(err, handoff.ErrConfirmationRequired) || errors.Is(err, handoff.ErrNotHolder)
	switch refusal, declined := errors.AsType[*channels.Refusal](err); {
	case declined:
		why = refusal.Detail
	case blocked && a.Handoff.State == handoff.Person:
		why, r.Held = a.HolderName()+" holds this conversation; press Take over, and then do it again", true
	case blocked:
		why = "the agent has this conversation already"
	case errors.Is(err, ledger.ErrNewMessages):
		why = "the customer has written since; read that, and then do it again"
	default:
		return r, false
	}
	r.Text = fmt.Sprintf("%s, %s: %s.", a.by.Name, undone(a.event.Event), strings.TrimSuffix(why, "."))
	return r, true
}

// undone says what a refusal means for its event.
func undone(ev *channels.Event) string {
	switch {
	case ev.Action == channels.Edit: // a reaction can pass for one, on a reply that was sent
		return "nothing has changed"
	case ev.Pressed == "" && intentOf(ev).action == "":
		return "that was not sent"
	}
	return "nothing was done"
}

package ledger

import (
	"slices"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/work"
)

// Mirror keeps a conversation's thread in one bridge up to date. The thread has at most one open
// delivery, which takes whatever is new when its turn comes, so a slow room only gets longer messages.
type Mirror struct {
	*Conversation
	Bridge *Bridge
}

// room outlasts a bridge's id, and changes with its room.
func (m Mirror) room() string { return m.Bridge.Via + "/" + m.Bridge.Room }

func (m Mirror) target() string { return BridgeTarget(m.Bridge.ID) }

// thread is nil until the conversation needs the team.
func (m Mirror) thread() *work.Thread { return m.work.Threads[m.room()] }

// Shown returns the last entry that the thread has been sent.
func (m Mirror) Shown() int64 { return m.thread().Copied }

// ContinuesNote reports whether an operator's message in the thread may be the rest of a note that their app has cut.
func (m Mirror) ContinuesNote(operator string, ev *channels.Event) bool {
	return m.thread().ContinuesNote(operator, m.Reach().writtenAt(ev.At))
}

// Noted follows a note that an operator has written in the thread.
func (m Mirror) Noted(operator string, ev *channels.Event) {
	m.thread().Noted(operator, utf8.RuneCountInString(ev.Text), m.Reach().writtenAt(ev.At))
}

// shows reports whether an entry belongs in the thread. Notes stay where they were written.
func (m Mirror) shows(e *Entry) bool {
	switch e.Kind {
	case EntryMessage:
		if e.isOperatorsDraft() {
			return false // its approval takes over, which the console asks about
		}
		return e.Facts.Decision != handoff.Suppress && e.Facts.Via != m.Bridge.ID
	case EntryNote:
		return e.Facts.Summary
	case EntryRecord:
		return slices.Contains([]string{ActionReopen, ActionErase, ActionBan}, e.Facts.Action)
	}
	return e.Kind != EntryNotice
}

func (m Mirror) afterEntry(e *Entry) error {
	if !m.shows(e) {
		return nil
	}
	if m.thread() == nil {
		if !m.needsThread(e) {
			return nil
		}
		put(&m.work.Threads, m.room(), &work.Thread{Copied: e.Seq - 1})
	}
	m.thread().News = e.Seq
	return m.catchUp()
}

func (m Mirror) needsThread(e *Entry) bool {
	// Its holder may be working from a room that the bridge has since left.
	moved := m.Handoff.State == handoff.Person && len(m.work.Threads) > 0
	needsTeam := moved || m.Handoff.State == handoff.Requested || e.Facts.Decision == handoff.Draft
	return needsTeam || (m.Bridge.Always && !m.Handoff.Closed)
}

func (m Mirror) afterDelivery(d *Delivery) error {
	switch {
	case m.thread() == nil, d.Kind == KindMirror && d.State == Sending:
		return nil
	case d.Kind == KindMirror:
		return firstError(m.advance(d), m.catchUp)
	}
	if fate := d.unwelcomeFate(); fate != "" {
		e, err := m.entry(d.Seq)
		if err != nil || e.isOperatorsDraft() { // which the thread has never shown
			return err
		}
		return m.Remark(work.Remark{Text: fate, About: d.Seq})
	}
	return nil
}

// unwelcomeFate says that a reply, which the thread shows as said, has not reached the party.
func (d *Delivery) unwelcomeFate() string {
	if (d.Kind != KindReply && d.Kind != KindCopy) || d.ReplacedBy != 0 {
		return ""
	}
	switch {
	case d.State == Failed:
		return "This was not sent: " + d.Reason + ". The console can send it again."
	case d.State == Uncertain:
		return "This may not have arrived: " + d.Reason + "."
	case d.State == Pending && d.AwaitsParty:
		return "This is not sent yet: " + d.Reason + "."
	case d.State == Sending:
		return "This has not arrived yet, and is still being tried: " + d.Reason + "."
	case d.State == Withdrawn && d.Kind == KindReply:
		return "This was not sent: " + d.Reason + "."
	case d.State == Recorded && d.Role == channels.RoleOperator:
		return "This was not sent: the channel " + d.Channel + " has nowhere to send, and only records replies."
	}
	return ""
}

// Remark has the gateway say something in the thread, after all that has happened so far.
func (m Mirror) Remark(r work.Remark) error {
	r.After = m.HeadSeq
	m.thread().Add(r)
	return m.catchUp()
}

// catchUp queues a delivery if the thread is behind and has none.
func (m Mirror) catchUp() error {
	if !m.thread().IsBehind() {
		return nil
	}
	open, err := m.deliveries(isOpen+` AND d.target = $2 LIMIT 1`, m.target())
	if err != nil || len(open) > 0 {
		return err
	}
	d := &Delivery{Seq: m.HeadSeq, Target: m.target(), Kind: KindMirror, Role: channels.RoleSystem, State: Pending}
	return m.enqueue(d)
}

// advance follows the end of a delivery that was for this thread, also under an id that the bridge had before.
func (m Mirror) advance(d *Delivery) error {
	t, b := m.thread(), d.Batch
	switch {
	case b == nil || b.Room != m.room():
		return nil
	case d.Target != m.target() && d.State != Sent:
		t.Remarks = slices.Concat(b.Remarks, t.Remarks)
		return nil
	case !b.Opens:
		t.Copied, t.Briefed, t.Remakes = b.Through, true, 0
		return nil
	case len(d.PlatformIDs) == 0:
		return nil
	}
	t.ID = d.PlatformIDs[0]
	return m.Name(m.Bridge.Via, []string{ThreadRef(m.Bridge.Room, t.ID)})
}

package work

import (
	"slices"
	"time"

	"chatgateway/internal/ledger/stored"
)

const (
	// maxRemarks bounds those that wait for one thread. The oldest give way.
	maxRemarks = 20
	// maxRemakeWait bounds the wait before a thread that keeps vanishing is made again.
	maxRemakeWait = time.Hour
	// A chat app cuts a message at about 4,000 characters, or at a line's end well before, and sends the rest at once.
	shortestCut = 1500
	restWithin  = 30 * time.Second
)

// Bridged has the conversation's threads in the team's chat, by their room.
type Bridged struct {
	Threads map[string]*Thread `json:"threads,omitempty"`
}

// Thread is how far a thread has followed its conversation.
type Thread struct {
	// ID is the platform's. It is empty until the thread is made.
	ID string `json:"id,omitempty"`
	// Briefed says that the thread has been told what came before it.
	Briefed bool `json:"briefed,omitempty"`
	// Copied is the last entry that it has been sent, and News the last that it is to show.
	Copied  int64    `json:"copied,omitempty"`
	News    int64    `json:"news,omitempty"`
	Remarks []Remark `json:"remarks,omitempty"`
	// Remakes counts the times that it has vanished since something arrived there.
	Remakes int `json:"remakes,omitempty"`
	// CutNotes has, by operator, when they wrote a note so long that more of it may follow.
	CutNotes map[string]stored.Time `json:"cut_notes,omitempty"`
}

// ContinuesNote reports whether an operator's message may be the rest of their note.
func (t *Thread) ContinuesNote(operator string, at stored.Time) bool {
	noted, cut := t.CutNotes[operator]
	return cut && at.Sub(noted) <= restWithin
}

// Noted follows an operator's note of so many characters.
func (t *Thread) Noted(operator string, chars int, at stored.Time) {
	if chars < shortestCut {
		return
	}
	if t.CutNotes == nil {
		t.CutNotes = map[string]stored.Time{}
	}
	t.CutNotes[operator] = at
}

// Remark is something that the gateway says in a thread. It holds none of the conversation's words.
type Remark struct {
	Text string `json:"text"`
	// After is the entry that it follows, and About the one that it quotes, if any.
	After int64 `json:"after,omitempty"`
	About int64 `json:"about,omitempty"`
	// Held says that a colleague's hold was in the way. Doubt says that a message may not have reached the thread.
	Held  bool `json:"held,omitempty"`
	Doubt bool `json:"doubt,omitempty"`
}

// IsBehind reports whether the thread is owed anything.
func (t *Thread) IsBehind() bool { return !t.Briefed || t.News > t.Copied || len(t.Remarks) > 0 }

// Add queues a remark, unless the same one waits already.
func (t *Thread) Add(r Remark) {
	if !slices.Contains(t.Remarks, r) {
		t.Remarks = append(t.Remarks, r)
	}
	t.Remarks = t.Remarks[max(0, len(t.Remarks)-maxRemarks):]
}

// TakeRemarks removes those that come before the entry after seq.
func (t *Thread) TakeRemarks(seq int64) (taken []Remark) {
	for len(t.Remarks) > 0 && t.Remarks[0].After <= seq {
		taken, t.Remarks = append(taken, t.Remarks[0]), t.Remarks[1:]
	}
	return taken
}

// Vanish forgets a thread that was deleted, and returns how long to wait before the next is made.
func (t *Thread) Vanish(unsaid []Remark) time.Duration {
	wait := time.Duration(t.Remakes*t.Remakes) * time.Minute
	t.ID, t.Briefed, t.Remarks = "", false, slices.Concat(unsaid, t.Remarks)
	t.Remakes++
	return min(wait, maxRemakeWait)
}

// Batch is what one delivery brings a thread. It is settled at the first attempt, so that it merges
// all that has happened until then, and is the same at every later attempt.
type Batch struct {
	// Room names the thread among the conversation's.
	Room string `json:"room"`
	// Opens says that it makes the thread, and Briefs that it begins with what came before.
	Opens  bool `json:"opens,omitempty"`
	Briefs bool `json:"briefs,omitempty"`
	// It has the entries with After < seq <= Through.
	After   int64    `json:"after,omitempty"`
	Through int64    `json:"through,omitempty"`
	Remarks []Remark `json:"remarks,omitempty"`
	// Buttons were offered under this Version of the handoff. Draft is the one that they approve or withdraw.
	Buttons []Button          `json:"buttons,omitempty"`
	Version int64             `json:"version,omitempty"`
	Draft   stored.DeliveryID `json:"draft,omitempty"`
}

package ledger

import "chatgateway/internal/ledger/stored"

// toolReach bounds how far back a transcript is searched for a call that must not be repeated.
const toolReach = 1000

// ToolUse marks the note that holds a call's arguments or, with [Facts.Of], its result.
type ToolUse struct {
	Name string `json:"name"`
	// Changes says that the tool is not marked as read-only.
	Changes bool `json:"changes,omitempty"`
	// Epoch is that of the attempt which called it.
	Epoch  int64 `json:"epoch"`
	Failed bool  `json:"failed,omitempty"`
}

func (u ToolUse) stage(of int64) string {
	switch {
	case of == 0:
		return "started"
	case u.Failed:
		return "failed"
	}
	return "done"
}

// PastCall is a tool's call as the transcript has it. Its Result is empty if none was recorded.
type PastCall struct {
	Seq               int64
	Arguments, Result string
}

// ToolCalls is the record of the tools that a turn's agent uses.
type ToolCalls struct{ *Turn }

// ToolCalls returns the turn's [ToolCalls].
func (t *Turn) ToolCalls() ToolCalls { return ToolCalls{t} }

// Note records a call, or the result of the call at seq of, and returns the note's seq.
func (t ToolCalls) Note(use ToolUse, text string, of int64) (int64, error) {
	e := &Entry{Kind: EntryNote, Author: t.author(), Text: text}
	e.Facts = Facts{TurnID: t.ID.String(), Tool: &use, Of: of}
	t.Conversation.measure(SampleTool, use.stage(of), 0)
	err := t.Conversation.append(e)
	return e.Seq, err
}

// Unanswered returns the latest call of a tool by another attempt, if the party has had no answer since. Such
// an attempt has ended without telling anyone, so this one would take the same request for a new one.
func (t ToolCalls) Unanswered(tool string) (past PastCall, err error) {
	c := t.Conversation
	since := c.HeadSeq - toolReach
	err = c.tx.sql.QueryRow(`SELECT e.seq FROM entries e
		WHERE e.conversation_id = $1 AND e.seq > $2 AND e.kind = 'message' AND e.role <> 'party' AND `+notLost+`
		ORDER BY e.seq DESC LIMIT 1`, c.ID, since).Scan(&since)
	if err := stored.Optional(err); err != nil {
		return past, err
	}
	err = EachEntry(c.tx.sql, c.ID, since, c.HeadSeq, func(e *StoredEntry) error {
		switch use := e.Facts.Tool; {
		case use == nil || use.Name != tool || e.Facts.TurnID == t.ID.String() && use.Epoch == t.Epoch:
		case e.Facts.Of == 0:
			past = PastCall{Seq: e.Seq, Arguments: e.Text}
		case e.Facts.Of == past.Seq:
			past.Result = e.Text
		}
		return nil
	})
	return past, err
}

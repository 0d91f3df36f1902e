package archive

import (
	"bytes"
	"fmt"
	"slices"

	"chatgateway/internal/ledger"
)

// The kinds of fault. The first four break the record, and only a backup mends them.
const (
	Edited  = "edited"
	Missing = "missing"
	Forked  = "forked"
	CutOff  = "cut off"
	// Stale is derived state that does not match the record. [Rebuild] mends it.
	Stale = "stale"
)

// Fault is one thing that is wrong with the record.
type Fault struct {
	Kind           string `json:"kind"`
	ConversationID string `json:"conversation_id,omitempty"`
	// Seq is the first entry that is wrong.
	Seq    int64  `json:"seq,omitempty"`
	Detail string `json:"detail"`
}

func (f *Fault) Error() string {
	switch {
	case f.Seq != 0:
		return fmt.Sprintf("%s, entry %d: %s: %s", f.ConversationID, f.Seq, f.Kind, f.Detail)
	case f.ConversationID != "":
		return fmt.Sprintf("%s: %s: %s", f.ConversationID, f.Kind, f.Detail)
	}
	return f.Kind + ": " + f.Detail
}

// chain follows one conversation's hashes from its first entry.
type chain struct {
	head *ledger.Conversation
	seq  int64
	hash []byte
	// unvouched are the entries that an erasure has changed, until its record vouches for what is left of them.
	unvouched []ledger.Remains
}

func (c *chain) fault(kind string, seq int64, format string, args ...any) *Fault {
	return &Fault{kind, c.head.ID.String(), seq, fmt.Sprintf(format, args...)}
}

func (c *chain) next(e *ledger.StoredEntry) *Fault {
	matches := bytes.Equal(e.Hash, ledger.Hash(c.hash, c.head.ID, &e.Entry, e.RawFacts))
	if e.Facts.Erased || e.Facts.Redacted {
		matches = e.Salt == nil
		c.unvouched = append(c.unvouched, ledger.RemainsOf(c.hash, c.head.ID, e))
	} else if matches && e.Kind == ledger.EntryRecord {
		vouched := func(r ledger.Remains) bool { return slices.Contains(e.Facts.Remains, r) }
		c.unvouched = slices.DeleteFunc(c.unvouched, vouched)
	}
	follows := e.Follows == ledger.Follows(c.hash)
	switch {
	case e.Seq > c.seq+1:
		return c.fault(Missing, c.seq+1, "the log goes on at entry %d", e.Seq)
	case e.Seq > c.head.HeadSeq || e.Seq < 1:
		return c.fault(Forked, e.Seq, "it lies outside the log, whose head is entry %d", c.head.HeadSeq)
	case !matches && !follows && c.seq > 0:
		return c.fault(Forked, c.seq, "entry %d was written after another entry than this", e.Seq)
	case !matches || !follows:
		return c.fault(Edited, e.Seq, "its content does not match its hash")
	}
	c.seq, c.hash = e.Seq, e.Hash
	return nil
}

func (c *chain) end() *Fault {
	switch {
	case c.seq < c.head.HeadSeq:
		return c.fault(CutOff, c.seq+1, "the log ends before it, and its head is entry %d", c.head.HeadSeq)
	case len(c.unvouched) > 0:
		return c.fault(Edited, c.unvouched[0].Seq, "it is not as any erasure on record left it")
	case !bytes.Equal(c.hash, c.head.HeadHash):
		return c.fault(Forked, c.seq, "the head holds the hash of another entry than this")
	}
	return nil
}

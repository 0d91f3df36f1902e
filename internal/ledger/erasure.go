package ledger

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// ActionErase is the action of the record that an erasure leaves.
const ActionErase = "erase"

// ErrNotErasable says that an entry holds nobody's words.
var ErrNotErasable = errors.New("only a message, note, edit, rating's comment or handoff's reason can be erased")

// Remains vouch for an entry that an erasure changed, since its own hash no longer can.
type Remains struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// RemainsOf covers what is left of an entry, its old hash, and its predecessor's.
func RemainsOf(previous []byte, id stored.ConversationID, e *StoredEntry) Remains {
	return Remains{e.Seq, hex.EncodeToString(Hash(slices.Concat(previous, e.Hash), id, &e.Entry, e.RawFacts))}
}

// Erasures counts the times that [Conversation.Erase] has changed something.
func (c *Conversation) Erasures() int { return c.work.Erasures }

// erasure takes one message out of everything that holds it.
type erasure struct {
	*Conversation
	by      channels.Author
	words   erasedWords
	remains []Remains
	// nameless, if set, is a party whose entries also lose their author.
	nameless string
}

// Erase removes an entry's text and files, with its edits, its copies and what quotes it. A repeat changes nothing.
func (c *Conversation) Erase(by channels.Author, seq int64) error {
	target, err := c.entry(seq)
	switch {
	case err != nil:
		return err
	case target.Kind == EntryRecord && target.Facts.Score == 0, target.Kind == EntryNotice, target.Kind == EntryDeletion:
		return ErrNotErasable
	}
	x := &erasure{Conversation: c, by: by}
	if err := x.eraseMessage(target); err != nil || len(x.remains) == 0 {
		return err
	}
	if target.Kind == EntryMessage || target.Kind == EntryEdit {
		if err := x.restartTurn(); err != nil {
			return err
		}
	}
	return x.finish(seq)
}

// finish takes the words out of all that quotes them, and leaves the record.
func (x *erasure) finish(seq int64) error {
	if err := firstError(x.redactEntries(), x.redactTitle, x.redactAlerts, x.redactTurns); err != nil {
		return err
	}
	x.work.Erasures++
	return x.Record(x.by, "", Facts{Action: ActionErase, Of: seq, Remains: x.remains})
}

// eraseMessage erases an entry and those that are the same message: its edits, its draft, its approved copy.
func (x *erasure) eraseMessage(target *StoredEntry) error {
	related, err := sqlstore.Query(x.tx.sql, sqlstore.Column[int64], `SELECT seq FROM entries
		WHERE conversation_id = $1 AND (of_seq = $2 OR facts LIKE $3 OR seq = $4) ORDER BY seq`,
		x.ID, target.Seq, fmt.Sprintf(`%%"approves":%d,%%`, target.Seq), target.Facts.Approves)
	if err != nil {
		return err
	}
	if !target.Facts.Erased {
		if err := x.erase(target); err != nil {
			return fmt.Errorf("erase entry %d: %w", target.Seq, err)
		}
	}
	for _, seq := range related {
		e, err := x.entry(seq)
		if err != nil {
			return err
		}
		sameMessage := e.Kind == EntryEdit || e.Facts.Approves == target.Seq || e.Seq == target.Facts.Approves
		if sameMessage && !e.Facts.Erased {
			if err := x.eraseMessage(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *erasure) erase(e *StoredEntry) error {
	x.words = x.words.with(e.Text)
	if e.Author.Role == channels.RoleParty && e.Author.ID == x.nameless {
		e.Author.ID, e.Author.Name = "", ""
	}
	for _, file := range e.Facts.Attachments {
		if err := x.tx.deleteFile(stored.ParseID[stored.FileID](file.ID)); err != nil {
			return err
		}
	}
	e.Text, e.Facts = "", e.Facts.erased()
	if err := firstError(x.stopSending(e.Seq), func() error { return x.rewrite(e) }); err != nil {
		return err
	}
	// A receipt's digest would confirm a guess.
	return x.tx.sql.Queue(`UPDATE receipts SET digest = NULL WHERE channel = $1
		AND number IN (SELECT receipt FROM entries WHERE conversation_id = $2 AND seq = $3)`, x.Channel, x.ID, e.Seq)
}

// stopSending withdraws what has not left. The outbox ends a delivery that is on its way.
func (x *erasure) stopSending(seq int64) error {
	unsent, err := x.deliveries(`d.seq = $2 AND d.kind IN ('reply', 'copy')`, seq)
	if err != nil {
		return err
	}
	for _, d := range unsent {
		d.Fenced = false // so that nobody can send it as their own
		if err := d.save(); err != nil {
			return err
		}
		if d.Withdrawable() {
			if err := d.Withdraw(x.by); err != nil {
				return err
			}
		}
	}
	return nil
}

// rewrite stores a changed entry without its salt.
func (x *erasure) rewrite(e *StoredEntry) error {
	encoded, err := json.Marshal(&e.Facts)
	if err != nil {
		return err
	}
	e.RawFacts, e.Salt = string(encoded), nil
	err = x.tx.sql.Queue(`UPDATE entries SET text = $3, facts = $4, salt = NULL, author_id = $5, author_name = $6
		WHERE conversation_id = $1 AND seq = $2`, x.ID, e.Seq, e.Text, e.RawFacts, e.Author.ID, e.Author.Name)
	if err != nil {
		return err
	}
	var previous []byte
	err = x.tx.sql.QueryRow(`SELECT hash FROM entries WHERE conversation_id = $1 AND seq = $2`, x.ID, e.Seq-1).
		Scan(&previous)
	if err := stored.Optional(err); err != nil {
		return err
	}
	x.remains = append(x.remains, RemainsOf(previous, x.ID, e))
	if e.Seq == x.work.Summary {
		x.work.Summary = 0
	}
	if e.Facts.Handoff == nil {
		return nil
	}
	if e.Facts.Handoff.Version == x.Handoff.Version {
		x.Handoff.Reason = ""
	}
	return x.subscribers().forgetReason(&e.Entry)
}

// redactEntries takes the words out of the quotes and the handoffs' reasons that repeat them.
func (x *erasure) redactEntries() error {
	holders, err := sqlstore.Query(x.tx.sql, sqlstore.Column[int64], `SELECT seq FROM entries
		WHERE conversation_id = $1 AND (kind = 'handoff' OR facts LIKE '%"context":%' OR facts LIKE '%"summary":true%')
		 ORDER BY seq`, x.ID)
	if err != nil {
		return err
	}
	for _, seq := range holders {
		e, err := x.entry(seq)
		if err != nil {
			return err
		}
		if x.words.redact(&e.Entry) {
			if err := x.rewrite(e); err != nil {
				return fmt.Errorf("redact entry %d: %w", seq, err)
			}
		}
	}
	return nil
}

// redactTitle blanks a title that was made of the words.
func (x *erasure) redactTitle() error {
	var title string
	err := x.tx.sql.QueryRow(`SELECT title FROM conversation_details WHERE conversation_id = $1`, x.ID).Scan(&title)
	if err != nil || !x.words.areIn(title) {
		return stored.Optional(err)
	}
	return x.tx.sql.Queue(`UPDATE conversation_details SET title = '' WHERE conversation_id = $1`, x.ID)
}

func (x *erasure) redactAlerts() error { return x.tx.Alerts().Redact(x.ID, x.words.areIn) }

// restartTurn takes the turn from an agent that has the words and has not spoken, since its answer may repeat them.
func (x *erasure) restartTurn() error {
	if x.work.Turn == 0 {
		return nil
	}
	t, err := x.turn(x.work.Turn)
	if err != nil || t.State != Running || len(t.Said) > 0 {
		return err
	}
	t.EndAttempt(Released, "a message was erased")
	return t.Requeue(0)
}

// redactTurns blanks the errors in which an agent quoted the words.
func (x *erasure) redactTurns() error {
	ids, err := sqlstore.Query(x.tx.sql, sqlstore.Column[stored.TurnID],
		`SELECT id FROM turns WHERE conversation_id = $1 AND progress LIKE '%error":%'`, x.ID)
	for _, id := range ids {
		if err == nil {
			err = x.redactTurn(id)
		}
	}
	return err
}

func (x *erasure) redactTurn(id stored.TurnID) error {
	t, err := x.turn(id)
	if err != nil {
		return err
	}
	errs := []*string{&t.LastError}
	for i := range t.Attempts {
		errs = append(errs, &t.Attempts[i].Error)
	}
	errs = slices.DeleteFunc(errs, func(text *string) bool { return !x.words.areIn(*text) })
	for _, text := range errs {
		*text = "its words were erased"
	}
	if len(errs) == 0 {
		return nil
	}
	return t.save()
}

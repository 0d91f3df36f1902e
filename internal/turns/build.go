package turns

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

// History is bounded in entries and in bytes of text, and in how far back it looks for them.
const (
	historyEntries = 50
	historyBytes   = 200_000
	historyReach   = 200
)

const (
	// turnBytes ends a turn with the message that reaches it. Later ones go to the next turn.
	turnBytes = 1 << 20
	// batchBytes ends a batch of turns with the one that reaches it. The rest stay queued.
	batchBytes = 4 << 20
	// builtAtOnce is how many turns share their round trips, and so how many may be read in vain.
	builtAtOnce = 16
)

// batch is what one reading of started turns came to.
type batch struct {
	built      []agents.Turn
	unreadable []*ledger.Turn
	// emptied have only messages that were deleted or erased.
	emptied []*ledger.Turn
	// shortened have too many bytes of messages, and now name fewer.
	shortened []*ledger.Turn
	// excess did not fit.
	excess []*ledger.Turn
}

// build reads started turns as their agent sees them, off the writer. One that
// cannot be read is set aside and left out, and those that do not fit are put back.
func (s *Service) build(ctx context.Context, started []*ledger.Turn) ([]agents.Turn, error) {
	b, err := s.read(ctx, started)
	if err == nil && len(b.shortened)+len(b.excess) > 0 {
		b.built = nil // reading them again is cheaper than holding them while the writer is busy
		if err = s.trim(ctx, b.shortened, b.excess); err == nil {
			return s.build(ctx, started[:len(started)-len(b.excess)])
		}
	}
	if err != nil {
		for _, t := range started {
			_ = s.release(ctx, attemptID{t.ID, t.Epoch}) // or else its lease runs out
		}
		return nil, err
	}
	for _, t := range b.unreadable {
		s.log.Error("a turn could not be read and was set aside", "turn", t.ID.String())
		failure := &agents.Failure{Reason: views.ErrDamaged.Error(), Permanent: true}
		_ = s.fail(ctx, attemptID{t.ID, t.Epoch}, failure) // as above
	}
	for _, t := range b.emptied {
		_, _ = Lease{service: s, attemptID: attemptID{t.ID, t.Epoch}}.Reply(ctx, agents.Reply{}) // as above
	}
	return b.built, nil
}

func (s *Service) read(ctx context.Context, started []*ledger.Turn) (b batch, err error) {
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		b = batch{}
		size, left := 0, started
		for len(left) > 0 && size < batchBytes {
			readings, err := s.readTogether(tx, left[:min(len(left), builtAtOnce)])
			if err != nil {
				return err
			}
			for _, r := range readings {
				if size >= batchBytes {
					break
				}
				b.add(left[0], r)
				if left = left[1:]; len(left) > 0 {
					size += views.EncodedSize(r.turn)
				}
			}
		}
		b.excess = left
		return nil
	})
	return b, err
}

// reading is what reading one turn came to. Its error, if any, is the turn's own.
type reading struct {
	turn      agents.Turn
	shortened bool
	err       error
}

func (s *Service) readTogether(tx *sqlstore.Tx, turns []*ledger.Turn) ([]reading, error) {
	return sqlstore.AllTogether(tx, turns, func(t *ledger.Turn) (reading, error) {
		asked := t.Messages
		turn, err := s.buildOne(tx, t, moment{t.Conversation.HeadSeq, t.Conversation.AwaitsAgent})
		if err != nil && !errors.Is(err, views.ErrDamaged) && !errors.Is(err, stored.ErrNotFound) {
			return reading{}, err
		}
		return reading{turn, t.Messages != asked, err}, nil
	})
}

// add leaves out a turn that was forgotten meanwhile.
func (b *batch) add(t *ledger.Turn, r reading) {
	if r.shortened {
		b.shortened = append(b.shortened, t)
	}
	switch {
	case r.err == nil && len(r.turn.Messages) == 0:
		b.emptied = append(b.emptied, t)
	case r.err == nil:
		b.built = append(b.built, r.turn)
	case errors.Is(r.err, views.ErrDamaged):
		b.unreadable = append(b.unreadable, t)
	}
}

// trim stores what a reading found too much, before any agent has seen the turns.
func (s *Service) trim(ctx context.Context, shortened, excess []*ledger.Turn) error {
	all := slices.SortedFunc(slices.Values(slices.Concat(shortened, excess)), func(a, b *ledger.Turn) int {
		return cmp.Compare(a.ConversationID, b.ConversationID) // the order of locks
	})
	return s.ledger.Write(ctx, func(tx *ledger.Tx) error {
		for _, read := range all {
			t, err := tx.LockTurn(read.ID)
			if errors.Is(err, stored.ErrNotFound) {
				continue
			}
			if err != nil {
				return err
			}
			switch {
			case t.State != ledger.Running || t.Epoch != read.Epoch:
				continue
			case slices.Contains(excess, read):
				err = t.PutBack()
			default:
				err = t.Shorten(read.Messages)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// readMessages returns a turn's own messages. If the turn is new and they are too large, it shortens t.Messages.
func readMessages(tx *sqlstore.Tx, t *ledger.Turn) (asks []views.Entry, err error) {
	size := 0
	err = views.AsksWhile(tx, t.ConversationID, t.Messages, func(e views.Entry, bytes int) bool {
		asks, size = append(asks, e), size+bytes
		if size < turnBytes || t.Epoch > 1 {
			return true
		}
		t.Messages.Last, t.Messages.Count = e.Seq, int64(len(asks))
		return false
	})
	return asks, err
}

// moment is how far a conversation had come when a turn started.
type moment struct {
	head int64
	// awaitsAgent reports a message that this turn or a later one was to answer.
	awaitsAgent func(seq int64) bool
}

func (s *Service) buildOne(tx *sqlstore.Tx, t *ledger.Turn, at moment) (agents.Turn, error) {
	c := t.Conversation
	details, err := views.ReadDetails(tx, c)
	if err != nil {
		return agents.Turn{}, err
	}
	asks, err := readMessages(tx, t)
	if err == nil {
		asks, err = asTheyStand(tx, c, asks)
	}
	if err != nil {
		return agents.Turn{}, err
	}
	recent, err := readHistory(tx, t.Messages, c.ID, at)
	if err == nil {
		recent, err = asTheyStand(tx, c, without(recent, asks))
	}
	if err != nil {
		return agents.Turn{}, err
	}
	turn := agents.Turn{
		ID: t.ID.String(), Token: s.token(attemptID{t.ID, t.Epoch}),
		Attempt: t.Spent, Epoch: t.Epoch, ExpiresAt: t.DueAt.Std(),
		Conversation: agents.Conversation{
			ID: c.ID.String(), Channel: c.Channel, Kind: s.kinds[c.Channel], Key: c.Key,
			Title: details.Title, URL: details.URL, Metadata: details.Metadata, Party: details.Party,
			Handoff: agents.Handoff{State: string(c.Handoff.State), Version: c.Handoff.Version},
			Carries: s.ledger.Policy(c.Channel).Carries,
		},
		History: []agents.Message{}, State: details.AgentState,
	}
	for _, e := range asks {
		if e.Damaged {
			return agents.Turn{}, views.ErrDamaged
		}
		turn.Messages = append(turn.Messages, s.message(tx, e))
	}
	if details.Opening != "" {
		opening := views.Entry{
			Kind: ledger.EntryMessage, Author: ledger.PartyAuthor(details.Party),
			Text: details.Opening, At: c.CreatedAt.Std(),
		}
		turn.History = append(turn.History, s.message(tx, opening))
	}
	for _, e := range recent {
		turn.History = append(turn.History, s.message(tx, e))
	}
	turn.Contact, err = contactFor(tx, turn)
	return turn, err
}

// readHistory picks the newest entries that the party saw, without the messages of this turn or a later one.
func readHistory(tx *sqlstore.Tx, own work.Span, id stored.ConversationID, at moment) (kept []views.Entry, err error) {
	room, after := historyBytes, max(0, at.head-historyReach-own.Count)
	err = views.NewestEntriesWhile(tx, id, after, at.head, func(e views.Entry, _ int) bool {
		forAgent := e.Asks && e.Seq > own.After && at.awaitsAgent(e.Seq)
		if e.Damaged || forAgent || (e.Kind != ledger.EntryHandoff && !e.SeenByParty()) {
			return true
		}
		if room -= textBytes(e); room >= 0 {
			kept = append(kept, e)
		}
		return room >= 0 && len(kept) < historyEntries
	})
	slices.Reverse(kept)
	return kept, err
}

func textBytes(e views.Entry) int {
	size := len(e.Text) + len(e.Metadata)
	for _, f := range e.Attachments {
		size += len(f.Name) + len(f.URL) + len(f.Error)
	}
	for _, excerpt := range e.Context {
		size += len(excerpt.Title) + len(excerpt.URL) + len(excerpt.Text)
	}
	return size
}

func (s *Service) message(tx *sqlstore.Tx, e views.Entry) agents.Message {
	m := agents.Message{
		Seq: e.Seq, Kind: e.Kind, Author: e.Author, Text: e.Text, At: e.At,
		Metadata: e.Metadata, Context: e.Context, Unreadable: e.Unreadable, Attachments: []agents.Attachment{},
		Choices: e.Choices, Sources: e.Sources, Choice: e.Choice, Edited: !e.EditedAt.IsZero(),
	}
	s.files.Link(e.Attachments, tx.Now())
	for _, f := range e.Attachments {
		m.Attachments = append(m.Attachments, agents.Attachment(f))
	}
	if e.Handoff != nil {
		m.Handoff = &agents.Handoff{State: string(e.Handoff.State), Version: e.Handoff.Version}
		if e.Author.Role == channels.RoleSystem {
			m.Text = "" // the gateway's reasons are for operators
		}
	}
	return m
}

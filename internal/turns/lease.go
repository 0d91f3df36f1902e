package turns

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// The refusals of calls under a lease.
var (
	errBadToken  = errors.New("the token is not one of this turn's")
	ErrLeaseLost = errors.New("this attempt is over")
	ErrCancelled = errors.New("the turn was cancelled")
	ErrTooMany   = fmt.Errorf("a turn may have %d messages; join some", agents.MaxMessages)
)

const tokenPurpose = "turn"

// attemptID is one attempt at one turn. Its token needs no row: it is this, signed.
type attemptID struct {
	turn  stored.TurnID
	epoch int64
}

func (s *Service) token(a attemptID) string {
	return s.signer.Seal(tokenPurpose, a.turn.String()+"."+strconv.FormatInt(a.epoch, 10))
}

// Lease is the right to act on a turn, proven by a token.
type Lease struct {
	service *Service
	attemptID
	// joint, if set, lets its reply share a transaction.
	joint *ledger.Joint
}

// Lease checks that token was issued for the turn with this id.
func (s *Service) Lease(id, token string) (Lease, error) {
	claim, _ := s.signer.Open(tokenPurpose, token)
	named, digits, _ := strings.Cut(claim, ".")
	epoch, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || named != id {
		return Lease{}, errBadToken
	}
	return Lease{service: s, attemptID: attemptID{stored.ParseID[stored.TurnID](id), epoch}}, nil
}

// standing is what an attempt may still do.
type standing int

const (
	stale     standing = iota // nothing but repeat itself
	leased                    // anything
	fenced                    // have its text kept as suppressed
	forgotten                 // nothing
)

func (a attemptID) standing(t *ledger.Turn, now stored.Time) standing {
	switch {
	case t.Epoch != a.epoch:
		return stale
	case t.Leased(now):
		return leased
	case t.EndingOf(a.epoch) == ledger.Fenced:
		return fenced
	default:
		return stale
	}
}

// act runs fn on the attempt's turn, under its conversation's lock.
func (l Lease) act(ctx context.Context, fn func(*ledger.Turn, standing) error) error {
	write := func(tx *ledger.Tx) error {
		t, err := tx.LockTurn(l.turn)
		if errors.Is(err, stored.ErrNotFound) {
			return ErrCancelled // its conversation was forgotten
		} else if err != nil {
			return err
		}
		return fn(t, l.standing(t, tx.Now()))
	}
	if l.joint != nil {
		return l.joint.Write(ctx, int64(l.turn), write)
	}
	return l.service.ledger.Write(ctx, write)
}

// Reply puts the reply's messages through the fence and returns each decision.
func (l Lease) Reply(ctx context.Context, reply agents.Reply) (said []ledger.Said, err error) {
	if reply.Finishes() {
		defer l.service.previews.End(l.turn, l.epoch)
	}
	ids, written := messageIDs(reply.Messages), make([]ledger.Written, len(reply.Messages))
	for i, m := range reply.Messages {
		var unstage func()
		written[i], unstage, err = l.service.ledger.StageContent(ctx, m.Content)
		if err != nil {
			return nil, err
		}
		defer unstage()
	}
	err = l.act(ctx, func(t *ledger.Turn, standing standing) error {
		fresh := countFresh(t, ids, reply.Messages)
		repeats := t.Epoch == l.epoch && fresh == 0 && (t.State == ledger.Done || (len(ids) > 0 && !reply.Finishes()))
		if standing == stale && !repeats {
			return ErrLeaseLost
		}
		if len(t.Said)+len(t.Notes)+fresh > agents.MaxMessages {
			return ErrTooMany
		}
		said = make([]ledger.Said, len(ids))
		for i, id := range ids {
			decision, err := keep(t, id, written[i], reply.Messages[i].Note)
			if err != nil {
				return err
			}
			said[i] = ledger.Said{ID: id, Decision: decision}
		}
		if err := t.NameUnknownFields(reply.UnknownFields, agents.MaxUnknownFields); err != nil {
			return err
		}
		if err := t.UsePassages(usedBy(reply, t.Passages)); err != nil {
			return err
		}
		if reply.Handoff != nil && reply.Handoff.Summary != "" && standing != stale {
			if err := t.Summarise(reply.Handoff.Summary); err != nil {
				return err
			}
		}
		if standing != leased {
			return nil
		}
		return conclude(t, reply)
	})
	return said, err
}

// countFresh counts the messages that are not repeats.
func countFresh(t *ledger.Turn, ids []string, messages []agents.ReplyMessage) (fresh int) {
	for i, m := range messages {
		_, known := t.Decided(ids[i])
		if m.Note {
			known = t.HasNote(ids[i], m.Text)
		}
		if !known {
			fresh++
		}
	}
	return fresh
}

func keep(t *ledger.Turn, id string, w ledger.Written, note bool) (handoff.Decision, error) {
	if note {
		return ledger.Noted, t.Note(id, w)
	}
	return t.Say(id, w)
}

// conclude does what a reply asks beside its messages.
func conclude(t *ledger.Turn, reply agents.Reply) error {
	if reply.State != nil {
		if err := t.Conversation.Details().SetAgentState(payload.Clean(*reply.State)); err != nil {
			return err
		}
	}
	if err := t.Tag(reply.Tags); err != nil {
		return err
	}
	if reply.Gap {
		if err := t.NoteGap(); err != nil {
			return err
		}
	}
	if reply.Handoff != nil {
		reason := cmp.Or(reply.Handoff.Reason, "the agent asked for a person")
		if err := t.RequestPerson(reason, reply.Handoff.Summary); err != nil {
			return err
		}
	}
	if !reply.Finishes() {
		return nil
	}
	return t.Finish()
}

// messageIDs names messages that came without an id by their place and content, so that a repeat is known.
func messageIDs(messages []agents.ReplyMessage) []string {
	ids := make([]string, len(messages))
	for i, m := range messages {
		ids[i] = payload.Clean(string(m.ID))
		if ids[i] == "" {
			ids[i] = "auto_" + hex.EncodeToString(stored.Key(identity(i, m.Content)...)[:8])
		}
	}
	return ids
}

func identity(place int, c channels.Content) []string {
	fields := []string{strconv.Itoa(place), c.Text}
	for _, file := range c.Attachments {
		fields = append(fields, file.Name, fmt.Sprint(len(file.Data), crc32.ChecksumIEEE(file.Data)))
	}
	for _, choice := range c.Choices {
		fields = append(fields, choice.ID, choice.Label, choice.URL)
	}
	return fields
}

// Renew lengthens the lease and returns its end. A lease of 0 is the agent's timeout.
func (l Lease) Renew(ctx context.Context, lease time.Duration) (expires time.Time, err error) {
	err = l.act(ctx, func(t *ledger.Turn, standing standing) error {
		switch standing {
		case stale:
			return ErrLeaseLost
		case fenced:
			return ErrCancelled
		}
		err := t.Extend(cmp.Or(lease, l.service.settings(t).Timeout))
		expires = t.DueAt.Std()
		return err
	})
	return expires, err
}

// Release gives the turn back without spending an attempt.
func (l Lease) Release(ctx context.Context) error { return l.service.release(ctx, l.attemptID) }

// Fail ends the attempt. The turn is retried if it has attempts left.
func (l Lease) Fail(ctx context.Context, reason string) error {
	return l.service.fail(ctx, l.attemptID, &agents.Failure{Reason: cmp.Or(reason, "the agent gave up without a reason")})
}

func (s *Service) release(ctx context.Context, a attemptID) error {
	return s.giveUp(ctx, a, ledger.Released, &agents.Failure{})
}

func (s *Service) fail(ctx context.Context, a attemptID, failure *agents.Failure) error {
	return s.giveUp(ctx, a, ledger.GaveUp, failure)
}

func (s *Service) giveUp(ctx context.Context, a attemptID, ending ledger.Ending, failure *agents.Failure) error {
	defer s.previews.End(a.turn, a.epoch)
	return Lease{service: s, attemptID: a}.act(ctx, func(t *ledger.Turn, standing standing) error {
		switch {
		case standing == leased:
			return s.retry(t, ending, failure)
		case standing == fenced, t.EndingOf(a.epoch) == ending:
			return nil
		default:
			return ErrLeaseLost
		}
	})
}

// retry ends the running attempt, and queues the turn again or kills it.
func (s *Service) retry(t *ledger.Turn, ending ledger.Ending, failure *agents.Failure) error {
	t.EndAttempt(ending, failure.Reason)
	settings := s.settings(t)
	switch {
	case len(t.Said) > 0:
		// Another attempt would not know what was said, and might say it again.
		return t.Kill("it had begun to reply and did not finish: " + cmp.Or(failure.Reason, "it released the turn"))
	case ending == ledger.Released:
		return t.Requeue(failure.RetryAfter)
	case failure.Permanent:
		return t.Kill(failure.Reason)
	case t.Probing && t.Unreached:
		return t.Stall(failure.Reason)
	case t.Spent >= settings.MaxAttempts:
		reason := fmt.Sprintf("attempt %d of %d failed: %s", settings.MaxAttempts, settings.MaxAttempts, failure.Reason)
		if t.Unreached {
			return t.Stall(reason)
		}
		return t.Kill(reason)
	default:
		return t.Requeue(max(failure.RetryAfter, backoff.Delay(settings.RetryBase, t.Spent, int64(t.ID))))
	}
}

// heldTurn reads the turn, and fails unless the lease still holds it.
func (l Lease) heldTurn(ctx context.Context) (t *ledger.Turn, err error) {
	err = l.service.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		t, err = ledger.ReadTurn(tx, l.turn)
		if errors.Is(err, stored.ErrNotFound) {
			return ErrCancelled // its conversation was forgotten
		} else if err != nil {
			return err
		}
		switch l.standing(t, stored.TimeOf(tx.Now())) {
		case leased:
			return nil
		case fenced:
			return ErrCancelled
		default:
			return ErrLeaseLost
		}
	})
	return t, err
}

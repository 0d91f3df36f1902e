package intake

import (
	"context"
	"fmt"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
)

// Release admits a quarantined event on an operator's word: through dedupe and
// bans, but past every limit. One whose id conflicts gets a fresh id. A repeat
// returns the first receipt.
func (g *Gate) Release(ctx context.Context, channel, id, operator string) (answer channels.Receipt, err error) {
	key, r, err := g.readCopy(ctx, stored.ParseID[stored.QuarantineID](id))
	if err != nil {
		return answer, err
	}
	if r != nil {
		var unstage func()
		r.files, unstage, err = g.ledger.Stage(ctx, r.event.Attachments)
		if err != nil {
			return answer, err
		}
		defer unstage()
	}
	err = g.withRefusal(ctx, channel, id, func(s *session, q refusalRow) error {
		issued, err := s.release(q, key, r, operator)
		answer = issued.Receipt
		return err
	})
	return answer, err
}

func (s *session) release(q refusalRow, key []byte, r *request, operator string) (receipt, error) {
	switch {
	case q.receipt != 0:
		return s.receiptNumbered(q.receipt)
	case q.state != stateOpen:
		return receipt{}, fmt.Errorf("%w: it was %s", ErrNotReleasable, q.state)
	case q.code == channels.Malformed:
		const cure = "it is malformed, so mend the sender, send it again and discard this copy"
		return receipt{}, fmt.Errorf("%w: %s", ErrNotReleasable, cure)
	case r == nil:
		return receipt{}, fmt.Errorf("%w: its stored copy cannot be read", ErrNotReleasable)
	}
	issued, err := s.admit(r)
	if err == nil {
		err = s.resolve(key, issued.number)
	}
	if err != nil {
		return receipt{}, err
	}
	// That may have resolved this very row.
	now, err := s.refusals(`id = $1`, q.id)
	if err != nil {
		return receipt{}, err
	}
	return issued, s.closeRefusal(now[0], stateReleased, operator, issued.number)
}

// Discard drops a quarantined event's content on an operator's word. One that is no longer open stays as it is.
func (g *Gate) Discard(ctx context.Context, channel, id, operator string) error {
	return g.withRefusal(ctx, channel, id, func(s *session, q refusalRow) error {
		if q.state != stateOpen {
			return nil
		}
		return s.closeRefusal(q, stateDiscarded, operator, 0)
	})
}

func (g *Gate) withRefusal(ctx context.Context, channel, id string, fn func(*session, refusalRow) error) error {
	return g.underLock(ctx, channel, func(s *session) error {
		rows, err := s.refusals(`id = $1 AND channel = $2`, stored.ParseID[stored.QuarantineID](id), channel)
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return ErrNotFound
		}
		return fn(s, rows[0])
	})
}

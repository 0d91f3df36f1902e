package turns_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

// answer is a write that says something in a turn, and then ends in err.
func answer(id stored.TurnID, text string, err error) func(*ledger.Tx) error {
	return func(tx *ledger.Tx) error {
		turn, lockErr := tx.LockTurn(id)
		if lockErr != nil {
			return lockErr
		}
		_, sayErr := turn.Say(text, ledger.Text(text))
		return errors.Join(sayErr, err)
	}
}

func withStartedTurns(t *testing.T, database string, n int) *coretest.Core {
	c := coretest.New(t, database, nil)
	for i := range n {
		c.Say(fmt.Sprint(i), "Hello")
	}
	c.Claim(n)
	return c
}

func TestWritesThatShareATransactionEachGetTheirOwnOutcome(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c, errRefused := withStartedTurns(t, database, 10), errors.New("refused")
		joint := c.Ledger.JointForTurns()
		for _, refusing := range []int{-1, 4} {
			var writers sync.WaitGroup
			for n := range 33 {
				writers.Go(func() {
					id := stored.TurnID(n%11 + 1)
					var own, want error
					if id == 11 {
						want = stored.ErrNotFound
					} else if n == refusing {
						own, want = errRefused, errRefused
					}
					err := joint.Write(t.Context(), int64(id), answer(id, fmt.Sprint(refusing, n), own))
					if !errors.Is(err, want) {
						t.Errorf("write %d got %v, want %v", n, err, want)
					}
				})
			}
			writers.Wait()
		}
		got := fmt.Sprint(c.Count("entries WHERE role = 'agent'"), c.Count("deliveries"),
			c.Count("deliveries WHERE due_at > 0"))
		if got != "59 59 10" {
			t.Errorf("replies, deliveries and heads of lines are %s", got)
		}
	})
}

func TestALockedConversationHoldsUpNoOtherReply(t *testing.T) {
	t.Parallel()
	c := withStartedTurns(t, dbtest.Postgres(t), 2)
	joint, held := c.Ledger.JointForTurns(), make(chan error)
	c.Check(c.Ledger.Write(t.Context(), func(tx *ledger.Tx) error {
		_, err := tx.LockTurn(1)
		go func() { held <- joint.Write(t.Context(), 1, answer(1, "late", nil)) }()
		for n := range 5 {
			err = errors.Join(err, joint.Write(t.Context(), 2, answer(2, fmt.Sprint(n), nil)))
		}
		return err
	}))
	c.Check(<-held)
	if n := c.Count("deliveries"); n != 6 {
		t.Errorf("%d replies are stored", n)
	}
}

package intake_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"chatgateway/intake"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

// crowd is callers who each wait as long as Slack does, on a database that takes 40 ms for an entry.
type crowd struct {
	*coretest.Core
	callers sync.WaitGroup

	mu                           sync.Mutex
	stored, early, late, expired int
}

const crowdPatience = 2500 * time.Millisecond

func newCrowd(t *testing.T) *crowd {
	c := &crowd{Core: coretest.New(t, dbtest.Postgres(t), func(c *coretest.Core) {
		c.Policy.Limits.EventsPerMinute, c.Policy.Limits.NewConversationsPerHour = 0, 0
	})}
	c.Say("first", "The lane learns a pace that will not hold")
	c.Exec(`CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.04); RETURN NEW; END'`)
	c.Exec(`CREATE TRIGGER slow BEFORE INSERT ON entries FOR EACH ROW EXECUTE FUNCTION dawdle()`)
	return c
}

func (c *crowd) send(n int) {
	c.callers.Go(func() {
		ctx, cancel := context.WithTimeout(c.T.Context(), crowdPatience)
		defer cancel()
		began := time.Now()
		_, err := c.Gate.Admit(ctx, coretest.Channel, coretest.Message(fmt.Sprint(n), fmt.Sprint(n), "Hello"))
		c.mu.Lock()
		defer c.mu.Unlock()
		switch {
		case err == nil:
			c.stored++
		case !errors.Is(err, intake.ErrOverloaded):
			c.expired++
		case time.Since(began) < crowdPatience*2/3:
			c.early++
		default:
			c.late++
		}
	})
}

// judge leaves room for one batch that a busy machine held up.
func (c *crowd) judge(leastStored int) {
	c.callers.Wait()
	inVain := c.Count(`receipts`) - 1 - c.stored
	c.T.Logf("%d stored, %d refused early and %d late, %d timed out", c.stored, c.early, c.late, c.expired)
	if c.stored < leastStored || c.expired > 10 || inVain > c.expired || c.early <= c.late {
		c.T.Errorf("want at least %d stored and the rest refused early; %d were stored in vain", leastStored, inVain)
	}
}

func TestABurstOnASlowDatabaseLosesOnlyItsExcess(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	for n := range 128 {
		c.send(n)
	}
	c.judge(8)
}

func TestSteadyOverloadKeepsTheChannelAtWork(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	arrivals := time.NewTicker(10 * time.Millisecond)
	defer arrivals.Stop()
	for n := range 300 {
		<-arrivals.C
		c.send(n)
	}
	c.judge(20)
	c.Say("last", "After the storm")
}

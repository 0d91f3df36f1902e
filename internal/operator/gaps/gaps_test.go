package gaps_test

import (
	"testing"
	"time"

	"chatgateway/internal/agents"
	"chatgateway/internal/operator/gaps"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestAWeeksGapsAreSummedUpOnceWhenItIsOver(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := coretest.New(t, database, nil)
		store := gaps.Store{Ledger: c.Ledger}
		for _, key := range []string{"a", "b"} {
			c.Say(key, "Do you ship to Mars?")
			_, err := c.Lease(c.Claim(1)[0]).Reply(t.Context(), agents.Reply{Gap: true})
			c.Check(err)
		}
		for week, want := range []int{0, 1, 1} {
			c.Check(store.SumUp(t.Context()))
			if n := c.Count("alerts WHERE kind = 'knowledge_gaps' AND subject LIKE '%2 questions%'"); n != want {
				t.Errorf("week %d has %d summaries, want %d", week, n, want)
			}
			c.Advance(7 * 24 * time.Hour)
		}
	})
}

package intake_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

// moveSlices skips to the receipts at which SQLite's keys move, and has an event without keys take each.
func moveSlices(c *coretest.Core, slices int) {
	for range slices {
		c.Exec(`UPDATE channels SET last_receipt = last_receipt / 200 * 200 + 199`)
		expect(c, message("", "filler", "Hello"), "accepted")
	}
}

func TestAnEventCountsOnceWhereverItsKeyLiesAndExpiresFromThere(t *testing.T) {
	t.Parallel()
	unlimited := func(c *coretest.Core) { c.Policy.Limits = channels.Limits{} }
	c := coretest.New(t, dbtest.SQLite(t), unlimited)
	events := make([]channels.Event, 2000) // every slice has some
	for n := range events {
		events[n] = message(fmt.Sprint(n), "ada", "Hello")
	}
	offer := func(c *coretest.Core, want int) {
		t.Helper()
		receipts, errs := atOnce(c, events)
		c.Check(errors.Join(errs...))
		fresh := 0
		for _, r := range receipts {
			if !r.Duplicate {
				fresh++
			}
		}
		if fresh != want {
			t.Fatalf("%d events are new, want %d", fresh, want)
		}
	}
	offer(c, len(events))
	moveSlices(c, 128)
	if recent, moved := c.Count("recent_keys"), c.Count("event_keys"); min(recent, moved) < 800 || recent+moved != 2000 {
		t.Errorf("halfway, %d keys are recent and %d moved", recent, moved)
	}
	offer(c, 0)

	t.Run("copied to PostgreSQL", func(t *testing.T) {
		database := dbtest.Postgres(t)
		_, err := archive.Copy(t.Context(), c.DB, database, archive.Silent)
		copied := coretest.New(t, database, unlimited)
		copied.Check(err)
		offer(copied, 0)
		expireKeys(copied)
	})
	moveSlices(c, 128)
	if recent := c.Count("recent_keys"); recent != 0 {
		t.Errorf("%d keys have never moved", recent)
	}
	offer(c, 0)
	expireKeys(c)
	offer(c, len(events))
}

func expireKeys(c *coretest.Core) {
	c.T.Helper()
	c.Check(c.Desk.Forget(c.T.Context(), c.Owner, "conv_1", math.MaxInt64))
	c.Skip(400 * 24 * time.Hour)
	c.Check(c.Gate.Sweep(c.T.Context()))
	if left := c.Count("recent_keys") + c.Count("event_keys"); left != 0 {
		c.T.Errorf("%d keys outlive their receipts", left)
	}
}

func TestOfAKeyInBothTablesTheLaterReceiptCounts(t *testing.T) {
	t.Parallel()
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Policy.Limits, c.Policy.ReplayWindow = channels.Limits{}, time.Hour
	})
	replayed := message("", "ada", "Hello")
	replayed.BodyDigest = []byte("one body")
	expect(c, replayed, "accepted")
	moveSlices(c, 256)
	c.Skip(time.Hour)
	expect(c, replayed, "accepted")
	expect(c, replayed, "duplicate")
	moveSlices(c, 256)
	expect(c, replayed, "duplicate")
}

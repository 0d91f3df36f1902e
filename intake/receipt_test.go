package intake_test

import (
	"math"
	"testing"
	"time"

	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func TestAKeyHoldsInACopyAndExpiresWithItsReceipt(t *testing.T) {
	t.Parallel()
	ev := message("first", "ada", "Hello")
	holdsAndExpires := func(c *coretest.Core) {
		expect(c, ev, "duplicate")
		c.Check(c.Desk.Forget(c.T.Context(), c.Owner, "conv_1", math.MaxInt64))
		c.Skip(400 * 24 * time.Hour)
		c.Check(c.Gate.Sweep(c.T.Context()))
		if left := c.Count("event_keys"); left != 0 {
			c.T.Errorf("%d keys outlive their receipts", left)
		}
		expect(c, ev, "accepted")
	}
	c := coretest.New(t, dbtest.SQLite(t), nil)
	expect(c, ev, "accepted")
	t.Run("copied to PostgreSQL", func(t *testing.T) {
		database := dbtest.Postgres(t)
		_, err := archive.Copy(t.Context(), c.DB, database, archive.Silent)
		copied := coretest.New(t, database, nil)
		copied.Check(err)
		holdsAndExpires(copied)
	})
	holdsAndExpires(c)
}

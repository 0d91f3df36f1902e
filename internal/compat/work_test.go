package compat

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

// install makes a database of what the release itself wrote on that engine.
func (r release) install(t *testing.T, engine string) (database string) {
	if engine == "sqlite" {
		database = filepath.Join(t.TempDir(), "gateway.db")
		check(t, os.WriteFile(database, r.read(t, "work.db"), 0o600))
		return database
	}
	database = dbtest.Postgres(t)
	db, err := sql.Open("pgx", database)
	check(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), string(r.read(t, "work.sql")))
	check(t, err)
	return database
}

// upgraded is a gateway on a release's database, in which each conversation is named after the state of its work.
type upgraded struct {
	*coretest.Core
	arrived []string
}

func (u *upgraded) Call(_ context.Context, turn agents.Turn) (agents.Answer, error) {
	reply := agents.Reply{Messages: []agents.ReplyMessage{agents.Says("new: " + turn.Messages[0].Text)}}
	return agents.Answer{Reply: reply}, nil
}

func (u *upgraded) take(p channels.Part) error {
	u.arrived = append(u.arrived, p.Text)
	return nil
}

// expect lets time pass, and checks what has gone out since the last call.
func (u *upgraded) expect(after time.Duration, want ...string) {
	u.T.Helper()
	u.Advance(after)
	u.Flush()
	slices.Sort(u.arrived)
	if !slices.Equal(u.arrived, want) {
		u.T.Fatalf("these arrived: %q, want %q", u.arrived, want)
	}
	u.arrived = nil
}

func TestWorkThatAReleaseLeftInAnyStateGoesOn(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, engine := range []string{"sqlite", "postgres"} {
			t.Run(engine, func(t *testing.T) {
				u := &upgraded{}
				u.Core = coretest.New(t, r.install(t, engine), func(c *coretest.Core) {
					c.Caller, c.Sender, c.Policy.WhileRequested = u, coretest.Platform{Take: u.take}, "silent"
				})
				u.hasContacts()
				u.goesOnUnaided()
				u.goesOnByHand()
				report, err := archive.Verify(t.Context(), u.DB, archive.Silent)
				if err != nil || !report.Intact() || u.Count(coretest.WaitingCounts+` WHERE waiting <> 0`) != 0 {
					t.Errorf("the record: %+v, %v", report, err)
				}
			})
		}
	})
}

func (u *upgraded) hasContacts() {
	listed, err := u.Views.Contacts(u.T.Context(), u.Owner, "", "", views.Page{Limit: 100})
	u.Check(err)
	const parties = `(SELECT DISTINCT channel, party_id FROM conversations) p`
	if want := u.Count(parties); want == 0 || len(listed.Items) != want {
		u.T.Errorf("%d parties have %d contacts", want, len(listed.Items))
	}
}

func (u *upgraded) goesOnUnaided() {
	u.expect(2*time.Second, "new: queued", "re: pending", "re: unsent")
	u.expect(2 * time.Minute) // the leases end, and the send that was cut off is not repeated
	u.expect(time.Minute, "new: running")
	u.expect(24*time.Hour, "new: guarded")
}

func (u *upgraded) goesOnByHand() {
	ctx := u.T.Context()
	stopped, err := u.Views.StoppedDeliveries(ctx, u.Owner, views.WorkFilter{})
	u.Check(err)
	for _, id := range stopped {
		_, err := u.Desk.RetryDelivery(ctx, u.Owner, id, ledger.Approval{})
		u.Check(err)
	}
	u.expect(0, "re: failed", "re: sending", "re: uncertain")

	_, err = u.Desk.Approve(ctx, u.Owner, "dlv_7", desk.DeliveryRequest{})
	u.Check(err)
	_, err = u.Desk.Release(ctx, u.Owner, "qua_1")
	u.Check(err)
	for id, action := range map[string]handoff.Action{"conv_5": handoff.Handback, "conv_8": handoff.Dismiss} {
		_, err := u.Desk.Change(ctx, u.Owner, id, action, desk.HandoffRequest{})
		u.Check(err)
	}
	u.Say("closed", "again")
	u.expect(0, "new: again", "new: dead", "new: "+strings.Repeat("long ", 5), "new: withdrawn", "re: draft")
	if holder := u.Conversation("conv_7").Handoff; holder.State != handoff.Person {
		u.T.Errorf("a takeover has ended: %+v", holder)
	}
}

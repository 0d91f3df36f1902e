// Package coretest assembles the core on a real database, with a clock that
// tests move and no background work, so that every step is theirs to order.
package coretest

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/intake"
	"chatgateway/internal/agents"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/budget"
	"chatgateway/internal/lib/markup"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/outbox"
	"chatgateway/internal/previews"
	"chatgateway/internal/record/files"
	"chatgateway/internal/record/health"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/turns"
	"chatgateway/sqlstore"
)

// The names of the one channel and of its pull agent.
const (
	Channel = "app"
	Agent   = "bot"
)

// Core is a gateway without HTTP.
type Core struct {
	T testing.TB
	// Policy, Settings, Caller and Sender take effect at Restart.
	Policy   channels.Policy
	Settings agents.Settings
	// Caller, if set, makes the agent one that is called.
	Caller agents.Caller
	Sender outbox.Sender

	DB     *sqlstore.DB
	Ledger *ledger.Ledger
	Gate   *intake.Gate
	Turns  *turns.Service
	Outbox *outbox.Outbox
	Desk   *desk.Desk
	Views  *views.Reader
	Health *health.Monitor
	Owner  *auth.Operator

	database string
	elapsed  atomic.Int64
}

// New opens a core. adjust, if set, changes the defaults first.
func New(t testing.TB, database string, adjust func(*Core)) *Core {
	c := &Core{
		T: t, database: database, Policy: channels.DefaultPolicy(), Settings: agents.DefaultSettings(),
		Owner:  &auth.Operator{ID: "lead", Name: "Lead", Roles: []string{auth.RoleOwner}},
		Sender: Platform{Take: func(channels.Part) error { return nil }},
	}
	c.Policy.Agent, c.Policy.Outlet, c.Policy.Operators = Agent, channels.Pushed, []string{c.Owner.ID}
	if adjust != nil {
		adjust(c)
	}
	c.Restart()
	return c
}

// Restart drops everything that is in memory and opens the database again.
func (c *Core) Restart() {
	if c.DB != nil {
		c.Check(c.DB.Close())
	}
	c.DB = dbtest.Open(c.T, c.database, sqlstore.Options{Now: c.Now})
	log, kinds := slog.New(slog.DiscardHandler), map[string]string{Channel: "webhook"}
	policies := map[string]*channels.Policy{Channel: new(c.Policy)}
	store := &files.Store{DB: c.DB, Contents: files.NewContents(budget.NewMemory(1 << 30).Downloads)}
	board := previews.NewBoard(c.DB)
	owner := ledger.Member{ID: c.Owner.ID, Configured: true}
	owner.Name, owner.Roles = c.Owner.Name, c.Owner.Roles
	c.Ledger = ledger.New(c.DB, ledger.Rules{Policies: policies, Operators: ledger.Directory{owner}})
	c.Gate = intake.NewOn(c.Ledger)
	configured := map[string]*agents.Agent{Agent: {ID: Agent, Settings: c.Settings, Caller: c.Caller}}
	c.Views = &views.Reader{Ledger: c.Ledger, Files: store, Previews: board, Markdown: markup.New()}
	c.Health = &health.Monitor{Ledger: c.Ledger, Kinds: kinds, AgentKinds: map[string]string{Agent: "pull"}}
	c.Desk = &desk.Desk{Ledger: c.Ledger, Gate: c.Gate, Views: c.Views}
	c.Turns = turns.New(c.Ledger, configured, kinds, store, board, log)
	c.Outbox = outbox.New(c.Ledger, map[string]outbox.Sender{ledger.ChannelTarget(Channel): c.Sender}, store, log)
	c.Check(c.Ledger.Reconcile(c.T.Context()))
}

// Now is the database's clock.
func (c *Core) Now() time.Time {
	return time.Unix(1_800_000_000, 0).Add(time.Duration(c.elapsed.Load()))
}

// Skip moves the clock and does nothing else.
func (c *Core) Skip(d time.Duration) { c.elapsed.Add(int64(d)) }

// Advance moves the clock, and does what has fallen due but sending.
func (c *Core) Advance(d time.Duration) {
	c.Skip(d)
	for _, step := range []func(context.Context) (time.Duration, error){
		c.Turns.Reap, c.Ledger.RunDueTimer, c.Ledger.DeleteDroppedBlob,
	} {
		for wait := time.Duration(0); wait == 0; {
			var err error
			wait, err = step(c.T.Context())
			c.Check(err)
		}
	}
}

// Flush calls the agent and sends until nothing is due.
func (c *Core) Flush() {
	for busy := true; busy; {
		called, err := c.Turns.Flush(c.T.Context())
		c.Check(err)
		sent, err := c.Outbox.Flush(c.T.Context())
		c.Check(err)
		busy = called || sent
	}
	_, err := c.Ledger.EndMendedAlerts(c.T.Context())
	c.Check(err)
}

// Check fails the test on an error.
func (c *Core) Check(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// Message returns an event from the party that is named like its conversation.
func Message(id, key, text string) channels.Event {
	return channels.Event{ID: id, Thread: channels.Thread{Key: key}, Party: channels.Party{ID: key}, Text: text}
}

// Admit offers an event to the channel.
func (c *Core) Admit(ev channels.Event) (channels.Receipt, error) {
	return c.Gate.Admit(c.T.Context(), Channel, ev)
}

// Say admits a new message.
func (c *Core) Say(key, text string) channels.Receipt {
	c.T.Helper()
	receipt, err := c.Admit(Message("", key, text))
	c.Check(err)
	return receipt
}

// Claim starts up to most due turns.
func (c *Core) Claim(most int) []agents.Turn {
	c.T.Helper()
	claimed, err := c.Turns.Claim(c.T.Context(), Agent, most, 0, 0)
	c.Check(err)
	return claimed
}

// Lease returns a claimed turn's lease.
func (c *Core) Lease(turn agents.Turn) turns.Lease {
	c.T.Helper()
	lease, err := c.Turns.Lease(turn.ID, turn.Token)
	c.Check(err)
	return lease
}

// Answer claims the next turn and finishes it with texts.
func (c *Core) Answer(texts ...string) agents.Turn {
	c.T.Helper()
	claimed := c.Claim(1)
	if len(claimed) == 0 {
		c.T.Fatal("no turn is due")
	}
	var reply agents.Reply
	for _, text := range texts {
		reply.Messages = append(reply.Messages, agents.Says(text))
	}
	_, err := c.Lease(claimed[0]).Reply(c.T.Context(), reply)
	c.Check(err)
	return claimed[0]
}

// Conversation returns the owner's view of a conversation.
func (c *Core) Conversation(id string) views.Conversation {
	c.T.Helper()
	view, err := c.Views.Conversation(c.T.Context(), c.Owner, id)
	c.Check(err)
	return view
}

// Exec changes the database behind the core's back.
func (c *Core) Exec(statement string) {
	c.T.Helper()
	c.Check(c.DB.Write(c.T.Context(), func(tx *sqlstore.Tx) error {
		_, err := tx.Exec(statement)
		return err
	}))
}

// Count returns how many rows a table, with any condition after it, has.
func (c *Core) Count(from string) (n int) {
	c.T.Helper()
	c.Check(c.DB.Read(c.T.Context(), func(tx *sqlstore.Tx) error {
		return tx.QueryRow(`SELECT COUNT(*) FROM ` + from).Scan(&n)
	}))
	return n
}

// Platform is a sender that hands each part to a function.
type Platform struct {
	Take  func(channels.Part) error
	Facts channels.Traits
}

// Traits returns Facts.
func (p Platform) Traits() channels.Traits { return p.Facts }

// Send calls Take.
func (p Platform) Send(_ context.Context, part channels.Part) (channels.Sent, error) {
	return channels.Sent{}, p.Take(part)
}

// WaitingCounts is a table for [Core.Count], of how many messages are waiting on each channel.
const WaitingCounts = `(SELECT SUM(waiting) AS waiting FROM waiting_counts GROUP BY channel) sums`

package auth

import (
	"sync/atomic"

	"chatgateway/channels"
)

// Accounts are the operators of one channel, by their user ids on its platform.
type Accounts struct {
	Acting   map[string]channels.Operator
	ReadOnly map[string]bool
}

// NewAccounts returns those of nobody.
func NewAccounts() Accounts { return Accounts{map[string]channels.Operator{}, map[string]bool{}} }

// Add notes an operator's user id, if they have one and it counts on the channel.
func (a Accounts) Add(channel, account string, o *Operator) {
	switch {
	case account == "":
	case o.ReadOnly:
		a.ReadOnly[account] = true
	case o.May(channel):
		a.Acting[account] = channels.Operator{ID: o.ID, Name: o.Name}
	}
}

// Roster holds a channel's [Accounts] in memory, so that an event costs no query. Set it before use.
type Roster struct{ current atomic.Pointer[Accounts] }

// Set replaces the accounts, which must not change afterwards.
func (r *Roster) Set(accounts Accounts) { r.current.Store(&accounts) }

// Operators is for [channels.Env.CurrentOperators].
func (r *Roster) Operators() map[string]channels.Operator { return r.current.Load().Acting }

// ReadOnly is for [channels.Env.ReadOnly].
func (r *Roster) ReadOnly(account string) bool { return r.current.Load().ReadOnly[account] }

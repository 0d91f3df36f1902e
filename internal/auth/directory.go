package auth

import (
	"crypto/sha256"
	"slices"

	"chatgateway/channels"
)

// RoleOwner is the one built-in role. It administers.
const RoleOwner = "owner"

// Operator is a person who may use the API.
type Operator struct {
	ID    string
	Name  string
	Roles []string
	// Channels are those they may see and act on. Nil means all.
	Channels []string
	// ReadOnly says that they may look, and change nothing.
	ReadOnly bool
}

// May reports whether the operator may see and act on a channel.
func (o *Operator) May(channel string) bool {
	return o.Channels == nil || slices.Contains(o.Channels, channel)
}

// IsOwner reports whether the operator administers.
func (o *Operator) IsOwner() bool { return slices.Contains(o.Roles, RoleOwner) }

// Author returns the operator as the author of an entry.
func (o *Operator) Author() channels.Author {
	return channels.Author{Role: channels.RoleOperator, ID: o.ID, Name: o.Name}
}

// Tokens finds the holder of a configured token. It keeps only digests, so the
// time that a look-up takes says nothing about a token.
type Tokens[T any] map[[sha256.Size]byte]T

// Add gives a token to a holder. An empty token is never valid.
func (t Tokens[T]) Add(token channels.Secret, holder T) {
	if token != "" {
		t[sha256.Sum256([]byte(token))] = holder
	}
}

// Holder returns whose token this is.
func (t Tokens[T]) Holder(token string) (holder T, ok bool) {
	holder, ok = t[sha256.Sum256([]byte(token))]
	return holder, ok
}

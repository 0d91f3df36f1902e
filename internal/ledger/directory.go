package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// TopicOperators is woken when a stored operator, or anyone's way of signing in, has changed.
const TopicOperators = "operators"

// Profile is what an owner, or the configuration, says of an operator.
type Profile struct {
	Name  string   `json:"name"`
	Email string   `json:"email"`
	Roles []string `json:"roles"`
	// Channels are those they may see. Nil means all.
	Channels []string `json:"channels"`
	ReadOnly bool     `json:"read_only"`
	// Accounts maps a kind of channel to their user id there.
	Accounts map[string]string `json:"accounts"`
}

// May reports whether the operator may see a channel.
func (p Profile) May(channel string) bool {
	return p.Channels == nil || slices.Contains(p.Channels, channel)
}

// HasAccount reports whether a user id on a kind of platform is the operator's.
func (p Profile) HasAccount(kind, account string) bool {
	own := p.Accounts[kind]
	if kind == "email" {
		// Equal lengths keep look-alikes such as the Kelvin sign from folding onto ASCII.
		return own != "" && len(own) == len(account) && strings.EqualFold(own, account)
	}
	return own != "" && own == account
}

// Member is an operator, configured or stored.
type Member struct {
	ID string `json:"id"`
	Profile
	Configured bool `json:"configured"`
	// Life owns their tokens and their identity at a provider. A later holder of the id has another.
	Life string `json:"-"`
	// Stamp is under the signature of their sessions, which end when it changes. Without one they cannot sign in.
	Stamp string `json:"-"`
}

// Directory is every operator, sorted by id.
type Directory []Member

// Find returns the operator with an id.
func (d Directory) Find(id string) (Member, bool) {
	return d.First(func(m Member) bool { return m.ID == id })
}

// ByAccount returns the operator with a user id on a kind of platform. They may be read-only, or lack the channel.
func (d Directory) ByAccount(kind, account string) (Member, bool) {
	return d.First(func(m Member) bool { return m.HasAccount(kind, account) })
}

// First returns the first operator who fits.
func (d Directory) First(fits func(Member) bool) (Member, bool) {
	if i := slices.IndexFunc(d, fits); i >= 0 {
		return d[i], true
	}
	return Member{}, false
}

// ReadDirectory is [Rules.Directory] in a transaction of its own.
func (l *Ledger) ReadDirectory(ctx context.Context) (all Directory, err error) {
	err = l.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		all, err = l.Directory(tx)
		return err
	})
	return all, err
}

// Directory returns the configured and the stored operators. Where both claim a thing, the configuration wins.
func (r Rules) Directory(tx *sqlstore.Tx) (Directory, error) {
	kept, err := StoredOperators(tx)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(r.Operators)
	for _, m := range kept {
		if _, hidden := r.Operators.Find(m.ID); !hidden {
			all = append(all, r.withoutConfigured(m))
		}
	}
	return all.sorted(), nil
}

func (d Directory) sorted() Directory {
	slices.SortFunc(d, func(a, b Member) int { return strings.Compare(a.ID, b.ID) })
	return d
}

// Member returns one operator, or [stored.ErrNotFound].
func (r Rules) Member(tx *sqlstore.Tx, id string) (Member, error) {
	if m, configured := r.Operators.Find(id); configured {
		return m, nil
	}
	m, err := scanMember(tx.QueryRow(`SELECT id, profile, life, stamp FROM operators WHERE id = $1`, id))
	return r.withoutConfigured(m), stored.Found(err)
}

// withoutConfigured takes from a stored operator the accounts that the configuration gives to others.
func (r Rules) withoutConfigured(m Member) Member {
	maps.DeleteFunc(m.Accounts, func(kind, account string) bool {
		_, taken := r.Operators.ByAccount(kind, account)
		return taken
	})
	return m
}

// StoredOperators returns those of the database, also any whose id the configuration has taken.
func StoredOperators(tx *sqlstore.Tx) (Directory, error) {
	kept, err := sqlstore.Query(tx, scanMember, `SELECT id, profile, life, stamp FROM operators`)
	if err != nil {
		return nil, fmt.Errorf("read the operators: %w", err)
	}
	return Directory(kept).sorted(), nil
}

func scanMember(row sqlstore.Row) (m Member, err error) {
	var profile string
	if err := row.Scan(&m.ID, &profile, &m.Life, &m.Stamp); err != nil {
		return m, err
	}
	if json.Unmarshal([]byte(profile), &m.Profile) != nil {
		// A damaged row grants nothing, and stops nobody else's alerts.
		m.Profile = Profile{Name: m.ID, Channels: []string{}, ReadOnly: true}
	}
	return m, nil
}

package accounts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/payload"
)

const (
	maxName    = 80
	maxRoles   = 20
	maxAccount = 254
	maxQuoted  = 64
)

// Field is a value that a request may leave out. Null sets its default.
type Field[T any] struct {
	given bool
	value T
}

// UnmarshalJSON notes that the field was given.
func (f *Field[T]) UnmarshalJSON(data []byte) error {
	f.given = true
	return json.Unmarshal(data, &f.value)
}

func (f Field[T]) or(kept T) T {
	if f.given {
		return f.value
	}
	return kept
}

// Patch changes the fields that it has.
type Patch struct {
	Name     Field[string]            `json:"name"`
	Email    Field[string]            `json:"email"`
	Roles    Field[[]string]          `json:"roles"`
	Channels Field[[]string]          `json:"channels"`
	ReadOnly Field[bool]              `json:"read_only"`
	Accounts Field[map[string]string] `json:"accounts"`
}

func (p Patch) appliedTo(m ledger.Member) ledger.Member {
	m.Profile = ledger.Profile{
		Name:     cmp.Or(oneLine(p.Name.or(m.Name)), m.ID),
		Email:    strings.TrimSpace(p.Email.or(m.Email)),
		Roles:    asSet(p.Roles.or(m.Roles)),
		Channels: asSet(p.Channels.or(m.Channels)),
		ReadOnly: p.ReadOnly.or(m.ReadOnly),
		Accounts: p.Accounts.or(m.Accounts),
	}
	return m
}

func oneLine(text string) string { return payload.OneLine(payload.Clean(text)) }

// asSet keeps nil apart from empty, which for channels are all and none.
func asSet(names []string) []string {
	set := slices.Clone(names)
	slices.Sort(set)
	return slices.Compact(set)
}

// check says what is wrong with a profile. It may keep a channel that has left the configuration since.
func (s *Service) check(p, was ledger.Profile) error {
	switch {
	case utf8.RuneCountInString(p.Name) > maxName:
		return malformed("name may have %d characters; shorten it", maxName)
	case p.Email != "" && !auth.IsEmail(p.Email):
		return malformed("email %s", auth.EmailRule)
	case len(p.Roles) > maxRoles:
		return malformed("an operator may have %d roles; give fewer", maxRoles)
	case slices.ContainsFunc(p.Roles, func(role string) bool { return !auth.IsID(role) }):
		return malformed("a role is %s", auth.IDRule)
	}
	for _, channel := range p.Channels {
		if s.ledger.Policies[channel] == nil && !slices.Contains(was.Channels, channel) {
			return malformed("no channel has the id %q; /v1/channels lists them", payload.Clip(channel, maxQuoted))
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(p.Accounts)) {
		if err := s.checkAccount(kind, p.Accounts[kind]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) checkAccount(kind, account string) error {
	if !slices.Contains(s.Kinds, kind) {
		return malformed("in accounts, %q is no kind of channel; use one of: %s",
			payload.Clip(kind, maxQuoted), strings.Join(s.Kinds, ", "))
	}
	if account == "" || account != oneLine(account) || len(account) > maxAccount {
		return malformed("accounts.%s must be a user id of up to %d bytes", kind, maxAccount)
	}
	if fault := auth.AccountFault(kind, account); fault != "" {
		return malformed("accounts.%s %s", kind, fault)
	}
	return nil
}

// checkUnique sees that an address or an account names one operator.
func checkUnique(m ledger.Member, all ledger.Directory) error {
	for _, other := range all {
		if other.ID == m.ID {
			continue
		}
		if hasEmail(other, m.Email) {
			return fmt.Errorf("give an email of their own, since %w: %s", ErrTaken, other.ID)
		}
		for kind, account := range m.Accounts {
			if other.HasAccount(kind, account) {
				return fmt.Errorf("give a %s account of their own, since %w: %s", kind, ErrTaken, other.ID)
			}
		}
	}
	return nil
}

func hasEmail(m ledger.Member, email string) bool {
	return email != "" && auth.Fold(m.Email) == auth.Fold(email)
}

// byEmail prefers a configured operator, since the configuration may take an address that is stored.
func byEmail(all ledger.Directory, email string) (ledger.Member, bool) {
	if m, found := all.First(func(m ledger.Member) bool { return m.Configured && hasEmail(m, email) }); found {
		return m, true
	}
	return all.First(func(m ledger.Member) bool { return hasEmail(m, email) })
}

// reaches reports whether an owner sees all that an operator does, so that managing them gains the owner nothing.
func reaches(owner, operator ledger.Profile) bool {
	hidden := func(channel string) bool { return !owner.May(channel) }
	return owner.Channels == nil || (operator.Channels != nil && !slices.ContainsFunc(operator.Channels, hidden))
}

// keepsAnOwner refuses to take away the last owner who can act, or the last who can on every channel.
// next is what becomes of the operator: the zero value, if they are removed.
func keepsAnOwner(all ledger.Directory, was, next ledger.Member) error {
	acts := func(m ledger.Member) bool { return isOwner(m.Profile) && !m.ReadOnly && m.Stamp != "" }
	actsEverywhere := func(m ledger.Member) bool { return acts(m) && m.Channels == nil }
	for _, able := range []func(ledger.Member) bool{acts, actsEverywhere} {
		_, another := all.First(func(m ledger.Member) bool { return m.ID != was.ID && able(m) })
		if able(was) && !able(next) && !another {
			return ErrLastOwner
		}
	}
	return nil
}

// differences words what has changed, for the record.
func differences(was, now ledger.Profile) string {
	var changes []string
	before := wordsOf(was)
	for i, field := range wordsOf(now) {
		if field != before[i] {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", field.name, before[i].value, field.value))
		}
	}
	return strings.Join(changes, "; ")
}

// summary words a new operator's profile, for the record.
func summary(p ledger.Profile) string {
	var fields []string
	for _, field := range wordsOf(p) {
		fields = append(fields, field.name+": "+field.value)
	}
	return strings.Join(fields, "; ")
}

type wordedField struct{ name, value string }

func wordsOf(p ledger.Profile) []wordedField {
	list := func(items []string) string { return cmp.Or(strings.Join(items, ", "), "(none)") }
	channels := list(p.Channels)
	if p.Channels == nil {
		channels = "(all)"
	}
	var accounts []string
	for _, kind := range slices.Sorted(maps.Keys(p.Accounts)) {
		accounts = append(accounts, kind+" "+p.Accounts[kind])
	}
	return []wordedField{
		{"name", p.Name}, {"email", cmp.Or(p.Email, "(none)")}, {"roles", list(p.Roles)}, {"channels", channels},
		{"read-only", fmt.Sprint(p.ReadOnly)}, {"accounts", list(accounts)},
	}
}

package accounts

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/budget"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

// newService returns accounts under a clock that the test moves, and their owner.
func newService(t *testing.T, now *time.Time) (*Service, Caller) {
	owner := ledger.Member{ID: "lead", Configured: true, Stamp: "stamp"}
	owner.Roles = []string{auth.RoleOwner}
	db := dbtest.Open(t, dbtest.SQLite(t), sqlstore.Options{Now: func() time.Time { return *now }})
	l := ledger.New(db, ledger.Rules{Operators: ledger.Directory{owner}})
	return New(l, Settings{Changed: func(context.Context) error { return nil }}), Caller{Member: owner}
}

func TestAnInvitationExpires(t *testing.T) {
	now := time.Now()
	s, owner := newService(t, &now)
	invited, err := s.Invite(t.Context(), owner, Newcomer{ID: "ann"})
	if err != nil {
		t.Fatal(err)
	}
	_, secret, _ := strings.Cut(invited.Invitation, "=")
	for _, want := range []error{nil, ErrNoInvitation} {
		now = now.Add(invitationLife - time.Second)
		if _, err := s.Invited(t.Context(), InvitationOf(secret)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAnAddressSpendsItsGuessesOnAnyNamesAndGetsThemBack(t *testing.T) {
	now := time.Now()
	s, _ := newService(t, &now)
	guess := func(n int) error {
		from := ofAddress(netip.MustParseAddr(fmt.Sprintf("2001:db8::%d", n)))
		return s.ledger.DB.Write(t.Context(), func(tx *sqlstore.Tx) error {
			return charge(tx, []allowance{from, ofLogin(fmt.Sprint(n))})
		})
	}
	for n := range 30 {
		if err := guess(n); err != nil {
			t.Fatal(err)
		}
	}
	refusal, refused := errors.AsType[*channels.Refusal](guess(30))
	if !refused {
		t.Fatal("one guess too many was taken")
	}
	now = now.Add(refusal.RetryAfter)
	if first, second := guess(31), guess(32); first != nil || second == nil {
		t.Errorf("after the wait: %v, and then %v", first, second)
	}
}

func TestAHashIsSaltedNormalizedAndWaitsForRoom(t *testing.T) {
	h := newHasher()
	hash, _ := h.hash(t.Context(), "caf\u00e9 by the river")
	again, _ := h.hash(t.Context(), "caf\u00e9 by the river")
	if right, err := h.matches(t.Context(), "cafe\u0301 by the river", hash); !right || hash == again {
		t.Errorf("%s and %s: %v, %v", hash, again, right, err)
	}
	if hashPrefix != fmt.Sprintf("$argon2id$v=19$m=%d,t=%d,p=1$", hashKiB, hashPasses) {
		t.Errorf("%s misstates the cost", hashPrefix)
	}
	h.room.TryAcquire(hashesAtOnce)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := h.hash(ctx, "any"); !errors.Is(err, budget.ErrSpent) {
		t.Errorf("without room: %v", err)
	}
}

func TestTheRecordKeepsALineForTwoYears(t *testing.T) {
	now := time.Now()
	s, owner := newService(t, &now)
	for _, id := range []string{"ann", "bo", "cy"} {
		if _, err := s.Invite(t.Context(), owner, Newcomer{ID: id}); err != nil {
			t.Fatal(err)
		}
		now = now.Add(changeLife - time.Second)
	}
	list, err := s.Changes(t.Context(), owner, views.Page{Limit: 10})
	if err != nil || len(list.Items) != 2 || list.Items[1].Operator != "bo" {
		t.Errorf("the record has %v (%v)", list.Items, err)
	}
}

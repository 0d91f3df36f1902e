package signin_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/signin"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

func newIssuer(t *testing.T) *signin.Issuer {
	t.Helper()
	db, err := sqlstore.Open(t.Context(), dbtest.SQLite(t), sqlstore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	operators := ledger.Directory{holder("lead").Member, holder("second").Member}
	return signin.New(ledger.New(db, ledger.Rules{Operators: operators}), "https://chat.example.com")
}

func holder(id string) accounts.Caller {
	return accounts.Caller{Member: ledger.Member{ID: id, Stamp: "the stamp of " + id}}
}

func passOf(link signin.Link) string {
	return strings.TrimPrefix(link.URL, "https://chat.example.com/console#link=")
}

func TestPassesLastTheirLifeAndNoLonger(t *testing.T) {
	issuer, start := newIssuer(t), time.Now()
	link, session := passOf(issuer.Link(holder("lead"), start)), issuer.Begin(holder("lead"), start)
	if _, err := issuer.Redeem(t.Context(), link, start.Add(signin.LinkLife)); !errors.Is(err, signin.ErrRefused) {
		t.Errorf("an expired link: %v", err)
	}
	if o, err := issuer.Redeem(t.Context(), link, start.Add(signin.LinkLife-2*time.Second)); err != nil || o.ID != "lead" {
		t.Errorf("a link just in time: %v, %v", o, err)
	}
	if _, err := issuer.Resume(t.Context(), session, start.Add(signin.SessionLife)); !errors.Is(err, signin.ErrRefused) {
		t.Errorf("an expired session: %v", err)
	}
	if o, err := issuer.Resume(
		t.Context(),
		session,
		start.Add(signin.SessionLife-2*time.Second),
	); err != nil ||
		o.ID != "lead" {
		t.Errorf("a session just in time: %v, %v", o, err)
	}
}

func TestAPassServesOnlyItsPurposeAndOperator(t *testing.T) {
	issuer, now := newIssuer(t), time.Now()
	session := issuer.Begin(holder("second"), now)
	for name, pass := range map[string]string{
		"a link":                 passOf(issuer.Link(holder("second"), now)),
		"another's name":         strings.Replace(session, "second", "lead", 1),
		"another gateway's":      newIssuer(t).Begin(holder("second"), now),
		"one of nobody's":        issuer.Begin(holder("stranger"), now),
		"one that was cut short": session[:len(session)-4],
		"nothing":                "",
	} {
		if _, err := issuer.Resume(t.Context(), pass, now); !errors.Is(err, signin.ErrRefused) {
			t.Errorf("%s as a session: %v", name, err)
		}
	}
	if _, err := issuer.Redeem(t.Context(), session, now); !errors.Is(err, signin.ErrRefused) {
		t.Errorf("a session as a link: %v", err)
	}
}

package ledger_test

import (
	"errors"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

func TestATeamIsTheConfiguredAndTheStoredAndTheConfigurationWins(t *testing.T) {
	lead := ledger.Member{ID: "lead", Configured: true}
	lead.Name, lead.Accounts = "Configured", map[string]string{"slack": "U1"}
	l := ledger.New(dbtest.Open(t, dbtest.SQLite(t), sqlstore.Options{}), ledger.Rules{
		Operators: ledger.Directory{lead},
		Policies:  map[string]*channels.Policy{"site": {Operators: []string{"outside", "lead"}}},
	})
	err := l.Write(t.Context(), func(tx *ledger.Tx) (err error) {
		for id, profile := range map[string]string{
			"ann":     `{"name": "Ann", "accounts": {"slack": "U1", "email": "Ann@example.com"}}`,
			"bob":     `{"name": "Bob", "channels": ["mail"]}`,
			"damaged": `{"name":`,
			"lead":    `{"name": "Stored"}`,
		} {
			const insert = `INSERT INTO operators (id, profile, life, stamp) VALUES ($1, $2, $1, $1)`
			err = errors.Join(err, tx.SQL().Queue(insert, id, profile))
		}
		for channel, want := range map[string]string{"site": "Ann Configured outside", "mail": "Ann Bob Configured"} {
			team, _ := tx.Team(channel)
			var names []string
			for _, m := range team {
				names = append(names, m.Name)
			}
			if got := strings.Join(names, " "); got != want {
				t.Errorf("the team of %s is %q, want %q", channel, got, want)
			}
		}
		return err
	})
	all, readErr := l.ReadDirectory(t.Context())
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for account, want := range map[[2]string]string{
		{"slack", "U1"}: "lead", {"email", "ann@example.com"}: "ann", {"slack", ""}: "", {"github", "U1"}: "",
	} {
		if m, _ := all.ByAccount(account[0], account[1]); m.ID != want {
			t.Errorf("%v is %q, want %q", account, m.ID, want)
		}
	}
}

func TestAnAlertThatOnlyAReadOnlyOperatorHasReadIsUnattended(t *testing.T) {
	operators := ledger.Directory{{ID: "auditor", Profile: ledger.Profile{ReadOnly: true}}, {ID: "lead"}}
	l := ledger.New(dbtest.Open(t, dbtest.SQLite(t), sqlstore.Options{}), ledger.Rules{Operators: operators})
	err := l.Write(t.Context(), func(tx *ledger.Tx) error {
		alert := alerts.Alert{Kind: "custom", Severity: alerts.Urgent, To: []string{"auditor", "lead"}}
		id, _, err := tx.Alerts().RaiseByOperator(alert, alerts.Origin{})
		for _, reader := range operators {
			err = errors.Join(err, tx.Alerts().Mark(reader.ID, reader.May, id, alerts.MarkRead))
			if attended, _ := tx.Attended(id); attended == reader.ReadOnly {
				t.Errorf("once %s has read it, attended is %v", reader.ID, attended)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

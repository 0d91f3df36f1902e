package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"chatgateway/internal/config"
)

// Each line is followed by what must be said of it.
func TestEveryFaultAtOnce(t *testing.T) {
	lines := [][]string{
		{"listne: x", `listne: unknown key; did you mean "listen"?`},
		{"listen: localhost", "HOST:PORT"},
		{"listen: 80", "already set on line 2"},
		{"database: mysql://x", "postgres://"},
		{"trusted_proxies: [proxy]", "not an address"},
		{"work_memory_mib: 8", "at least 64"},
		{"operators:"},
		{"  Ann: {token: short}", "16 characters", "an id is"},
		{"  bob: {token: bob-token-for-tests, accounts: {github: 1}, channels: [ap, rpo]}", `"app"? Also, "rpo"`},
		{"  cy: {token: bob-token-for-tests, accounts: {github: 1}}", "token of operators.bob", "account of operators.bob"},
		{"  di: {accounts: {github: octocat}}", "numeric user id"},
		{"agents:"},
		{"  bot: {kind: opnai}", `did you mean "openai"?`},
		{"  faq: {kind: faq, timeout: 30, max_attempts: 0}", "with a unit", "at least 1"},
		{"channels:"},
		{"  app:"},
		{"    kind: webhook"},
		{"    agent: bot"},
		{`    secrets: ["${OLD}", "${NEW}"]`, "OLD is not set", "NEW is not set"},
		{"    mode: aprove", `did you mean "approve"?`},
		{"    suspended: maybe", "true or false"},
		{"    limits:"},
		{"      events_per_min: 5", `did you mean "events_per_minute"?`},
		{"      chars_per_message: 70,000", "whole number"},
		{`  unread: {kind: widget, demo: true, greeting: "file:absent.md"}`, "cannot read the file"},
		{`  repo: {kind: github, agent: fak, secrets: "file:absent"}`, "cannot read the secret", `did you mean "faq"?`},
		{"hours:"},
		{"  timezone: Berlin", "time zone"},
		{"  mon-fri: 9-5", "24-hour clock"},
		{`  weekend: "10:00-12:00"`, "unknown key"},
		{"subscriptions:"},
		{"  crm: {url: crm.example.com, types: [handoff.change]}", "http://", "secret: is empty", `"handoff.changed"?`},
		{"notify:"},
		{
			"  pager: {kind: webhook, url: pager, severity_min: loud}",
			"http://", "secret: is empty", "critical, info, urgent, warning",
		},
		{
			"  team: {kind: slack, url: http://x.test, token: t, operator: b b, repeat_after: 0s}",
			"unknown key",
			"an operator's id",
			"repeat_after",
		},
	}
	var text string
	wanted := 0
	for _, line := range lines {
		text, wanted = text+line[0]+"\n", wanted+len(line)-1
	}
	_, err := parse(t.TempDir(), text, nil)
	faults, ok := errors.AsType[*config.Faults](err)
	if !ok || len(faults.List) != wanted {
		t.Fatalf("want %d faults, got:\n%v", wanted, err)
	}
	said := map[int]string{}
	for _, f := range faults.List {
		said[f.Line] += f.Error() + "\n"
	}
	for i, line := range lines {
		for _, want := range line[1:] {
			if !strings.Contains(said[i+1], want) {
				t.Errorf("line %d: want %q in %q", i+1, want, said[i+1])
			}
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                      ":1: channels: no channel",
		"a: 1\nb:\u00a02\nc: 3": "line 2 holds a no-break space",
		"channels: {a: {kind: ｗｅｂｈｏｏｋ}}": "use one of",
		"just words":                          ":1: must hold keys",
		"channels:\n\tapp: {}":                ":2: this is not valid YAML",
		"listen: 1\n---\nlisten: 2":           ":3: a second document",
		"listen: 1\ndatabase: *db":            ":2: no anchor",
		"listen: 1\ndatabase: !env DB":        ":2: tags are not understood",
		"channels:\n  - kind: webhook":        ":1: channels: ",
		oneChannel + "hours: {timezone: UTC}": ":5: hours: names no day",
	} {
		if _, err := parse(".", text, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNoFaultQuotesASecret(t *testing.T) {
	for _, agent := range []string{
		"{kind: pull, token: HUSH}", "{kind: pull, token:HUSH}", "{kind: pull, token: a, HUSH}", "{kind: pull, tokn: HUSH}",
		"{kind: pull, token: [HUSH]}",
		`{kind: pull, token: "HUSH}`, "{kind: pull, token: *HUSH}", "{kind: pull, token: !HUSH x}", "HUSH",
		"\n    token: >HUSH", "\n    token: |HUSH\n    kind: pull", "\n    token: @HUSH", "\n    token: HUSH: x",
		"\n    token: !!int HUSH",
		`{kind: webhook, url: "HUSH", secret: "HUSH!"}`, `{kind: openai, url: "http://u:HUSH@%zz"}`,
		`{kind: faq, headers: {A: "HUSH\nHUSH"}}`,
	} {
		if _, err := parse(
			".",
			oneChannel+"agents:\n  bot: "+agent+"\n",
			nil,
		); err == nil ||
			strings.Contains(err.Error(), "HUSH") {
			t.Errorf("%q: %v", agent, err)
		}
	}
}

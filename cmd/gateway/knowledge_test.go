//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/need"
)

func TestInitWithDocsAnswersFromThem(t *testing.T) {
	f, folder := newFolder(t, ""), filepath.Join(t.TempDir(), "my ${docs}")
	f.expect(1, "--docs must name", "init", "--docs", folder, "own.yaml")
	need.NoError(t, os.Mkdir(folder, 0o700))
	need.NoError(t, os.WriteFile(filepath.Join(folder, "a.md"), []byte("# Refunds\nThey take five days."), 0o600))
	need.NoError(t, os.WriteFile(filepath.Join(folder, "b.pdf"), []byte("No PDF"), 0o600))
	f.expect(0, "gateway ask", "init", "--docs", folder, "own.yaml")
	f.expect(0, "They take five days.\n\nSource: Refunds", "ask", "-c", "own.yaml", "How long do refunds take?")
	f.expect(0, "No passage fits", "ask", "-c", "own.yaml", "Is there life on Mars?")
	f.expect(0, "b.pdf: it is damaged", "check", "-c", "own.yaml", "--knowledge", "docs")
	f.expect(1, "no past", "replay", "-c", "own.yaml", "--agent", "bot")
}

func TestCheckSaysWhichBaseNoAgentUses(t *testing.T) {
	f := newFolder(t, `
knowledge:
  docs: {paths: [.]}
  spare: {paths: [.]}
agents:
  bot: {kind: faq, knowledge: [docs]}
channels:
  site: {kind: widget, agent: bot}`)
	if said := f.expect(0, "Give an agent `knowledge: [spare]`", "check"); strings.Count(said, "No agent answers") != 1 {
		t.Errorf("it said %s", said)
	}
}

func TestTheDemoAnswersFromTheManualWithALinkThatOpens(t *testing.T) {
	f := newFolder(t, "")
	d := f.demo()
	asked := d.Post("/hooks/demo/"+f.read(demoHookSecret), `{"conversation": "a", "text": "How do I make a backup?"}`)
	entries := d.Await(apptest.Conversation(asked)+"/entries", "items.1.sources.#", "1")
	_, link, _ := strings.Cut(entries.Text("items.1.sources.0.url"), "/knowledge/")
	if page := d.As("").Get("/knowledge/" + link).Expect(200).Raw; !strings.Contains(page, "gateway backup") {
		t.Errorf("%s leads to %.200s", link, page)
	}
}

func TestReplayTriesPastTurnsWithTheirHistoryAndChangesNothing(t *testing.T) {
	seen := make(chan gjson.Result, 10)
	old := apptest.NewPeer(t, apptest.Echo)
	next := apptest.NewPeer(t, func(c *apptest.Call) {
		seen <- c.Result
		if c.Text("messages.0.text") == "<b>Two</b>" {
			c.Respond(200, `{"handoff": {"reason": "too hard"}}`)
		} else {
			c.Reply("New words")
		}
	})
	f := newFolder(t, fmt.Sprintf(`
listen: 127.0.0.1:0
operators:
  lead: {roles: [owner], token: %s}
agents:
  old: {kind: webhook, url: %q, secret: &key %q}
  next: {kind: webhook, url: %q, secret: *key}
channels:
  app: {kind: webhook, agent: old, secrets: [*key]}`, apptest.OwnerToken, old.URL, apptest.Secret, next.URL))
	g := f.serve()
	var conversation string
	for i, text := range []string{"One", "<b>Two</b>", "Three"} {
		conversation = apptest.Conversation(g.Say("app", fmt.Sprint(i), "k", text))
		g.Await(conversation+"/turns", fmt.Sprintf("items.%d.state", i), "done")
	}
	g.Post(conversation+"/messages", `{"draft": true, "text": "Never approved"}`).Expect(201)
	before := f.expect(0, "", "export")

	f.expect(0, "Turns: 3. Changed handoffs: 1. Failures: 0. Changed words: 2.",
		"replay", "--agent", "next", "--out", "r.jsonl")
	for range 3 {
		turn := <-seen
		want := map[string]int64{"One": 0, "<b>Two</b>": 2, "Three": 4}[turn.Get("messages.0.text").Str]
		if !turn.Get("rehearsal").Bool() || turn.Get("history.#").Int() != want || strings.Contains(turn.Raw, "conv_") {
			t.Errorf("the agent got %s", turn)
		}
	}
	if strings.Contains(f.read("r.jsonl"), "Never approved") {
		t.Error("a draft counts as what a person said")
	}
	first := gjson.Parse(f.read("r.jsonl"))
	if !first.Get("handoff_changed").Bool() || !strings.Contains(first.Get("old.text").Str, "Two") {
		t.Errorf("the first line is %s", first)
	}
	f.expect(0, "Turns: 2.", "replay", "--agent", "next", "--channel", "app", "--last", "2", "--out", "r.html")
	if page := f.read("r.html"); strings.Contains(page, "<b>Two") || !strings.Contains(page, "Now fetches a person") {
		t.Errorf("the page is %s", page)
	}
	if after := f.expect(0, "", "export"); after != before {
		t.Errorf("the record changed from\n%s\nto\n%s", before, after)
	}
}

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
)

func knowingConfig(t *testing.T, agent string) string {
	folder := t.TempDir()
	page := "# Refunds\n## How long\nA refund takes five days. <script>x()</script>\n## Abroad\nThe bank keeps a fee."
	need.NoError(t, os.WriteFile(filepath.Join(folder, "refunds.md"), []byte(page), 0o600))
	return fmt.Sprintf(`
operators:
  lead: {name: Lead, roles: [owner], token: "${OWNER_TOKEN}"}
  second: {token: "${COLLEAGUE_TOKEN}", channels: []}
knowledge:
  docs: {paths: [%[1]q], publish: true}
  private: {paths: [%[1]q]}
agents:
  bot: {knowledge: [docs], %[2]s}
channels:
  app: {kind: webhook, agent: bot, secrets: ["${SECRET}"]}`, folder, agent)
}

func TestTheLookUpAnswersWithALinkAndLearnsWhatItMissedOnEveryNode(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		g := apptest.StartOn(t, database, knowingConfig(t, "kind: faq"))
		node, asked := g, 0
		if strings.HasPrefix(database, "postgres") {
			node = apptest.StartOn(t, database, g.Config)
		}
		ask := func(text string) (conversation string, entries apptest.Answer) {
			asked++
			conversation = apptest.Conversation(g.Say("app", fmt.Sprint(asked), fmt.Sprint(asked), text))
			return conversation, g.Await(conversation+"/entries", "items.1.author.role", "agent")
		}
		conversation, entries := ask("How long do refunds take?")
		entries.Has("items.1.text", "A refund takes five days.", "items.1.sources.0.title", "Refunds › How long")
		g.Get(conversation+"/turns").Has("items.0.passages.#.used", "[true,false]")
		_, link, _ := strings.Cut(entries.Text("items.1.sources.0.url"), "/knowledge/docs/")
		path, anchor, _ := strings.Cut(link, "#")
		g.Await("/v1/knowledge", "items.#.state", `["ready","ready"]`).Has("items.0.passages", "2")
		if page := g.As("").Get("/knowledge/docs/" + path).Expect(200).Raw; !strings.Contains(page, `id="`+anchor+`"`) {
			t.Errorf("%s is not in %s", anchor, page)
		}
		g.As("").Get("/knowledge/private/" + path).Expect(404)

		ask("Do you sell gift cards?")
		first, _ := ask("Do you ship to Mars?")
		second, _ := ask("Hi, can you ship it to Mars please")
		g.Post(first+"/messages", `{"text": "Not before 2040."}`).Expect(201)
		gaps := node.Get("/v1/gaps").Has("items.#.count", "[2,1]", "items.0.answer", "Not before 2040.")
		g.Get("/v1/gaps?limit=1&cursor="+g.Get("/v1/gaps?limit=1").Text("next_cursor")).Has("items.#.count", "[1]")
		g.As(apptest.ColleagueToken).Get("/v1/gaps").Has("items", "[]")
		g.As(apptest.ColleagueToken).Post("/v1/gaps/"+gaps.Text("items.0.id")+"/dismiss", "").Expect(404)

		const answers, search = "/v1/knowledge/docs/answers", "/v1/knowledge/docs/search?q=shipping+to+Mars"
		node.Get(search).Has("items", "[]")
		const lesson = `{"question": "Do you ship to Mars?", "answer": "Not before 2040."}`
		taught := answers + "/" + g.Post(answers, lesson).Expect(201).Text("id")
		g.Post(answers, lesson).Expect(201)
		g.Post(answers, `{"question": "Why?"}`).Expect(400, "malformed")
		node.Get(search).Has("items.#.text", `["Not before 2040."]`)
		node.Get("/v1/knowledge/docs/search?q=Do+you+ship+to+Spain").Has("items", "[]")
		g.Do(http.MethodPatch, taught, `{"answer": "From 2039."}`).Expect(200)
		_, entries = ask("Can you ship to Mars?")
		entries.Has("items.1.text", "From 2039.", "items.1.sources", "")
		node.Get(answers).Has("items.#.author", `["lead"]`)
		g.Do(http.MethodDelete, taught, "").Expect(204)
		node.Get(search).Has("items", "[]")

		g.Do(http.MethodDelete, first, "").Expect(204)
		g.Get("/v1/gaps").Has("items.#.count", "[1,1]", "items.#.answer", "[]")
		g.Do(http.MethodDelete, second+"/entries/1", "").Expect(204)
		left := g.Get("/v1/gaps").Has("items.#.question", `["Do you sell gift cards?"]`)
		g.Post("/v1/gaps/"+left.Text("items.0.id")+"/dismiss", "").Expect(204)
		g.Get("/v1/gaps").Has("items", "[]")
	})
}

func TestAnAgentOfOnesOwnGetsPassagesSearchesItsBasesAndReportsGaps(t *testing.T) {
	t.Parallel()
	r := &rig{Gateway: apptest.StartOn(t, dbtest.Chosen(t), knowingConfig(t, `kind: pull, token: "${WORKER_TOKEN}"`))}
	conversation := r.open("k", "How long does a refund take?")
	turn := r.nextTurn()
	turn.Has("passages.0.heading", "How long")
	agent := r.As(turn.Text("token"))
	agent.Get("/v1/knowledge/docs/search?q=bank+fee&limit=1").Has("items.#.heading", `["Abroad"]`)
	agent.Get("/v1/knowledge/docs/search").Expect(400, "malformed")
	agent.Get("/v1/knowledge/private/search?q=fee").Expect(404)
	agent.Get("/v1/knowledge").Expect(401)
	turn.do("reply", `{"messages": [{"text": "Five days", "sources": [{"url": "`+turn.Text("passages.0.url")+`"}]}]}`)
	agent.Get("/v1/knowledge/docs/search?q=fee").Expect(409, "lease_lost")
	r.Get(conversation+"/turns").Has("items.0.passages.#.used", "[true,false]")

	r.post("k", "Which colours does the teapot come in?")
	turn = r.nextTurn()
	turn.Has("passages", "[]")
	turn.do("reply", `{"gap": true, "handoff": {}}`).Expect(200)
	r.Get("/v1/gaps").Has("items.#.count", "[1]")
	metrics := r.Get("/metrics").Raw
	for _, line := range []string{`gateway_gaps_total{channel="app"} 1`, `gateway_knowledge_passages{base="docs"} 2`} {
		if !strings.Contains(metrics, line) {
			t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestABaseThatCannotBeReadIsToldOfAndItsQuestionsGoToAPerson(t *testing.T) {
	t.Parallel()
	g := apptest.Start(t, `
knowledge:
  docs: {paths: [nowhere]}
agents:
  bot: {kind: faq, knowledge: [docs]}
channels:
  app: {kind: webhook, agent: bot, secrets: ["${SECRET}"]}`)
	g.Await("/v1/inbox", "items.#.kind", `["knowledge_failed"]`)
	g.Get("/v1/knowledge").Has("items.0.state", "failed", "items.0.skipped.0.path", "nowhere")
	g.Await(apptest.Conversation(g.Say("app", "1", "k", "Refunds?")), "handoff.state", "requested")
}

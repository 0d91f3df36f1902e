package e2e

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
)

func attachmentOf(name, data string) string {
	return fmt.Sprintf(`{"name": %q, "data": %q}`, name, base64.StdEncoding.EncodeToString([]byte(data)))
}

func TestAReplyThatIsOutOfBoundsIsRefusedWhole(t *testing.T) {
	t.Parallel()
	r := newRig(t, dbtest.Chosen(t), setup{pull: true})
	conversation := r.open("k", "Hello")
	turn := r.nextTurn()
	repeated := func(item string, n int) string { return strings.Repeat(item+",", n-1) + item }
	for _, c := range []struct {
		fields string
		status int
		detail string
	}{
		{`"attachments": [` + attachmentOf("a", strings.Repeat("a", 10<<20+1)) + `]`, 413, "10485760 bytes in all"},
		{`"attachments": [` + repeated(attachmentOf("a", "a"), 6) + `]`, 413, "5 files"},
		{`"attachments": [{"name": "a", "data": "data:text/plain;base64,YQ=="}]`, 400, "not base64"},
		{`"attachments": [{"name": "a", "url": "http://127.0.0.1:1/a"}]`, 400, "fetches no url"},
		{`"choices": [` + repeated(`{"label": "a"}`, 11) + `]`, 400, "11 choices"},
		{`"choices": [` + repeated(`{"label": "a"}`, 2) + `]`, 400, "id of an earlier one"},
		{`"choices": [{"label": "a", "url": "javascript:alert(1)"}]`, 400, "https://"},
		{`"choices": "a"`, 400, "choices"},
		{`"note": true, "choices": [{"label": "a"}]`, 400, "a note cannot"},
		{`"sources": [{"url": "file:///etc/passwd"}]`, 400, "https://"},
	} {
		message := `{"text": "Here", ` + c.fields + `}`
		for _, answer := range []apptest.Answer{
			turn.do("reply", `{"messages": [{"text": "First"}, `+message+`]}`), r.Post(conversation+"/messages", message),
		} {
			if detail := answer.Expect(c.status).Text("detail"); !strings.Contains(detail, c.detail) {
				t.Errorf("%.80s was answered %q", c.fields, detail)
			}
		}
	}
	r.Get(conversation+"/entries").Has("items.#", "1")
}

func TestAnOperatorSendsFilesAsJSONOrAsAFormAndARepeatCountsOnce(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		conversation := r.open("k", "Hello")
		large := strings.Repeat("%PDF-", 300_000)
		message := `{"id": "m", "attachments": [` + attachmentOf(`C:\\bills\\7.pdf`, large) + `]}`
		entry := r.Post(conversation+"/messages", message).Expect(201).
			Has("attachments.0.name", "7.pdf", "attachments.0.content_type", "application/pdf")
		if r.Get(strings.TrimPrefix(entry.Text("attachments.0.url"), r.URL)).Raw != large {
			t.Error("the file came back changed")
		}
		r.Post(conversation+"/messages", message).Expect(200).Has("seq", entry.Text("seq"))
		r.Post(conversation+"/messages", strings.Replace(message, "7.pdf", "8.pdf", 1)).Expect(409, "event_conflict")
		r.Get(conversation).Has("preview.file", "7.pdf")

		header, form := uploadForm(r.Client, "f", "Two\r\nlines", "a.txt", []byte("a"))
		r.Send(http.MethodPost, conversation+"/messages", header, form[:len(form)-8]).Expect(400, "malformed")
		r.Send(http.MethodPost, conversation+"/messages", header, form).Expect(201).
			Has("text", "Two\nlines", "attachments.0.size", "1")
		r.Post("/v1/markdown", `{"text": "**a** <b>"}`).Has("html", "<p><strong>a</strong> &lt;b&gt;</p>\n")
	})
}

func TestASummaryLeadsTheAlertAndTheTakeoverUntilTheHandback(t *testing.T) {
	withRig(t, setup{pull: true}, func(_ *testing.T, r *rig) {
		conversation := r.open("k", "Hello")
		turn, request := r.nextTurn(), `{"handoff": {"reason": "a refund", "summary": "Order 7 came broken."}}`
		turn.do("reply", request).Expect(200)
		turn.do("reply", request).Expect(200)
		r.Get("/v1/inbox").Has("items.0.body", "a refund\n\nOrder 7 came broken.")
		r.Post(conversation+"/takeover", "").Has("summary.text", "Order 7 came broken.")
		r.Get(conversation+"/entries").Has(`items.#(summary==true)#.kind`, `["note"]`)
		r.Post(conversation+"/handback", "").Has("summary", "")

		r.post("k", "More")
		turn = r.nextTurn()
		r.Post(conversation+"/takeover", "").Expect(200)
		turn.do("reply", strings.Replace(request, "7", "8", 1)).Expect(200)
		r.Get(conversation).Has("summary.text", "Order 8 came broken.")

		r.As(apptest.ColleagueToken).Do(http.MethodDelete, conversation+"/entries/2", "").Expect(403, "forbidden")
		r.Do(http.MethodDelete, conversation+"/entries/99", "").Expect(404, "not_found")
		r.Do(http.MethodDelete, conversation+"/entries/2", "").Expect(204)
		r.Get("/v1/inbox").Has("items.0.body", "")
		r.Get(conversation+"/entries").Has("items.1.erased", "true", "items.1.text", "", "items.@reverse.0.action", "erase")
	})
}

// previewsOf returns the text of each preview in a visitor's stream, and "item: " with that of each reply.
func previewsOf(visitor *apptest.Client, query string) <-chan string {
	req := need.Value(http.NewRequestWithContext(visitor.T.Context(), http.MethodGet,
		visitor.URL+"/widget/site/stream"+query, nil))
	req.Header.Set("Authorization", "Bearer "+visitor.Token)
	resp, seen := need.Value(visitor.HTTP.Do(req)), make(chan string, 100) //nolint:bodyclose // closed below
	go func() {
		defer resp.Body.Close()
		lines, before := bufio.NewScanner(resp.Body), ""
		for ; lines.Scan(); before = lines.Text() {
			data := gjson.Parse(strings.TrimPrefix(lines.Text(), "data: "))
			role := data.Get("author.role").Str
			if before == "event: preview" {
				seen <- data.Get("text").Str
			} else if strings.HasPrefix(before, "id: ") && !slices.Contains([]string{"party", "system"}, role) {
				seen <- "item: " + data.Get("text").Str
			}
		}
	}()
	return seen
}

func expectSeen(t *testing.T, seen <-chan string, want ...string) {
	t.Helper()
	for _, text := range want {
		if got := apptest.Next(t, seen); got != text {
			t.Fatalf("the visitor saw %q, want %q", got, text)
		}
	}
}

const previewingConfig = `
agents:
  bot: {kind: pull, token: "${WORKER_TOKEN}", retry_base: 1ms}
channels:
  site: {%s kind: widget, agent: bot, debounce: 0s}`

func TestAPreviewPassesTheFenceOnAnyNodeAndLeavesNoEntry(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		r := &rig{Gateway: apptest.StartOn(t, database, fmt.Sprintf(previewingConfig, ""))}
		node := &widgetRig{Gateway: r.Gateway}
		if strings.HasPrefix(database, "postgres") {
			node.Gateway = apptest.StartOn(t, database, r.Config)
		}
		visitor := node.visitor("")
		seen, unasked := previewsOf(visitor, "?previews=true"), previewsOf(visitor, "")
		conversation := apptest.Conversation(visitorSays(visitor, "1", "Hello"))
		turn := r.nextTurn()
		show := func(text string) apptest.Answer {
			return turn.do("preview", apptest.JSON(map[string]string{"text": text}))
		}

		show("<think>Hm.</think>It ships [[hand").Expect(200)
		expectSeen(t, seen, "It ships")
		tag := node.Get(conversation+"/preview").Has("html", "<p>It ships</p>\n", "running", "true").Text("tag")
		show("It ships today").Expect(200)
		node.Get(conversation+"/preview?tag="+tag).Has("text", "It ships today")
		expectSeen(t, seen, "It ships today")
		turn.do("fail", "").Expect(200)
		expectSeen(t, seen, "")
		show("Late").Expect(409, "lease_lost")

		turn = r.nextTurn()
		show("One").Expect(200)
		expectSeen(t, seen, "One")
		turn.do("reply", `{"messages": [{"text": "One."}], "done": false}`).Expect(200)
		expectSeen(t, seen, "item: One.", "")
		show("Two").Expect(200)
		expectSeen(t, seen, "Two")
		r.Post(conversation+"/takeover", "").Expect(200)
		show("Two more").Expect(409, "turn_cancelled")
		r.Post(conversation+"/messages", `{"text": "Mine"}`).Expect(201)
		if next := apptest.Next(t, seen); next != "" { // the two may come as one update
			expectSeen(t, seen, "")
		}
		expectSeen(t, unasked, "item: One.", "item: Mine")
		r.Get(conversation+"/entries").Has(`items.#(kind=="message")#.text`, `["Hello","One.","Mine"]`)
	})
}

func TestOnlyOperatorsSeeThePreviewOfADraftOrWherePreviewsAreOff(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{"mode: approve,", "previews: false,"} {
		r := &rig{Gateway: apptest.Start(t, fmt.Sprintf(previewingConfig, keys))}
		visitor := (&widgetRig{Gateway: r.Gateway}).visitor("")
		conversation := apptest.Conversation(visitorSays(visitor, "1", "Hello"))
		r.nextTurn().do("preview", `{"text": "Perhaps"}`).Expect(200)
		r.Await(conversation+"/preview", "text", "Perhaps")
		seen := previewsOf(visitor, "?previews=true")
		r.Post(conversation+"/messages", `{"text": "Mine"}`).Expect(201)
		expectSeen(t, seen, "item: Mine")
	}
}

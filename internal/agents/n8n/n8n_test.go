package n8n_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/n8n"
	. "chatgateway/internal/testkit/agentstest"
	"chatgateway/internal/testkit/need"
)

func connectAs(t *testing.T, url string, password channels.Secret) agents.Caller {
	t.Helper()
	caller, err := n8n.New(n8n.Settings{URL: channels.Secret(url), Username: N8NUser, Password: password}, Env(t))
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func connect(t *testing.T, server string) agents.Caller { return connectAs(t, server+N8NPath, Key) }

func chunk(kind, node, content string) string {
	return `{"type": "` + kind + `", "content": ` + Quote(
		content,
	) + `, "metadata": {"nodeId": "` + node + `", "runIndex": 0}}` + "\n"
}

func TestAnswers(t *testing.T) {
	begin, end := chunk("begin", "a", ""), chunk("end", "a", "")
	hi, failure := chunk("item", "a", "Hi"), func(node string) string { return chunk("error", node, Question) }
	for name, c := range map[string]struct {
		body string
		want Outcome
	}{
		"output":            {`{"output": "Hi"}`, Says("Hi")},
		"text":              {"\ufeff" + `{"output": "", "text": "Hi"}`, Says("Hi")},
		"array":             {`[{"output": "One"}, {"text": "Two"}]`, Says("One\n\nTwo")},
		"empty array":       {`[]`, Outcome{Fails: `"output" or "text"`}},
		"structured output": {`{"output": {"a": 1}}`, Outcome{Fails: `"output" or "text"`}},
		"empty":             {`{"output": " "}`, Outcome{Fails: "empty answer"}},
		"marker":            {`{"output": "[[handoff]]"}`, Outcome{Handoff: true}},
		"did not wait":      {`{"message": "Workflow was started"}`, Outcome{Fails: "response mode", Permanent: true}},
		"stream": {
			begin + chunk("item", "a", "H") + `{"type": "keepalive"}` + "\n" + chunk("item", "a", "i") + end, Says("Hi"),
		},
		"two nodes": {
			begin + chunk("begin", "b", "") + chunk("item", "a", "O") + chunk("item", "b", "Two") + chunk("item", "a", "ne") +
				end + chunk("end", "b", ""), Says("One\n\nTwo"),
		},
		"a streamed item":  {begin + chunk("item", "a", `{"output": "Hi"}`) + end, Says("Hi")},
		"stream broke off": {begin + chunk("item", "a", "Your parcel"), Outcome{Fails: "broke off"}},
		"stream failed": {
			begin + chunk("item", "a", "Your") + chunk("error", "a", Question) + end, Outcome{Fails: "workflow failed"},
		},
		"a tool failed":        {begin + end + failure("tool") + begin + hi + end, Says("Hi")},
		"a tool failed midway": {begin + hi + failure("tool") + end, Says("Hi")},
		"another node answers": {
			begin + chunk("item", "a", "Your") + failure("a") + strings.ReplaceAll(begin+hi+end, `"a"`, `"b"`), Says("Hi"),
		},
		"a tool, then its agent": {
			begin + chunk("item", "a", "Let me look.") + end + failure("tool") + begin + failure("a"),
			Outcome{Fails: "workflow failed"},
		},
		"only an error": {failure("a"), Outcome{Fails: "workflow failed"}},
		"stream too long": {
			begin + strings.Repeat(chunk("item", "a", strings.Repeat("a", 600_000)), 2) + end,
			Outcome{Fails: "over 1048576 bytes"},
		},
	} {
		t.Run(name, func(t *testing.T) { Expect(t, connect(t, N8N(t, Respond(200, c.body)).URL), Turn(Question), c.want) })
	}
}

func TestBadAnswers(t *testing.T) { BadAnswers(t, connect) }

func TestRequest(t *testing.T) {
	server, turn := N8N(t, Respond(200, `{"output": "Hi"}`)), Turn(Question)
	turn.Messages[0].Attachments = []agents.Attachment{{Name: "a.png", URL: "https://files.example/a"}}
	Expect(t, connect(t, server.URL), turn, Says("Hi"))
	for path, want := range map[string]string{
		"sessionId": "conv_1", "chatInput": Question + "\n" + `[Attachment "a.png": https://files.example/a]`,
		"metadata.channel": "site", "metadata.title": "Late parcel", "metadata.party.name": "Ada",
		"metadata.attachments.0.url": "https://files.example/a",
	} {
		if got := server.Calls()[0].JSON.Get(path).Str; got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestAWorkflowIsToldOfARehearsal(t *testing.T) {
	server, turn := N8N(t, Respond(200, `{"output": "Hi"}`)), Turn(Question)
	Expect(t, connect(t, server.URL), turn, Says("Hi"))
	turn.Rehearsal = true
	Expect(t, connect(t, server.URL), turn, Says("Hi"))
	live, rehearsed := server.Calls()[0].JSON, server.Calls()[1].JSON
	if live.Get("metadata.rehearsal").Exists() || rehearsed.Get("metadata.rehearsal").Raw != "true" {
		t.Errorf("got %s, then %s", live, rehearsed)
	}
}

func TestAWorkflowIsToldOfTheContactAndOfWhatTheChannelCarries(t *testing.T) {
	server, turn := N8N(t, Respond(200, `{"output": "Hi"}`)), Turn(Question)
	turn.Contact = &agents.Contact{Attributes: map[string]json.RawMessage{"plan": []byte(`"gold"`)}}
	turn.Conversation.Carries = &channels.Carries{Advice: "Be brief."}
	Expect(t, connect(t, server.URL), turn, Says("Hi"))
	got := server.Calls()[0].JSON.Get("metadata.[contact_attributes.plan,channel_advice]").Raw
	if got != `["gold","Be brief."]` {
		t.Errorf("got %s", got)
	}
}

func TestRefusals(t *testing.T) {
	url := N8N(t, Respond(500, `{"message": "Error in workflow"}`)).URL
	Expect(t, connectAs(t, url+N8NPath, "wrong"), Turn(Question), Outcome{Fails: "Basic Auth", Permanent: true})
	Expect(t, connectAs(t, url+"/webhook/"+Key, Key), Turn(Question), Outcome{Fails: "publish the workflow"})
	Expect(t, connect(t, url), Turn(Question), Outcome{Fails: "executions"})
}

func TestHalfOfBasicAuthIsRefused(t *testing.T) {
	if _, err := n8n.New(
		n8n.Settings{URL: "http://n8n.example/chat", Username: "a"},
		Env(t),
	); err == nil ||
		!strings.HasPrefix(err.Error(), "password:") {
		t.Errorf("got %v", err)
	}
}

func TestInnerWorkings(t *testing.T) {
	InnerWorkings(t, func(t *testing.T, text string) agents.Caller {
		return connect(t, N8N(t, Respond(200, `{"output": `+Quote(text)+`}`)).URL)
	})
}

func TestFilesGoInAFormOnlyIfAskedAndAStreamIsPreviewed(t *testing.T) {
	server := N8N(t, Respond(200, chunk("item", "a", "H")+chunk("item", "a", "i")+chunk("end", "a", "")))
	Expect(t, connect(t, server.URL), WithFiles(), Says("Hi"))
	caller := need.Value(n8n.New(n8n.Settings{
		URL: channels.Secret(server.URL + N8NPath), Username: N8NUser, Password: Key, Files: true,
	}, Env(t)))
	Expect(t, caller, WithFiles(), Says("Hi"))
	plain, form := server.Calls()[0], server.Calls()[1]
	want := []string{"files screen.png image/png " + PNG, "files order.txt text/plain Order 7"}
	if plain.Files != nil || !slices.Equal(form.Files, want) || form.JSON.Get("metadata.@fromstr.channel").Str != "site" {
		t.Errorf("got %q, then %q with %s", plain.Files, form.Files, form.JSON)
	}
	turn, shown := Previewed()
	Expect(t, caller, turn, Says("Hi"))
	if !slices.Equal(*shown, []string{"H", "Hi"}) {
		t.Errorf("it showed %q", *shown)
	}
}

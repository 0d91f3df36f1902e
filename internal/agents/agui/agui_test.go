package agui_test

import (
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/agui"
	. "chatgateway/internal/testkit/agentstest"
)

const finished = `{"type": "RUN_FINISHED"}`

func connect(t *testing.T, url string) agents.Caller {
	caller, err := agui.New(agui.Settings{URL: channels.Secret(url), APIKey: Key, Files: true}, Env(t))
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func chunk(id, text string) string {
	return `{"type": "TEXT_MESSAGE_CHUNK", "messageId": "` + id + `", "delta": ` + Quote(text) + `}`
}

func TestBadAnswers(t *testing.T) { BadAnswers(t, connect) }

func TestInnerWorkings(t *testing.T) {
	InnerWorkings(t, func(t *testing.T, text string) agents.Caller {
		return connect(t, Serve(t, Events(chunk("m", text), finished)).URL)
	})
}

func TestHowRunsEnd(t *testing.T) {
	const (
		snapshot  = `{"type": "MESSAGES_SNAPSHOT", "messages": [{"role": "user"}, {"role": "assistant", "content": "Hi"}]}`
		echo      = `{"type": "TEXT_MESSAGE_START", "messageId": "u", "role": "user"}`
		failure   = `{"type": "RUN_ERROR", "message": "cannot do ` + Question + `", "code": "model_busy"}`
		cancelled = `{"type": "RUN_FINISHED", "outcome": {"type": "cancelled"}}`
	)
	for name, c := range map[string]struct {
		events []string
		want   Outcome
	}{
		"two messages":   {[]string{chunk("a", "One."), chunk("b", "Two."), finished}, Says("One.\n\nTwo.")},
		"a snapshot":     {[]string{snapshot, finished}, Says("Hi")},
		"another's text": {[]string{echo, chunk("u", "Echo"), chunk("a", "Hi"), finished}, Says("Hi")},
		"no end":         {[]string{chunk("a", "It is not")}, Outcome{Fails: "broke off"}},
		"nothing":        {[]string{finished}, Outcome{Fails: "empty answer"}},
		"an error":       {[]string{chunk("a", "It is not"), failure}, Outcome{Fails: "model_busy"}},
		"cancelled":      {[]string{chunk("a", "It is not"), cancelled}, Outcome{Fails: "cancelled its run"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := Serve(t, Events(c.events...))
			Expect(t, connect(t, server.URL+"/agent/"), Turn(Question), c.want)
			if path := server.Calls()[0].URL.Path; path != "/agent/" {
				t.Errorf("posted to %s", path)
			}
		})
	}
}

func TestAnInterruptTooLargeToKeepGetsAPerson(t *testing.T) {
	call := `{"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "delta": "` + strings.Repeat("1", 20_000) + `"}`
	const interrupt = `{"type": "RUN_FINISHED", "outcome": {"interrupts": [{"id": "i", "message": "May I?"}]}}`
	Expect(t, connect(t, Serve(t, Events(call, interrupt)).URL), Turn(Question), Outcome{Handoff: true})
}

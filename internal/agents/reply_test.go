package agents_test

import (
	"strings"
	"testing"

	"chatgateway/internal/agents"
)

func TestParseReply(t *testing.T) {
	reply, err := agents.ParseReply(
		[]byte(
			"\ufeff" + `{"messages": [{"id": 9007199254740993, "text": "Hi"}], ` +
				`"handoff": {"reason": "r"}, "done": false, "extra": 1}`,
		),
	)
	if err != nil || reply.Messages[0].ID != "9007199254740993" || reply.Messages[0].Text != "Hi" ||
		reply.Handoff.Reason != "r" ||
		reply.Finishes() {
		t.Errorf("got %+v, %v", reply, err)
	}
	for _, silence := range []string{"", "{}", `{"messages": []}`, `{"state": "s"}`} {
		if reply, err := agents.ParseReply([]byte(silence)); err != nil || len(reply.Messages) > 0 || !reply.Finishes() {
			t.Errorf("%q gave %+v, %v", silence, reply, err)
		}
	}
}

func TestParseReplyRefuses(t *testing.T) {
	for problem, body := range map[string]string{
		"not valid JSON":          `{"messages"`,
		"must be a JSON object":   `["Hi"]`,
		`unknown field "text"`:    `{"text": "Hi"}`,
		"has the wrong type":      `{"messages": "Hi"}`,
		"message 1 has no text":   `{"messages": [{"content": "Hi"}]}`,
		"id of an earlier one":    `{"messages": [{"id": 1, "text": "a"}, {"id": "1", "text": "b"}]}`,
		"note has the wrong type": `{"messages": [{"text": "a", "note": "yes"}]}`,
		"message 2 has the id":    `{"messages": [{"id": 1, "text": "a", "note": true}, {"id": 1, "text": "a"}]}`,
		"is over 200 bytes":       `{"messages": [{"id": "` + strings.Repeat("a", 201) + `", "text": "a"}]}`,
		"may have 100 messages":   `{"messages": [` + strings.Repeat(`{"text": "a"},`, 100) + `{"text": "a"}]}`,
		"state may have 16384 by": `{"state": "` + strings.Repeat("a", 16385) + `"}`,
	} {
		if _, err := agents.ParseReply([]byte(body)); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want %q", err, problem)
		}
	}
}

func TestParseReplyNamesUnknownFields(t *testing.T) {
	reply, err := agents.ParseReply([]byte(`{"hand_off": {"reason": "r"}, "handoff": {"why": "r"}, "Done": true,
		"messages": [{"text": "a", "private": true, "note": true}, {"text": "b", "private": true}]}`))
	if got := strings.Join(reply.UnknownFields, " "); err != nil || got != "hand_off handoff.why messages[].private" {
		t.Errorf("named %q, %v", got, err)
	}
}

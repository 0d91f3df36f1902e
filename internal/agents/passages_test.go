package agents_test

import (
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	. "chatgateway/internal/testkit/agentstest"
)

func TestATurnsQuestionHasContextOnlyIfItFollowsUp(t *testing.T) {
	const before = "Where are the logs kept?"
	for _, c := range []struct{ agent, text, question, context string }{
		{"In the journal.", "and on Windows?", "and on Windows?", before},
		{"In the journal.", "Can I move them to another disk?", "Can I move them to another disk?", before},
		{"In the journal.", "Windows?", "Windows?", before},
		{"Which system do you run?", "I run Debian on a small server", "I run Debian on a small server", before},
		{"In the journal.", "How do I change my password?", "How do I change my password?", ""},
		{"In the journal.", "Why?", before, ""},
		{"In the journal.", "Thanks a lot!", "", ""},
		{"In the journal.", "I want to talk to a person", "", ""},
	} {
		turn := Turn(c.text)
		turn.History = []agents.Message{Said(channels.RoleParty, before), Said(channels.RoleAgent, c.agent)}
		if got := turn.Question(); got.Text != c.question || got.Context != c.context {
			t.Errorf("%q asks %+v", c.text, got)
		}
	}
}

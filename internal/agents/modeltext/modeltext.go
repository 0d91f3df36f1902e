// Package modeltext separates a model's answer from what a server without the
// right parser leaves around it: reasoning, written-out tool calls and control tokens.
//
// What stands in code is part of the answer. Every step is linear in the text.
package modeltext

import (
	"regexp"
	"strings"
)

// The tools that the gateway acts on.
const (
	RequestPerson = "request_person"
	StaySilent    = "stay_silent"
)

// Call is a tool call, whether it was written out or came in a field of its own.
type Call struct {
	// Tool is empty for a written call of an unknown tool, or one cut off before its name.
	Tool string
	// Reason and Summary are for the team, and Message for the party.
	Reason, Summary, Message string
}

// Reading is what a text came to.
type Reading struct {
	Answer string
	Calls  []Call
	// Unfinished says that the text ends inside reasoning. There is no Answer then.
	Unfinished bool
}

// Read takes a model's whole text apart.
func Read(text string) Reading {
	text, unfinished := withoutReasoning(strings.TrimSpace(text))
	if unfinished {
		return Reading{Calls: finalCalls(respelt(text)), Unfinished: true}
	}
	answer, calls := withoutCallsInAnySpelling(firstTurn(text))
	answer, announced := withoutAnnouncements(withoutControlTokens(answer))
	if calls == nil {
		calls = announced
	}
	return Reading{Answer: answer, Calls: calls}
}

// anyOf compiles alternatives, of which an earlier one wins.
func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(either(patterns...)) }

func either(patterns ...string) string { return "(?:" + strings.Join(patterns, "|") + ")" }

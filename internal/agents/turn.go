// Package agents is the turn as agents see it, and the protocols that carry it.
package agents

import (
	"context"
	"encoding/json"
	"time"

	"chatgateway/channels"
)

// Turn is one piece of work for an agent.
type Turn struct {
	ID string `json:"id"`
	// Token is this attempt's bearer token for the turn's routes.
	Token string `json:"token"`
	// Attempt counts from 1. A released attempt does not count.
	Attempt int `json:"attempt"`
	// Epoch rises with every start, so the higher of two holders is the later.
	Epoch        int64        `json:"epoch"`
	ExpiresAt    time.Time    `json:"expires_at"`
	Conversation Conversation `json:"conversation"`
	// Contact is set only if the platform vouches for the party, and all of Messages are theirs.
	Contact *Contact `json:"contact,omitempty"`
	// Messages are the party's messages to answer, oldest first. There is at least one.
	Messages []Message `json:"messages"`
	// History is what the party saw before, oldest first, with the handoffs between.
	History []Message `json:"history"`
	// State is what the agent's last reply in this conversation asked to keep.
	State string `json:"state,omitempty"`
	// Passages are what the agent's knowledge has on the messages, best first. It is nil for an agent without any.
	Passages []Passage `json:"passages,omitzero"`
	// Rehearsal marks a past turn that is tried again. Its reply goes to nobody, and nothing should be done for it.
	Rehearsal bool `json:"rehearsal,omitempty"`
	// Gateway is for the kinds in this binary. A trial turn has its zero value.
	Gateway Gateway `json:"-"`
}

// Gateway is what a [Caller] may ask of the gateway during its call.
type Gateway struct {
	// Show is behind [Turn.Show].
	Show func(text string)
	// ReadFile returns the bytes of an attachment that has an ID. They must not be changed, or used after release.
	ReadFile func(ctx context.Context, file Attachment) (data []byte, release func(), err error)
	// UseTool is behind [Turn.UseTool].
	UseTool func(context.Context, ToolCall) (ToolResult, error)
}

// Conversation describes where a turn takes place.
type Conversation struct {
	ID       string          `json:"id"`
	Channel  string          `json:"channel"`
	Kind     string          `json:"kind"`
	Key      string          `json:"key"`
	Title    string          `json:"title"`
	URL      string          `json:"url"`
	Metadata json.RawMessage `json:"metadata"`
	Party    channels.Party  `json:"party"`
	Handoff  Handoff         `json:"handoff"`
	// Carries is set on a channel that carries little, or where each message is paid for.
	Carries *channels.Carries `json:"carries,omitempty"`
}

// Contact is what the team knows of a party.
type Contact struct {
	ID         string                     `json:"id"`
	Name       string                     `json:"name"`
	Attributes map[string]json.RawMessage `json:"attributes"`
}

// Handoff says who answers.
type Handoff struct {
	State   string `json:"state"`
	Version int64  `json:"version"`
}

// Message is an entry as an agent sees it.
type Message struct {
	// Seq is 0 for the opening post of a thread that the gateway joined midway.
	Seq int64 `json:"seq"`
	// Kind is "message", or in History also "notice" or "handoff".
	Kind        string          `json:"kind"`
	Author      channels.Author `json:"author"`
	Text        string          `json:"text"`
	At          time.Time       `json:"at"`
	Attachments []Attachment    `json:"attachments"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	// Choices and Sources are a reply's, and Choice is what a party's message chose.
	Choices []channels.Choice `json:"choices,omitempty"`
	Sources []channels.Source `json:"sources,omitempty"`
	Choice  *channels.Press   `json:"choice,omitempty"`
	// Edited says that Text is not the message's first.
	Edited bool `json:"edited,omitempty"`
	// Context is what the message quotes, forwards or embeds.
	Context []channels.Excerpt `json:"context,omitempty"`
	// Unreadable names what the party sent that the gateway could not read.
	Unreadable string `json:"unreadable,omitempty"`
	// Handoff is the state after an entry of kind "handoff".
	Handoff *Handoff `json:"handoff,omitempty"`
}

// Attachment is a file that came with a message. It has a URL or an Error.
type Attachment struct {
	ID          string `json:"id,omitempty"`
	Name        string `json:"name"`
	ContentType string `json:"content_type,omitempty"`
	Size        int64  `json:"size,omitempty"`
	URL         string `json:"url,omitempty"`
	Error       string `json:"error,omitempty"`
}

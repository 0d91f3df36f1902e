package assistant

import (
	"cmp"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
)

// Bounds that keep an answer within a model's context.
const (
	maxTextChars    = 4000
	maxPreviewChars = 200
)

type conversation struct {
	ID             string    `json:"conversation_id"`
	Channel        string    `json:"channel"`
	Title          string    `json:"untrusted_title,omitempty"`
	Party          string    `json:"untrusted_party_name,omitempty"`
	Preview        string    `json:"untrusted_last_message,omitempty"`
	State          string    `json:"state" jsonschema:"who answers: agent, requested (a person is wanted) or person"`
	Holder         *string   `json:"holder,omitempty"`
	HandoffVersion int64     `json:"handoff_version"`
	Waiting        bool      `json:"waiting" jsonschema:"the party waits for a person"`
	Closed         bool      `json:"closed,omitempty"`
	Drafts         int64     `json:"drafts,omitempty"`
	Tags           []string  `json:"tags,omitempty"`
	LastSeq        int64     `json:"last_seq"`
	ActivityAt     time.Time `json:"activity_at"`
}

func conversationOf(c views.Conversation) conversation {
	shown := conversation{
		ID: c.ID, Channel: c.Channel, Title: c.Title, Party: cmp.Or(c.ContactName, c.Party.Name, c.Party.ID),
		State: string(c.Handoff.State), Holder: c.Handoff.Operator, HandoffVersion: c.Handoff.Version,
		Waiting: c.Waiting, Closed: c.Closed, Drafts: c.Drafts, Tags: c.Tags, LastSeq: c.LastSeq, ActivityAt: c.ActivityAt,
	}
	if c.Preview != nil {
		shown.Preview = payload.Clip(c.Preview.Text, maxPreviewChars)
	}
	return shown
}

type entry struct {
	Seq    int64     `json:"seq"`
	At     time.Time `json:"at"`
	Kind   string    `json:"kind"`
	Action string    `json:"action,omitempty"`
	Role   string    `json:"role"`
	// Operator and Text are only for what an operator wrote. An agent may repeat what a party told it.
	Operator  string `json:"operator,omitempty"`
	Text      string `json:"text,omitempty"`
	Party     string `json:"untrusted_party_name,omitempty"`
	PartyText string `json:"untrusted_party_text,omitempty"`
	OtherText string `json:"untrusted_text,omitempty"`
	Delivery  string `json:"delivery,omitempty" jsonschema:"how far a reply has come; the party has seen no draft"`
}

func entryOf(e views.Entry) entry {
	shown := entry{Seq: e.Seq, At: e.At, Kind: e.Kind, Action: e.Action, Role: string(e.Author.Role)}
	lines := []string{payload.Clip(e.Text, maxTextChars)}
	if lines[0] != e.Text {
		lines = append(lines, "[The rest is left out]")
	}
	for _, file := range e.Attachments {
		lines = append(lines, "[Attachment: "+file.Name+"]")
	}
	switch text, name := strings.Join(lines, "\n"), cmp.Or(e.Author.Name, e.Author.ID); e.Author.Role {
	case channels.RoleOperator:
		shown.Operator, shown.Text = name, text
	case channels.RoleParty:
		shown.Party, shown.PartyText = name, text
	default:
		shown.OtherText = text
	}
	if e.Tool != nil {
		shown.Action = "tool " + e.Tool.Name
	}
	if e.Delivery != nil {
		shown.Delivery = string(e.Delivery.State)
	}
	return shown
}

package agents

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/label"
	"chatgateway/internal/lib/payload"
)

// Bounds on what an agent says.
const (
	// MaxReplyBytes bounds a reply's text, and MaxReplyBody its JSON with the files.
	MaxReplyBytes = 1 << 20
	MaxReplyBody  = content.MaxBody
	maxSummary    = 4000
	// MaxMessages bounds the messages of one turn.
	MaxMessages  = 100
	maxMessageID = 200
	// MaxState bounds what comes back with the next turn.
	MaxState = 16 << 10
)

const replyShape = `{"messages": [{"text": "…"}]}`

// Reply is an agent's answer to a turn. The zero value finishes it in silence.
type Reply struct {
	Messages []ReplyMessage `json:"messages"`
	// Handoff, if set, requests a person.
	Handoff *HandoffRequest `json:"handoff"`
	// Done defaults to true.
	Done *bool `json:"done"`
	// State, if set, comes back with the conversation's next turn.
	State *string `json:"state"`
	// Gap says that the agent's knowledge had no answer.
	Gap bool `json:"gap"`
	// Tags are added to the conversation.
	Tags []string `json:"tags"`
	// Cited has the places of the turn's passages that a kind in this binary used.
	Cited []int `json:"-"`
	// UnknownFields names what the body held beside these, and so had no effect.
	UnknownFields []string `json:"-"`
}

// ReplyMessage is one message. Its id belongs to the turn.
type ReplyMessage struct {
	ID Label `json:"id"`
	channels.Content
	// Note keeps the text for operators. It does not count as an answer.
	Note bool `json:"note"`
}

// Says returns a message that has only text.
func Says(text string) ReplyMessage { return ReplyMessage{Content: channels.Content{Text: text}} }

// Label is an id that may be written as a JSON string or number.
type Label string

// UnmarshalJSON keeps a number's digits as they were written.
func (l *Label) UnmarshalJSON(raw []byte) error {
	var number json.Number
	if raw[0] != '"' && json.Unmarshal(raw, &number) == nil {
		*l = Label(number)
		return nil
	}
	return json.Unmarshal(raw, (*string)(l))
}

// HandoffRequest is an agent's request for a person.
type HandoffRequest struct {
	Reason string `json:"reason"`
	// Summary is a note, which whoever takes over reads first.
	Summary string `json:"summary"`
}

// Finishes reports whether the reply ends its turn.
func (r Reply) Finishes() bool { return r.Done == nil || *r.Done }

// ParseReply reads a reply's body. It is strict, because an answer under a
// wrong name would otherwise count as silence and never reach the party.
func ParseReply(body []byte) (r Reply, err error) {
	text := strings.TrimSpace(payload.UTF8(body))
	if text == "" {
		return r, nil
	}
	parsed, err := payload.JSON(text)
	if err != nil {
		return r, fmt.Errorf("%w; send %s", err, replyShape)
	}
	if !parsed.IsObject() {
		return r, errors.New("the body must be a JSON object, such as " + replyShape)
	}
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		if _, bad := errors.AsType[base64.CorruptInputError](err); bad {
			return r, errors.New(content.NotBase64)
		}
		field := "a field"
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			field = content.FieldName(wrong)
		}
		return r, fmt.Errorf("%s has the wrong type; send %s, or see Reply in /openapi.json", field, replyShape)
	}
	r.UnknownFields = unknownFields(nil, parsed, reflect.TypeFor[Reply](), "")
	if r.Messages == nil && r.UnknownFields != nil {
		return r, fmt.Errorf("the body has no messages, but an unknown field %q; send %s", r.UnknownFields[0], replyShape)
	}
	err = r.Check()
	return r, err
}

// Check reports what is out of bounds in a reply, and gives its messages the form in which they are stored.
func (r *Reply) Check() error {
	if len(r.Messages) > MaxMessages {
		return fmt.Errorf("a turn may have %d messages; join some", MaxMessages)
	}
	if r.State != nil && len(*r.State) > MaxState {
		return fmt.Errorf("state may have %d bytes; keep the rest yourself", MaxState)
	}
	for i, tag := range r.Tags {
		if _, err := label.Parse(tag); err != nil {
			return fmt.Errorf("tag %d is not valid: a tag %w", i+1, err)
		}
	}
	if r.Handoff != nil {
		r.Handoff.Summary = payload.Clip(strings.TrimSpace(r.Handoff.Summary), maxSummary)
	}
	byID, textBytes := map[Label]ReplyMessage{}, 0
	for i, m := range r.Messages {
		textBytes += len(m.Text)
		switch earlier, seen := byID[m.ID]; {
		case strings.TrimSpace(m.Text) == "" && len(m.Attachments) == 0:
			return fmt.Errorf("message %d has no text; to stay silent, send no messages", i+1)
		case textBytes > MaxReplyBytes:
			return channels.Refuse(channels.TooLarge, "a reply's text is over %d bytes; send less", MaxReplyBytes)
		case len(m.ID) > maxMessageID:
			return fmt.Errorf("the id of message %d is over %d bytes; shorten it", i+1, maxMessageID)
		case seen && m.ID != "" && !reflect.DeepEqual(earlier, m):
			return fmt.Errorf("message %d has the id of an earlier one; give each its own", i+1)
		}
		byID[m.ID] = m
		checked, err := content.Check(m.Content, m.Note)
		if refusal, refused := errors.AsType[*channels.Refusal](err); refused {
			return channels.Refuse(refusal.Code, "message %d: %s", i+1, refusal.Detail)
		}
		r.Messages[i].Content = checked
	}
	return nil
}

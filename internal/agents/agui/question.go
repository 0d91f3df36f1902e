package agui

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/content"
)

// resumption answers an interrupt.
type resumption struct {
	InterruptID string          `json:"interruptId"`
	Status      string          `json:"status"`
	Payload     json.RawMessage `json:"payload,omitempty"`
}

// question is an interrupt, as a party can answer it: with words, or with one of a few values.
type question struct {
	resumption
	Text string `json:"text,omitempty"`
	// Field is set if the answer is wanted as the one field of an object.
	Field   string            `json:"field,omitempty"`
	Choices []channels.Choice `json:"choices,omitempty"`
	Values  []json.RawMessage `json:"values,omitempty"`
	// Beyond says that it wants what a chat cannot give, such as a form.
	Beyond bool `json:"beyond,omitempty"`
}

func questionOf(interrupt gjson.Result) question {
	q := question{resumption: resumption{InterruptID: interrupt.Get("id").Str}, Text: interrupt.Get("message").Str}
	schema := interrupt.Get("responseSchema")
	if schema.Get("type").Str == "object" {
		q.Field, schema = onlyField(schema)
	}
	var labels, values []gjson.Result
	switch kind := schema.Get("type").Str; {
	case schema.Get("enum").IsArray():
		labels, values = schema.Get("enum").Array(), schema.Get("enum").Array()
		q.Beyond = len(values) > content.MaxChoices
	case kind == "boolean":
		labels, values = gjson.Parse(`["Yes", "No"]`).Array(), gjson.Parse(`[true, false]`).Array()
	default:
		q.Beyond = kind != "" && kind != "string"
	}
	q.Choices = choicesOf(agents.Digest(q.InterruptID)+"-", labels) // so that an old button answers no new question
	q.Beyond = q.Beyond || len(q.Choices) != len(values)
	for _, value := range values[:len(q.Choices)] {
		q.Values = append(q.Values, json.RawMessage(value.Raw))
	}
	return q
}

// onlyField returns the one field that an object needs, or the object itself if it needs more.
func onlyField(object gjson.Result) (string, gjson.Result) {
	names := object.Get("required").Array()
	if len(names) == 0 {
		names = object.Get("properties.@keys").Array()
	}
	if len(names) != 1 {
		return "", object
	}
	return names[0].Str, object.Get("properties").Map()[names[0].Str]
}

func (q question) isOpen() bool { return q.Status == "" }

// put ends a reply with the question. One that cannot be asked requests a person.
func (q question) put(reply agents.Reply) agents.Reply {
	if q.Beyond || q.Text == "" && len(reply.Messages) == 0 {
		const reason = name + " waits for input that a chat cannot give"
		reply.Handoff = &agents.HandoffRequest{Reason: reason, Summary: q.Text}
		return reply
	}
	var said string
	if len(reply.Messages) > 0 {
		said = reply.Messages[0].Text
	}
	if !strings.Contains(said, q.Text) {
		said = strings.TrimSpace(said + "\n\n" + q.Text)
	}
	reply.Messages = []agents.ReplyMessage{{Content: channels.Content{Text: said, Choices: q.Choices}}}
	return reply
}

// answered gives the first open question the turn's answer. If the turn is no answer, all open ones are cancelled.
func answered(questions []question, turn agents.Turn, asked string) []question {
	first := slices.IndexFunc(questions, question.isOpen)
	if first < 0 {
		return questions
	}
	if payload := questions[first].payloadIn(turn, asked); payload != nil {
		questions[first].Status, questions[first].Payload = "resolved", payload
		return questions
	}
	for i := first; i < len(questions); i++ {
		questions[i].Status = "cancelled"
	}
	return questions
}

// payloadIn returns the answer in a turn, or nil. Only who was asked can answer, only after the question, and only
// while nobody came between.
func (q question) payloadIn(turn agents.Turn, asked string) (value json.RawMessage) {
	put := lastSaid(turn.History)
	if q.Beyond || put.Kind != "message" || put.Author.Role != channels.RoleAgent {
		return nil
	}
	var words []string
	for _, m := range turn.Messages {
		if m.Author.ID != asked || m.Seq < put.Seq {
			continue
		}
		words = append(words, turn.Render(m))
		value = nil // what follows a choice may take it back
		if i := slices.IndexFunc(q.Choices, func(c channels.Choice) bool { return picks(m, c) }); i >= 0 {
			value = q.Values[i]
		}
	}
	if q.Choices == nil && words != nil {
		value, _ = json.Marshal(strings.Join(words, "\n\n")) // a string always encodes
	}
	if q.Field != "" && value != nil {
		value, _ = json.Marshal(map[string]json.RawMessage{q.Field: value}) // the value was read as JSON
	}
	return value
}

func picks(m agents.Message, c channels.Choice) bool {
	if m.Choice != nil {
		return m.Choice.ID == c.ID
	}
	return strings.EqualFold(strings.TrimSpace(m.Text), c.Label)
}

func lastSaid(history []agents.Message) agents.Message {
	for _, m := range slices.Backward(history) {
		if m.Kind != "notice" {
			return m
		}
	}
	return agents.Message{}
}

package agui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/modeltext"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/payload"
)

// Bounds on what is remembered of a run, so that it fits a conversation's state.
const (
	maxKeptCalls     = 5
	maxKeptArguments = 1000
)

// answer is what a finished run comes to.
func (r *run) answer(turn agents.Turn, kept memory) (agents.Answer, error) {
	if r.outcome.Get("type").Str == "cancelled" {
		return agents.Answer{}, agents.Fail("%s cancelled its run; its log says why", name)
	}
	text, id := r.said()
	offer := r.argumentsOf(offerChoices)
	if asks := offer.Get("message").Str; !strings.Contains(text, asks) {
		text += "\n\n" + asks
	}
	interrupts := r.outcome.Get("interrupts").Array()
	spoken, err := agents.Spoken(name, text, r.ownCalls()...)
	if err != nil && (len(interrupts) == 0 || strings.TrimSpace(text) != "") {
		return spoken, err
	}
	reply := spoken.Reply
	if len(reply.Messages) > 0 {
		reply.Messages[0].Choices = choicesOf("", offer.Get("choices").Array())
	}
	kept.Calls, kept.Questions = r.openCalls(len(interrupts) > 0), nil
	for _, interrupt := range interrupts {
		kept.Questions = append(kept.Questions, questionOf(interrupt))
	}
	if kept.Questions != nil && reply.Handoff == nil {
		reply = kept.Questions[0].put(reply)
	}
	if len(reply.Messages) > 0 && id != "" {
		kept.Answers = append(kept.Answers, answerID{agents.Digest(reply.Messages[0].Text), id})
	}
	return kept.after(reply, turn)
}

func (r *run) argumentsOf(tool string) (arguments gjson.Result) {
	if i := slices.IndexFunc(r.calls, func(c *toolCall) bool { return c.Function.Name == tool }); i >= 0 {
		arguments, _ = payload.JSON(r.calls[i].Function.Arguments) // a request with broken arguments still counts
	}
	return arguments
}

func (r *run) ownCalls() (calls []modeltext.Call) {
	for _, c := range r.calls {
		if tool := c.Function.Name; tool == modeltext.RequestPerson || tool == modeltext.StaySilent {
			given := r.argumentsOf(tool)
			calls = append(calls, modeltext.Call{
				Tool: tool, Reason: given.Get("reason").Str, Summary: given.Get("summary").Str,
				Message: given.Get("message").Str,
			})
		}
	}
	return calls
}

// openCalls returns what the next run must see: calls of the gateway's tools, and those that an interrupt holds up.
func (r *run) openCalls(interrupted bool) (open []*toolCall) {
	for _, c := range r.calls {
		offered := isOffered(c.Function.Name)
		if offered && (len(c.Function.Arguments) > maxKeptArguments || !gjson.Valid(c.Function.Arguments)) {
			c.Function.Arguments = "{}"
		}
		if interrupted || offered && len(open) < maxKeptCalls {
			open = append(open, c)
		}
	}
	return open
}

// choicesOf numbers labels from 0, after a prefix.
func choicesOf(prefix string, labels []gjson.Result) (choices []channels.Choice) {
	for i, label := range labels[:min(len(labels), content.MaxChoices)] {
		if words := payload.Clip(payload.OneLine(label.String()), content.MaxLabel); words != "" {
			choices = append(choices, channels.Choice{ID: prefix + strconv.Itoa(i), Label: words})
		}
	}
	return choices
}

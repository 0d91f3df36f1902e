package dify

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
)

// stream is what Dify's events have said so far.
type stream struct {
	show               func(string)
	text               strings.Builder
	task, conversation string
	// source is the kind of event that the text came by.
	source string
	// flowRunning says that a chatflow has yet to tell how it ended, which it may do after the message's end.
	flowRunning bool
	ended       bool
	// paused says that the chatflow waits for someone to fill in a form.
	paused bool
}

// read takes events until the answer is whole.
func (s *stream) read(service *agents.Service, body *agents.Body) error {
	for event, err := range body.Documents() {
		if err != nil {
			return err
		}
		if event.Get("event").Str == "error" {
			return service.Reported(event)
		}
		if err := s.add(event); err != nil {
			return err
		}
		if s.paused || s.ended && !s.flowRunning {
			return nil
		}
	}
	if s.ended {
		return nil
	}
	return body.BrokeOff()
}

func (s *stream) add(event gjson.Result) error {
	s.task = cmp.Or(s.task, event.Get("task_id").Str)
	s.conversation = cmp.Or(event.Get("conversation_id").Str, s.conversation)
	switch kind := event.Get("event").Str; kind {
	case "":
		return agents.Fail("the answer is not a stream of Dify's events; check that url is the API's base")
	case "message", "agent_message", "message_replace":
		s.write(kind, event.Get("answer").Str)
		if s.text.Len() > agents.MaxReplyBytes {
			return agents.TooLong(name)
		}
		s.show(s.text.String())
		blocking := event.Get("mode").Exists() && event.Get("metadata").Exists()
		s.ended = s.ended || blocking
	case "message_end":
		s.ended = true
	case "workflow_started":
		s.flowRunning = true
	case "human_input_required", "workflow_paused":
		s.paused = true
	case "workflow_finished":
		status := event.Get("data.status").Str
		if status == "failed" || status == "stopped" {
			return agents.Fail("the Dify chatflow ended as %s; the app's logs say why", status)
		}
		s.flowRunning, s.paused = false, status == "paused"
	}
	return nil
}

func (s *stream) write(kind, text string) {
	switch {
	case kind == "message_replace": // moderation
		s.text.Reset()
	case text == "", s.source == "message_replace":
		return
	case kind == "message" && s.source == "agent_message": // an agent app closes with its whole answer
		s.text.Reset()
	}
	s.source = kind
	s.text.WriteString(text)
}

func (s *stream) answer() (agents.Answer, error) {
	if s.paused {
		return agents.Paused(name, s.text.String()), nil
	}
	return agents.Spoken(name, s.text.String())
}

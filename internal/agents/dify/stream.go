package dify

import (
	"cmp"
	"strings"

	"chatgateway/internal/agents"
)

// stream is what Dify's events have said so far.
type stream struct {
	text               strings.Builder
	task, conversation string
}

// read takes events until the one that ends the message.
func (s *stream) read(service *agents.Service, body *agents.Body) error {
	for event, err := range body.Documents() {
		if err != nil {
			return err
		}
		s.task = cmp.Or(s.task, event.Get("task_id").Str)
		s.conversation = cmp.Or(event.Get("conversation_id").Str, s.conversation)
		switch event.Get("event").Str {
		case "":
			return agents.Fail("the answer is not a stream of Dify's events; check that url is the API's base")
		case "error":
			return service.Reported(event)
		case "message_replace": // moderation
			s.text.Reset()
			fallthrough
		case "message", "agent_message":
			if s.text.WriteString(event.Get("answer").Str); s.text.Len() > agents.MaxReplyBytes {
				return agents.TooLong(name)
			}
			if event.Get("mode").Exists() && event.Get("metadata").Exists() {
				return nil // a whole answer, in the blocking form
			}
		case "workflow_finished":
			if status := event.Get("data.status").Str; status == "failed" || status == "stopped" {
				return agents.Fail("the Dify chatflow ended as %s; the app's logs say why", status)
			}
		case "message_end":
			return nil
		}
	}
	return body.BrokeOff()
}

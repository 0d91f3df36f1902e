package slacktest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
)

// Edit gives a message a new text, in history too, and returns the event.
func (s *Server) Edit(m Message, text string) []byte {
	seconds, _, _ := strings.Cut(s.now(), ".")
	return s.change(m, func(edited *Message) {
		edited.Text, edited.Edited = text, &slack.Edited{User: m.User, Timestamp: seconds + ".000000"}
	})
}

// Unfurl adds a link's preview to a message, and returns the event.
func (s *Server) Unfurl(m Message) []byte {
	return s.change(m, func(unfurled *Message) {
		unfurled.Attachments = []slack.Attachment{{Title: "A page", FromURL: "https://example.com"}}
	})
}

// Delete removes a message, and returns the event. One that has replies leaves a tombstone.
func (s *Server) Delete(m Message) []byte {
	if len(s.where(func(other Message) bool { return other.Thread == m.TS })) > 0 {
		return s.change(m, func(left *Message) {
			*left = Message{Type: m.Type, Subtype: "tombstone", Channel: m.Channel, TS: m.TS, User: "USLACKBOT"}
			left.Text = "This message was deleted."
		})
	}
	before := s.listed(s.Current(m))
	s.mu.Lock()
	s.messages = slices.DeleteFunc(s.messages, func(other Message) bool { return other.TS == m.TS })
	s.deleted = append(s.deleted, m.TS)
	s.mu.Unlock()
	return s.notice(m, slackevents.MessageEvent{
		SubType: slack.MsgSubTypeMessageDeleted, DeletedTimeStamp: m.TS, PreviousMessage: &before.Msg,
	})
}

func (s *Server) deleteOwn(w http.ResponseWriter, r *http.Request) {
	switch m := s.Current(Message{TS: r.FormValue("ts")}); {
	case !s.allows(w, "chat:write"):
	case m.Channel != r.FormValue("channel"):
		refuse(w, "message_not_found")
	case m.User != BotUser:
		refuse(w, "cant_delete_message")
	default:
		s.Delete(m)
		answer(w, ok())
	}
}

// Current returns a message as history now has it, or as it is if it was never written there.
func (s *Server) Current(m Message) Message {
	return append(s.where(func(other Message) bool { return other.TS == m.TS }), m)[0]
}

func (s *Server) change(m Message, apply func(*Message)) []byte {
	changed := s.Current(m)
	before := s.listed(changed)
	apply(&changed)
	after := s.listed(changed)
	s.mu.Lock()
	if i := slices.IndexFunc(s.messages, func(other Message) bool { return other.TS == m.TS }); i >= 0 {
		s.messages[i] = changed
	}
	s.mu.Unlock()
	return s.notice(m, slackevents.MessageEvent{
		SubType: slack.MsgSubTypeMessageChanged, Message: &after.Msg, PreviousMessage: &before.Msg,
	})
}

func (s *Server) notice(about Message, e slackevents.MessageEvent) []byte {
	e.Type, e.Channel, e.ChannelType, e.TimeStamp = "message", about.Channel, about.ChannelType, s.now()
	e.EventTimeStamp = e.TimeStamp
	return callback(about.Team, e)
}

func (s *Server) wasDeleted(ts string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.deleted, ts)
}

package slacktest

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"chatgateway/internal/testkit/standin"
)

// Message is a message as the API and events show it.
type Message struct {
	Type        string             `json:"type"`
	Subtype     string             `json:"subtype,omitempty"`
	Channel     string             `json:"channel"`
	ChannelType string             `json:"channel_type,omitempty"`
	User        string             `json:"user"`
	BotID       string             `json:"bot_id,omitempty"`
	Text        string             `json:"text"`
	TS          string             `json:"ts"`
	Thread      string             `json:"thread_ts,omitempty"`
	Parent      string             `json:"parent_user_id,omitempty"`
	Blocks      slack.Blocks       `json:"blocks,omitzero"`
	Attachments []slack.Attachment `json:"attachments,omitempty"`
	Files       json.RawMessage    `json:"files,omitempty"`
	Metadata    json.RawMessage    `json:"metadata,omitempty"`
	Edited      *slack.Edited      `json:"edited,omitempty"`
	// Team is the team_id of its event, which in a shared channel need not be the app's.
	Team string `json:"-"`
	// Plain says that the app posted it with mrkdwn off.
	Plain bool `json:"-"`

	uploaded []standin.File
}

// Stamp gives a message its type and ts.
func (s *Server) Stamp(m Message) Message {
	m.Type, m.TS = "message", s.now()
	return m
}

// now returns a new ts.
func (s *Server) now() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = max(s.clock+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.clock/1e6, s.clock%1e6)
}

// Event wraps a message in a callback with a new event id.
func Event(m Message) []byte { return callback(m.Team, m) }

func callback[T any](team string, event T) []byte {
	inner, _ := json.Marshal(event)
	encoded, _ := json.Marshal(slackevents.EventsAPICallbackEvent{
		Type: slackevents.CallbackEvent, TeamID: cmp.Or(team, Team), EventID: "Ev" + rand.Text(),
		Authorizations: []slack.EventAuthorization{{TeamID: Team, UserID: BotUser, IsBot: true}},
		InnerEvent:     new(json.RawMessage(inner)),
	})
	return encoded
}

// Sign returns the headers that sign body, checked with Slack's Go library.
func (s *Server) Sign(body []byte) http.Header {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(Secret))
	_, _ = fmt.Fprintf(mac, "v0:%s:%s", timestamp, body)
	header := http.Header{
		"X-Slack-Request-Timestamp": {timestamp},
		"X-Slack-Signature":         {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
	if bytes.HasPrefix(body, []byte("payload=")) {
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	verifier, err := slack.NewSecretsVerifier(header, Secret)
	if err == nil {
		_, _ = verifier.Write(body)
		err = verifier.Ensure()
	}
	if err != nil {
		s.t.Error(err)
	}
	return header
}

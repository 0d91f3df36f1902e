package discordtest

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/bwmarrin/discordgo"
)

const (
	responseTime = 3 * time.Second
	tokenLife    = 15 * time.Minute
	deferred     = 5
)

// Command is one of the application's slash commands.
type Command struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Options     json.RawMessage `json:"options,omitempty"`
}

// Commands returns the names of the application's commands.
func (s *Server) Commands() (names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.commands {
		names = append(names, c.Name)
	}
	return names
}

// Register adds a command, as another program would.
func (s *Server) Register(c Command) { s.change(func() { s.commands = append(s.commands, c) }) }

func (s *Server) createCommand(r *http.Request) answer {
	var sent discordgo.ApplicationCommand
	if decodeStrictly(r.Body, &sent) != nil || sent.Name == "" || sent.Description == "" ||
		len(sent.Description) > 100 {
		return refuse(http.StatusBadRequest, 50035, "Invalid Form Body")
	}
	c := Command{Name: sent.Name, Description: sent.Description, Options: marshal(sent.Options)}
	s.counts.CommandWrites++
	s.commands = append(slices.DeleteFunc(s.commands, func(old Command) bool { return old.Name == c.Name }), c)
	return answer{status: http.StatusCreated, body: c}
}

// Interaction is one use of a slash command, or one press of a button.
type Interaction struct {
	ID    string
	Token string
	// Body is what Discord sends, by either way.
	Body json.RawMessage

	room     string
	at       time.Time
	by       User
	original *Message
	// pressed holds the button of a press.
	pressed *Message
}

// Use has a user use a command, without telling the gateway yet. value is its one option, if any.
func (s *Server) Use(room string, by User, command, value string) (in *Interaction) {
	data := map[string]any{"name": command, "type": 1}
	options := map[string]string{"ask": "question", "human": "reason", "takeover": "user", "handback": "user"}
	if name := options[command]; value != "" {
		data["options"] = []map[string]any{{"name": name, "type": 3, "value": value}}
	}
	s.change(func() { in = s.interact(room, by, map[string]any{"type": 2, "data": data}) })
	return in
}

// interact adds to body what every interaction has.
func (s *Server) interact(room string, by User, body map[string]any) *Interaction {
	in := &Interaction{ID: s.newID(), Token: "interaction-token-" + rand.Text(), room: room, by: by, at: time.Now()}
	body["id"], body["application_id"], body["token"] = in.ID, ApplicationID, in.Token
	body["channel_id"], body["channel"] = room, s.rooms[room]
	if guild := s.rooms[room].GuildID; guild == "" {
		body["user"] = by
	} else {
		body["guild_id"], body["member"] = guild, member{&by, by.Roles}
	}
	in.Body, _ = json.Marshal(body)
	s.interactions[in.Token] = in
	return in
}

// Invoke is Use, sent over the websocket.
func (s *Server) Invoke(room string, by User, command, value string) *Interaction {
	in := s.Use(room, by, command, value)
	s.Dispatch("INTERACTION_CREATE", in.Body)
	return in
}

// Sign returns the headers of an HTTP interaction.
func (s *Server) Sign(body []byte, at time.Time) http.Header {
	stamp := strconv.FormatInt(at.Unix(), 10)
	return http.Header{
		"Content-Type":          {"application/json"},
		"X-Signature-Timestamp": {stamp},
		"X-Signature-Ed25519":   {hex.EncodeToString(ed25519.Sign(s.key, append([]byte(stamp), body...)))},
	}
}

// Responded takes the body that answered an HTTP interaction.
func (s *Server) Responded(in *Interaction, body []byte) {
	s.t.Helper()
	var a answer
	s.change(func() { a = s.respond(in, body) })
	if a.status != http.StatusNoContent {
		s.t.Fatalf("Discord would not take the response %s: %v", body, a.body)
	}
}

// Expire lets an interaction's 15 minutes pass.
func (s *Server) Expire(in *Interaction) { s.change(func() { in.at = in.at.Add(-tokenLife) }) }

// Original returns an interaction's first response. Its ID is empty if there is none.
func (s *Server) Original(in *Interaction) Message {
	return read(s, func() Message {
		if in.original == nil {
			return Message{}
		}
		return *in.original
	})
}

// AwaitOriginal waits until the first response shows something other than "thinking…".
func (s *Server) AwaitOriginal(in *Interaction) Message {
	s.t.Helper()
	s.Await("a command's answer", func() bool { return s.Original(in).Content != "" })
	return s.Original(in)
}

func (s *Server) callback(r *http.Request) answer {
	var body json.RawMessage
	_ = json.NewDecoder(r.Body).Decode(&body)
	return s.respond(s.interactions[r.PathValue("token")], body)
}

func (s *Server) respond(in *Interaction, body []byte) answer {
	var response discordgo.InteractionResponse
	err := decodeStrictly(bytes.NewReader(body), &response)
	data := cmp.Or(response.Data, &discordgo.InteractionResponseData{})
	switch {
	case in == nil || time.Since(in.at) > responseTime:
		return refuse(http.StatusNotFound, 10062, "Unknown interaction")
	case in.original != nil:
		return refuse(http.StatusBadRequest, 40060, "Interaction has already been acknowledged.")
	case err == nil && in.pressed != nil && response.Type == discordgo.InteractionResponseDeferredMessageUpdate:
		in.original = in.pressed
		return answer{status: http.StatusNoContent}
	case err != nil || (response.Type != deferred && data.Content == ""):
		return refuse(http.StatusBadRequest, 50035, "Invalid Form Body")
	}
	m := Message{ID: s.newID(), ChannelID: in.room, Author: Bot(), WebhookID: ApplicationID, Content: data.Content,
		Flags: int(data.Flags), Answers: &answered{in.by}}
	if response.Type == deferred {
		m.Flags |= Loading
	}
	in.original = &m
	if m.Flags&Ephemeral == 0 {
		in.original = s.add(m)
	} else if s.counts.Intents&int(discordgo.IntentDirectMessages) != 0 {
		// Discord echoes it as if it were a DM: under that intent, and without guild_id or member.
		m.Type = int(discordgo.MessageTypeChatInputCommand)
		s.dispatch("MESSAGE_CREATE", m)
	}
	return answer{status: http.StatusNoContent}
}

func (s *Server) withToken(e func(*Interaction, *http.Request) answer) endpoint {
	return func(r *http.Request) answer {
		in := s.interactions[r.PathValue("token")]
		switch {
		case in == nil || in.original == nil || r.PathValue("app") != ApplicationID:
			return refuse(http.StatusNotFound, 10015, "Unknown Webhook")
		case time.Since(in.at) >= tokenLife:
			return refuse(http.StatusUnauthorized, 50027, "Invalid Webhook Token")
		}
		return e(in, r)
	}
}

func (s *Server) original(in *Interaction, _ *http.Request) answer { return ok(in.original) }

func (s *Server) editOriginal(in *Interaction, r *http.Request) answer {
	return s.withDraft(r, func(d draft) answer {
		*in.original = s.filled(*in.original, d)
		in.original.Flags &^= Loading
		if in.original.Flags&Ephemeral == 0 {
			s.dispatch("MESSAGE_UPDATE", s.liveForm(*in.original))
		}
		return ok(in.original)
	})
}

func (s *Server) followUp(in *Interaction, r *http.Request) answer {
	return s.withDraft(r, func(d draft) answer {
		m := Message{ChannelID: in.room, Author: Bot(), WebhookID: ApplicationID, Answers: &answered{in.by}}
		return ok(s.add(s.filled(m, d)))
	})
}

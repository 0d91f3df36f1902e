package telegramtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/tidwall/gjson"
)

// date is when every message is written.
const date = 1_790_000_000

type update struct {
	id   int
	body []byte
}

// isAmong reports whether allowed_updates let it through.
func (u update) isAmong(kinds []string) bool {
	return len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind string) bool {
		return gjson.GetBytes(u.body, kind).Exists()
	})
}

type getUpdatesParams struct {
	Offset         int      `json:"offset"`
	Timeout        int      `json:"timeout"`
	AllowedUpdates []string `json:"allowed_updates"`
}

// maxUpdates is how many Telegram gives at once.
const maxUpdates = 100

func (s *Server) getUpdates(r *http.Request, p getUpdatesParams) ([]json.RawMessage, *refusal) {
	for {
		s.mu.Lock()
		s.pending = slices.DeleteFunc(s.pending, func(u update) bool {
			return u.id < p.Offset || !u.isAmong(p.AllowedUpdates)
		})
		bodies := []json.RawMessage{}
		for _, u := range s.pending[:min(len(s.pending), maxUpdates)] {
			bodies = append(bodies, u.body)
		}
		arrived, hooked := s.arrived, s.webhook.URL != ""
		s.mu.Unlock()
		if hooked {
			const why = "Conflict: can't use getUpdates method while webhook is active"
			return nil, &refusal{Code: http.StatusConflict, Description: why}
		}
		if len(bodies) > 0 || p.Timeout == 0 || r.Context().Err() != nil {
			return bodies, nil
		}
		select {
		case <-arrived:
		case <-r.Context().Done():
		}
		p.Timeout = 0
	}
}

// Unconfirmed returns how many updates wait to be polled.
func (s *Server) Unconfirmed() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending)
}

// IdleAWeek ends the open polls, and has update ids start again, lower.
func (s *Server) IdleAWeek() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID = 10
	close(s.arrived)
	s.arrived = make(chan struct{})
}

// Update makes a user's message, offers it to pollers and returns it for a webhook. A chat
// with a negative id is a group. fields are the message's further JSON members, and the
// library must know each.
func (s *Server) Update(chat, user int64, fields string) []byte {
	return s.offer(func(id int) []byte { return Encode(s.t, id, chat, user, fields) })
}

// RawUpdate is Update for fields that no library knows.
func (s *Server) RawUpdate(chat, user int64, fields string) []byte {
	return s.offer(func(id int) []byte {
		known := Encode(s.t, id, chat, user, "")
		return fmt.Appendf(known[:len(known)-len("}}")], ", %s}}", fields)
	})
}

// Edit is Update for a change to the message of an earlier update. fields replace those that it had.
// There is no Delete, since Telegram tells a bot of none.
func (s *Server) Edit(original []byte, fields string) []byte {
	var earlier models.Update
	if err := json.Unmarshal(original, &earlier); err != nil {
		s.t.Fatal(err)
	}
	m := earlier.Message
	m.EditDate, m.Entities, m.CaptionEntities = m.Date+1, nil, nil
	if err := json.Unmarshal([]byte("{"+fields+"}"), m); err != nil {
		s.t.Fatalf("the library cannot read %s: %v", fields, err)
	}
	return s.offer(func(id int) []byte {
		encoded, _ := json.Marshal(models.Update{ID: int64(id), EditedMessage: m})
		return encoded
	})
}

func (s *Server) offer(encode func(id int) []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	body := encode(s.lastID)
	s.last = update{s.lastID, body}
	s.announce(s.last)
	return body
}

// announce runs under the lock.
func (s *Server) announce(u update) {
	s.pending = append(s.pending, u)
	close(s.arrived)
	s.arrived = make(chan struct{})
}

// RepeatLast returns a way to have the latest update come again, as one does that was never confirmed.
func (s *Server) RepeatLast() func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.last
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.announce(u)
	}
}

// Encode returns an update as the library writes it.
func Encode(t testing.TB, id int, chat, user int64, fields string) []byte {
	m := models.Message{
		ID: id, Date: date,
		Chat: models.Chat{ID: chat, Type: models.ChatTypePrivate},
		From: &models.User{ID: user, FirstName: "Ada"},
	}
	if chat < 0 {
		m.Chat.Type, m.Chat.IsDirectMessages = models.ChatTypeSupergroup, chat == DirectMessages
	}
	given := "{" + fields + "}"
	if err := json.Unmarshal([]byte(given), &m); err != nil {
		t.Errorf("the library cannot read %s: %v", given, err)
	}
	encoded, err := json.Marshal(models.Update{ID: int64(id), Message: &m})
	if err != nil || !holds(gjson.GetBytes(encoded, "message"), gjson.Parse(given)) {
		t.Errorf("the library does not know all of %s: it writes %s, %v", given, encoded, err)
	}
	return encoded
}

// holds reports whether every value of part is in whole, at the same place.
func holds(whole, part gjson.Result) bool {
	if !part.IsObject() && !part.IsArray() {
		return whole.String() == part.String()
	}
	for key, value := range part.ForEach {
		if !holds(whole.Get(key.String()), value) {
			return false
		}
	}
	return true
}

package telegramtest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

const maxCallbackData = 64

// RefuseButtons has every further message with buttons refused.
func (s *Server) RefuseButtons() { s.refusesButtons.Store(true) }

func (s *Server) buttonsOf(markup models.ReplyMarkup) ([]models.InlineKeyboardButton, *refusal) {
	encoded, _ := json.Marshal(markup)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	var keyboard models.InlineKeyboardMarkup
	if err := decoder.Decode(&keyboard); err != nil {
		s.t.Errorf("the library cannot read the keyboard %s: %v", encoded, err)
	}
	buttons := slices.Concat(keyboard.InlineKeyboard...)
	for _, b := range buttons {
		address, err := url.Parse(b.URL)
		switch {
		case b.Text == "" || (b.URL == "") == (b.CallbackData == ""):
			return nil, badRequest("can't parse inline keyboard button: it needs a text and exactly one other field")
		case len(b.CallbackData) > maxCallbackData:
			return nil, badRequest("BUTTON_DATA_INVALID")
		case s.refusesButtons.Load(), err != nil, address.Hostname() == "localhost":
			return nil, badRequest("BUTTON_URL_INVALID")
		}
	}
	return buttons, nil
}

// Press has a user press the latest button with this label. Like Update, it offers
// the update to pollers and returns it for a webhook.
func (s *Server) Press(user int64, label string) []byte {
	s.t.Helper()
	for _, c := range slices.Backward(s.Posted()) {
		for _, b := range c.keyboard {
			if b.Text == label && b.CallbackData != "" {
				return s.offer(func(id int) []byte { return s.encodePress(id, user, c, b.CallbackData) })
			}
		}
	}
	s.t.Fatalf("no button %q can be pressed", label)
	return nil
}

// encodePress runs under the lock.
func (s *Server) encodePress(id int, user int64, c Call, data string) []byte {
	query := models.CallbackQuery{
		ID: strconv.Itoa(id), From: models.User{ID: user, FirstName: "Ada"}, ChatInstance: "1", Data: data,
		Message: models.MaybeInaccessibleMessage{Message: c.message()},
	}
	s.unanswered = append(s.unanswered, query.ID)
	encoded, _ := json.Marshal(models.Update{ID: int64(id), CallbackQuery: &query})
	return encoded
}

func (s *Server) answerCallbackQuery(_ *http.Request, p bot.AnswerCallbackQueryParams) (bool, *refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.unanswered, p.CallbackQueryID)
	if i < 0 {
		return false, badRequest("query is too old and response timeout expired or query ID is invalid")
	}
	s.unanswered = slices.Delete(s.unanswered, i, i+1)
	return true, nil
}

// Unanswered returns how many pressed buttons still show their spinner.
func (s *Server) Unanswered() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.unanswered)
}

package telegramtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"chatgateway/internal/testkit/standin"
)

// firstOwnID keeps the ids of the bot's messages apart from those of users.
const firstOwnID = 1_000_000_001

// Call is a message that the bot has sent. Its Text is what the chat shows, and Source what was sent.
type Call struct {
	standin.Shown
	ID                       int
	Chat, Topic, DirectTopic int64
	Source, ParseMode        string
	// Photo says that its file came by sendPhoto.
	Photo bool

	keyboard []models.InlineKeyboardButton
}

func chatID(id any) int64 {
	number, _ := id.(float64)
	return int64(number)
}

func callTo(chat any, topic, directTopic int, text string, mode models.ParseMode) Call {
	return Call{
		Shown: standin.Shown{Text: text}, Source: text, ParseMode: string(mode),
		Chat: chatID(chat), Topic: int64(topic), DirectTopic: int64(directTopic),
	}
}

func (c Call) chatRefusal() *refusal {
	switch {
	case c.Chat == Blocked:
		return &refusal{Code: http.StatusForbidden, Description: "Forbidden: bot was blocked by the user"}
	case c.Chat == Migrated:
		moved := badRequest("group chat was upgraded to a supergroup chat")
		moved.Parameters.MigrateTo = Supergroup
		return moved
	case (c.Chat == DirectMessages) != (c.DirectTopic != 0):
		return badRequest("a direct messages topic is required in such a chat, and in no other")
	}
	return nil
}

func (c Call) message() *models.Message {
	m := &models.Message{
		ID: c.ID, Date: date, Chat: models.Chat{ID: c.Chat}, From: &models.User{ID: BotID, IsBot: true}, Text: c.Text,
		MessageThreadID: int(c.Topic), IsTopicMessage: c.Topic != 0,
	}
	if c.DirectTopic != 0 {
		m.DirectMessagesTopic = &models.DirectMessagesTopic{TopicID: int(c.DirectTopic)}
	}
	return m
}

func (s *Server) sendMessage(_ *http.Request, p bot.SendMessageParams) (*models.Message, *refusal) {
	c := callTo(p.ChatID, p.MessageThreadID, p.DirectMessagesTopicID, p.Text, p.ParseMode)
	var err error
	if p.ParseMode == models.ParseModeHTML {
		c.Text, err = parseHTML(p.Text)
	}
	var badButton *refusal
	c.keyboard, badButton = s.buttonsOf(p.ReplyMarkup)
	for _, b := range c.keyboard {
		c.Buttons = append(c.Buttons, standin.Button{Label: b.Text, URL: b.URL})
	}
	switch refused := cmp.Or(c.chatRefusal(), s.topicRefusal(c), badButton); {
	case refused != nil:
		return nil, refused
	case err != nil:
		s.t.Errorf("Telegram would refuse %q: %v", p.Text, err)
		return nil, badRequest("can't parse entities: " + err.Error())
	case p.ParseMode != "" && p.ParseMode != models.ParseModeHTML:
		return nil, badRequest("unsupported parse_mode")
	case strings.TrimSpace(c.Text) == "":
		return nil, badRequest("message text is empty")
	case len(utf16.Encode([]rune(c.Text))) > 4096:
		return nil, badRequest("message is too long")
	}
	return s.post(c), nil
}

func (s *Server) post(c Call) *models.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.ID = firstOwnID + len(s.posted)
	s.posted = append(s.posted, c)
	return c.message()
}

func (s *Server) sendChatAction(_ *http.Request, p bot.SendChatActionParams) (bool, *refusal) {
	if chatID(p.ChatID) == DirectMessages {
		return false, badRequest("a channel's direct messages take no chat action")
	}
	select {
	case s.Typing <- chatID(p.ChatID):
	default: // a long test that never reads them must still be able to close the server
	}
	return true, nil
}

// Shown returns what the bot has sent, as a party sees it.
func (s *Server) Shown() (shown []standin.Shown) {
	for _, c := range s.Posted() {
		shown = append(shown, c.Shown)
	}
	return shown
}

// Posted returns what the bot has sent.
func (s *Server) Posted() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posted)
}

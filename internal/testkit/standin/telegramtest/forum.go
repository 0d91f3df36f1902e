package telegramtest

import (
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
)

// Groups with topics. The bot may manage those of Forum only.
const (
	Forum            = -1009001
	ForumWithoutRole = -1009002
)

// Topic is one that the bot has made in Forum.
type Topic struct {
	ID      int64
	Name    string
	deleted bool
}

func (s *Server) createForumTopic(_ *http.Request, p bot.CreateForumTopicParams) (*models.ForumTopic, *refusal) {
	switch chat := chatID(p.ChatID); {
	case chat == ForumWithoutRole:
		return nil, badRequest("not enough rights to create a topic")
	case chat != Forum:
		return nil, badRequest("the chat is not a forum")
	case p.Name == "" || utf8.RuneCountInString(p.Name) > 128:
		return nil, badRequest("TOPIC_TITLE_EMPTY")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id := 100 + len(s.topics)
	s.topics = append(s.topics, Topic{ID: int64(id), Name: p.Name})
	return &models.ForumTopic{MessageThreadID: id, Name: p.Name}, nil
}

// Topics returns those that exist, oldest first.
func (s *Server) Topics() []Topic {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.topics), func(t Topic) bool { return t.deleted })
}

// DeleteTopic tells the bot nothing, as Telegram does not.
func (s *Server) DeleteTopic(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.topics[slices.IndexFunc(s.topics, func(t Topic) bool { return t.ID == id })].deleted = true
}

func (s *Server) topicRefusal(c Call) *refusal {
	exists := slices.ContainsFunc(s.Topics(), func(t Topic) bool { return t.ID == c.Topic })
	if c.Chat == Forum && c.Topic != 0 && !exists {
		return badRequest("message thread not found")
	}
	return nil
}

func getChat(_ *http.Request, p bot.GetChatParams) (*models.ChatFullInfo, *refusal) {
	chat := chatID(p.ChatID)
	if !slices.Contains([]int64{Forum, ForumWithoutRole, Supergroup}, chat) {
		return nil, badRequest("chat not found")
	}
	return &models.ChatFullInfo{ID: chat, Type: models.ChatTypeSupergroup, Title: "Team", IsForum: chat != Supergroup}, nil
}

func getChatMember(_ *http.Request, p bot.GetChatMemberParams) (*models.ChatMember, *refusal) {
	if chatID(p.ChatID) != Forum || p.UserID != BotID {
		return &models.ChatMember{Type: models.ChatMemberTypeMember, Member: &models.ChatMemberMember{}}, nil
	}
	rights := &models.ChatMemberAdministrator{CanManageTopics: true}
	return &models.ChatMember{Type: models.ChatMemberTypeAdministrator, Administrator: rights}, nil
}

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/discordtest"
	"chatgateway/internal/testkit/standin/slacktest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

// Who is in the team's room, by their account on every platform.
const (
	leadAccount     = "201"
	secondAccount   = "202"
	strangerAccount = "101"
)

// teamChat is a platform that carries a bridge, reached without any public address.
type teamChat struct {
	kind, keys, room string
	// prefix begins an account's id. mention names the colleague second, and asksForIDs is the command.
	prefix, mention, asksForIDs string
	ready                       func()
	// threads returns the ids of those that exist, oldest first. The room itself is the empty id.
	threads func() []string
	shown   func(thread string) []standin.Shown
	// write returns a way to have the event come again.
	write func(thread, account, text string) (again func())
	// writeUnheard, if set, stands for write while the gateway is down.
	writeUnheard func(thread, account, text string)
	// writeFields, if set, writes a message of any kind, given as the platform's own fields.
	writeFields func(thread, account, fields string)
	// sendFile returns the file's content.
	sendFile func(thread, account string) string
	press    func(thread, account, label string)
	remove   func(thread string)
	pings    func() []string
	// lock is set where a moderator can shut the bot out of a thread.
	lock func(thread string)
	// canLookUp says that it can tell whether a post arrived.
	canLookUp bool
}

func teamChats() map[string]func(*testing.T) teamChat {
	return map[string]func(*testing.T) teamChat{"telegram": telegramRoom, "slack": slackRoom, "discord": discordRoom}
}

func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

func telegramRoom(t *testing.T) teamChat {
	s := telegramtest.New(t)
	post := func(thread, account, fields string) {
		if thread != "" {
			fields += `, "is_topic_message": true, "message_thread_id": ` + thread +
				`, "reply_to_message": {"message_id": ` + thread + `, "forum_topic_created": {"name": "A topic"}}`
		}
		s.Update(telegramtest.Forum, number(account), fields)
	}
	return teamChat{
		kind: "telegram", keys: telegramKeys(s), room: fmt.Sprint(telegramtest.Forum), mention: "@second",
		asksForIDs: "/ids", ready: func() {}, writeFields: post,
		threads: func() []string {
			return textsOf(s.Topics(), func(topic telegramtest.Topic) string { return fmt.Sprint(topic.ID) })
		},
		shown: func(thread string) (shown []standin.Shown) {
			for _, c := range s.Posted() {
				if c.Topic == number(thread) {
					shown = append(shown, c.Shown)
				}
			}
			return shown
		},
		write: func(thread, account, text string) func() {
			fields := `"text": ` + apptest.JSON(text)
			if strings.HasPrefix(text, "/") {
				fields += fmt.Sprintf(`, "entities": [{"type": "bot_command", "offset": 0, "length": %d}]`, len(text))
			}
			post(thread, account, fields)
			return s.RepeatLast()
		},
		sendFile: func(thread, account string) string {
			post(thread, account, `"document": {"file_id": "large", "file_name": "a.txt", "file_size": 11}`)
			return telegramtest.FileContent
		},
		press:  func(_, account, label string) { s.Press(number(account), label) },
		remove: func(thread string) { s.DeleteTopic(number(thread)) },
		pings: func() []string {
			texts := textsOf(s.Shown(), func(m standin.Shown) string { return m.Text })
			return slices.DeleteFunc(texts, func(text string) bool { return !strings.Contains(text, "@everyone") })
		},
	}
}

func slackRoom(t *testing.T) teamChat {
	s := slackLine{slacktest.New(t), true}
	s.SetScopes("chat:write files:write files:read channels:history")
	var written sync.Map
	post := func(thread, account string, m slacktest.Message) func() {
		m.Channel, m.Thread, m.User = slacktest.Room, thread, "U"+account
		m = s.Write(m)
		written.Store(m.TS, m)
		return s.Sockets.Deliver(slacktest.Event(m))
	}
	postedIn := func(thread string) []slacktest.Message {
		return slices.DeleteFunc(s.Posted(), func(m slacktest.Message) bool { return m.Thread != thread })
	}
	return teamChat{
		kind: "slack", keys: s.keys(), room: slacktest.Room, prefix: "U", mention: "<@U202>", asksForIDs: "<@UBOT> ids",
		ready: func() {}, canLookUp: true,
		threads: func() []string {
			return textsOf(postedIn(""), func(m slacktest.Message) string { return m.TS })
		},
		shown: func(thread string) (shown []standin.Shown) {
			for _, m := range postedIn(thread) {
				shown = append(shown, m.Shown())
			}
			return shown
		},
		write: func(thread, account, text string) func() { return post(thread, account, slacktest.Message{Text: text}) },
		writeUnheard: func(thread, account, text string) {
			s.Write(slacktest.Message{Channel: slacktest.Room, Thread: thread, User: "U" + account, Text: text})
		},
		sendFile: func(thread, account string) string {
			files := `[{"name": "a.txt", "size": 10, "url_private": "` + s.URL + `/files/report.txt"}]`
			post(thread, account, slacktest.Message{Subtype: "file_share", Files: []byte(files)})
			return slacktest.FileContent
		},
		press: func(_, account, label string) { s.Sockets.Deliver(s.Press("U"+account, label)) },
		remove: func(thread string) {
			for _, m := range postedIn(thread) {
				s.Delete(m)
			}
			for _, value := range written.Range {
				if m := value.(slacktest.Message); m.Thread == thread {
					s.Delete(m)
				}
			}
			s.Delete(slacktest.Message{Channel: slacktest.Room, TS: thread})
		},
		pings: func() []string { return nil }, // the stand-in fails the test at one
	}
}

func discordRoom(t *testing.T) teamChat {
	s := discordtest.New(t, discordtest.Options{PostWindow: time.Millisecond})
	user := func(account string) discordtest.User { return discordtest.User{ID: account, Name: "user" + account} }
	where := func(thread string) string {
		if thread == "" {
			return discordtest.General
		}
		return thread
	}
	return teamChat{
		kind: "discord", room: discordtest.General, mention: "<@202>", asksForIDs: "<@" + discordtest.BotID + "> ids",
		keys:  fmt.Sprintf(`application_id: %s, api_url: %q, token: %s`, discordtest.ApplicationID, s.URL, discordtest.Token),
		ready: s.AwaitConnected, canLookUp: true, threads: s.Threads, remove: s.DeleteThread, pings: s.Pings,
		lock: func(thread string) { s.Lock(thread, true) },
		shown: func(thread string) []standin.Shown {
			isEmpty := func(m standin.Shown) bool { return m.Text == "" && m.Files == nil }
			return slices.DeleteFunc(s.Shown(where(thread)), isEmpty)
		},
		write: func(thread, account, text string) func() {
			m := s.Say(where(thread), user(account), text)
			return func() { s.Repeat(m) }
		},
		sendFile: func(thread, account string) string {
			file := s.Upload("a.txt", []byte("the form"))
			s.Write(discordtest.Message{ChannelID: thread, Author: user(account), Attachments: []discordtest.Attachment{file}})
			return "the form"
		},
		press: func(thread, account, label string) { s.Press(thread, user(account), label) },
	}
}

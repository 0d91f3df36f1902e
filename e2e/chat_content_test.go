package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/slacktest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

// chat is a gateway in front of Slack or Telegram, with one party in a thread or topic.
type chat struct {
	*rig
	// say returns a way to edit the message.
	say                        func(text string) (edit func(text string) apptest.Answer)
	press                      func(label string) apptest.Answer
	shown                      func() []standin.Shown
	refuseFiles, refuseButtons func()
	// checkPosted looks at what only this platform has.
	checkPosted func()
}

func slackChat(t *testing.T) chat {
	s := slacktest.New(t)
	s.SetScopes("chat:write files:write files:read channels:history")
	s.ShareLate()
	r := startPulled(t, "kind: slack, "+slackKeys(s))
	post := func(body []byte) apptest.Answer { return hook(r.Gateway, s.Sign(body), body).Expect(http.StatusOK) }
	var thread string
	return chat{
		rig: r, shown: s.Shown, refuseFiles: s.RefuseFiles, refuseButtons: s.RefuseButtons,
		say: func(text string) func(string) apptest.Answer {
			m := s.Write(slacktest.Message{Channel: slacktest.Room, Thread: thread, User: "UADA", Text: "<@UBOT> " + text})
			if thread == "" {
				thread = m.TS
			}
			post(slacktest.Event(m))
			return func(text string) apptest.Answer { return post(s.Edit(m, "<@UBOT> "+text)) }
		},
		press: func(label string) apptest.Answer { return post(s.Press("UADA", label)) },
		checkPosted: func() {
			for _, m := range s.Posted() {
				if m.Thread != thread {
					t.Errorf("%+v is not in the thread", m)
				}
				post(slacktest.Event(m)).Has("reason", "a bot wrote it")
			}
		},
	}
}

func telegramChat(t *testing.T) chat {
	s := telegramtest.New(t)
	r := startPulled(t, "kind: telegram, respond: all, secrets: ["+telegramtest.Secret+"], "+telegramKeys(s))
	post := func(body []byte) apptest.Answer { return hook(r.Gateway, telegramtest.Header(), body).Expect(200) }
	return chat{
		rig: r, shown: s.Shown, refuseFiles: s.RefuseFiles, refuseButtons: s.RefuseButtons,
		say: func(text string) func(string) apptest.Answer {
			update := s.Update(-7, 1, fmt.Sprintf(`"text": %q, "message_thread_id": 9, "is_topic_message": true`, text))
			post(update)
			return func(text string) apptest.Answer { return post(s.Edit(update, fmt.Sprintf(`"text": %q`, text))) }
		},
		press: func(label string) apptest.Answer { return post(s.Press(1, label)) },
		checkPosted: func() {
			for _, c := range s.Posted() {
				isPhoto := len(c.Files) > 0 && c.Files[0].Name == "square.png"
				if c.Topic != 9 || c.Photo != isPhoto || strings.Contains(c.Text, "@here") {
					t.Errorf("posted %+v", c)
				}
			}
			if s.Unanswered() > 0 {
				t.Errorf("%d presses got no answer", s.Unanswered())
			}
		},
	}
}

func inEachChat(t *testing.T, test func(*testing.T, chat)) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) chat{"slack": slackChat, "telegram": telegramChat} {
		t.Run(name, func(t *testing.T) {
			c := start(t)
			test(t, c)
			c.checkPosted()
			c.Get("/v1/quarantine").Has("items.#", "0")
		})
	}
}

// answer replies to a turn, and returns the messages that this adds, once there are count of them.
func (c chat) answer(turn claimedTurn, reply channels.Content, count int) []standin.Shown {
	c.T.Helper()
	before := len(c.shown())
	turn.do("reply", `{"messages": [`+apptest.JSON(reply)+`]}`).Expect(http.StatusOK)
	apptest.Until(c.T, "the reply shows", func() bool { return len(c.shown()) >= before+count })
	return c.shown()[before:]
}

func blankPicture(width, height int) []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height)))
	return encoded.Bytes()
}

func TestInAChatFilesFollowTheirTextInOrderOrComeAsLinks(t *testing.T) {
	inEachChat(t, func(t *testing.T, c chat) {
		files := []channels.Attachment{
			{Name: "square.png", Data: blankPicture(8, 8)},
			{Name: "strip.png", Data: blankPicture(100, 1)},
			{Name: `"é" <!channel> @here.txt`, Data: []byte("words")},
		}
		c.say("My invoice?")
		turn := c.nextTurn()
		sources := []channels.Source{{Title: "<!channel> @here](x)", URL: "https://example.com/billing"}}
		shown := c.answer(turn, channels.Content{Text: "**Here**", Attachments: files, Sources: sources}, 4)
		if !strings.Contains(shown[0].Text, "here](x)") {
			t.Errorf("the text shows as %q", shown[0].Text)
		}
		for i, file := range files {
			got := shown[i+1]
			if got.Text != "" || len(got.Files) != 1 || got.Files[0].Name != file.Name ||
				!bytes.Equal(got.Files[0].Data, file.Data) {
				t.Errorf("in place of %s it shows %+v", file.Name, got)
			}
		}

		c.refuseFiles()
		c.say("Again?")
		link := c.answer(c.nextTurn(), channels.Content{Attachments: files[2:]}, 1)[0]
		if len(link.Files) > 0 || !strings.Contains(link.Text, "here.txt") {
			t.Errorf("a refused file shows as %+v", link)
		}
		c.Await("/v1/deliveries", "items.#.state", `["sent","sent"]`)
	})
}

func TestInAChatAChoiceCountsOnceAsAButtonOrANumber(t *testing.T) {
	inEachChat(t, func(t *testing.T, c chat) {
		const label = "<!channel> & @all"
		offer := channels.Content{Text: "Paid, @here?", Choices: []channels.Choice{
			{ID: "paid", Label: label}, {ID: "not", Label: "Not yet"}, {Label: "Pay", URL: "https://example.com/pay"},
		}}
		c.say("Hello")
		buttons := c.answer(c.nextTurn(), offer, 1)[0].Buttons
		if len(buttons) != 3 || buttons[0].Label != label || buttons[2].URL != offer.Choices[2].URL {
			t.Fatalf("the buttons are %+v", buttons)
		}
		c.press(label).Has("status", "accepted", "duplicate", "false")
		c.press(label).Has("duplicate", "true")
		turn := c.nextTurn()
		turn.Has("messages.#", "1", "messages.0.text", label, "messages.0.choice.id", "paid")

		c.refuseButtons()
		list := c.answer(turn, offer, 1)[0]
		if len(list.Buttons) > 0 || !strings.Contains(list.Text, "2. Not yet") {
			t.Fatalf("refused buttons show as %+v", list)
		}
		c.Await("/v1/deliveries", "items.#.state", `["sent","sent"]`)
		c.say("2")
		c.nextTurn().Has("messages.0.choice.id", "not")
	})
}

func TestInAChatAnEditReachesTheAgentAndStartsNoTurn(t *testing.T) {
	inEachChat(t, func(_ *testing.T, c chat) {
		edit := c.say("Order 12")
		c.nextTurn().say()
		edit("Order 21").Has("status", "held")
		edit("Order 21").Has("status", "ignored")
		edit("Order 210").Has("status", "held")
		c.expectNoTurn()
		c.say("Well?")
		c.nextTurn().Has("history.#.text", `["Order 210"]`, messageList, `["Well?"]`)
	})
}

func TestTheLinkToAFileThatSlackRefusedOpensIt(t *testing.T) {
	c := slackChat(t)
	c.refuseFiles()
	c.say("My invoice?")
	reply := channels.Content{Attachments: []channels.Attachment{{Name: "a.txt", Data: []byte("words")}}}
	text := c.answer(c.nextTurn(), reply, 1)[0].Text
	link := regexp.MustCompile(`<http://[^/]+(/[^|]+)\|a\.txt>`).FindStringSubmatch(text)
	if link == nil || c.As("").Get(strings.ReplaceAll(link[1], "&amp;", "&")).Expect(200).Raw != "words" {
		t.Errorf("%q does not lead to the file", text)
	}
}

func TestTelegramPollingBringsPressesAndEdits(t *testing.T) {
	s := telegramtest.New(t)
	c := chat{rig: startPulled(t, "kind: telegram, "+telegramKeys(s)), shown: s.Shown}
	s.Edit(s.Update(-7, 1, `"text": "Anyone?"`),
		`"text": "@helperbot?", "entities": [{"type": "mention", "length": 10}]`)
	turn := c.nextTurn()
	turn.Has(messageList, `["@helperbot?"]`)
	c.answer(turn, channels.Content{Text: "Yes?", Choices: []channels.Choice{{Label: "Help"}}}, 1)
	s.Press(1, "Help")
	s.Press(1, "Help")
	apptest.Until(t, "both presses are answered", func() bool { return s.Unanswered() == 0 })
	turn = c.nextTurn()
	turn.Has(messageList, `["Help"]`)
	turn.say()
	c.expectNoTurn()

	request := s.Update(2, 2, `"text": "/humam", "entities": [{"type": "bot_command", "length": 6}]`)
	s.Edit(request, `"text": "/human", "entities": [{"type": "bot_command", "length": 6}]`)
	c.Await("/v1/conversations", `items.#(key=="2").handoff.state`, "requested")
}

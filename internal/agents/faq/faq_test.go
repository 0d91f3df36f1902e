package faq_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/faq"
	. "chatgateway/internal/testkit/agentstest"
)

const (
	noMatch = "I have no answer to that, so I have asked a person to help."
	person  = "I have asked a person to help."

	shipping = "Three to five days within Europe."
	returns  = "Send it back within **30 days** for a refund."
	password = "Run:\n\n```sh\n# not a heading\nshop reset\n```"
	hours    = "Nine to five, Monday to Friday."

	shop = "---\ntitle: FAQ\n---\n# Shop\n\n## How long does shipping take?\n## When will my order arrive?\n\n" +
		shipping +
		"\n\n## Can I *return* an item? ##\n\n<!-- check with legal -->\n" + returns +
		"\n\nHow do I reset my password?\n---\n" + password +
		"\n\n## Opening hours\n" + hours +
		"\n## Сколько стоит доставка?\nБесплатно." +
		"\n## 如何申请退款？\n请联系我们。" +
		"\n## 営業時間を教えてください\n九時からです。\n## Où est le café ?\nEn bas."
)

var unanswered = Outcome{Texts: []string{noMatch}, Handoff: true}

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "faq.md")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, s faq.Settings) agents.Caller {
	t.Helper()
	caller, err := faq.New(s, agents.Env{})
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func TestLookUp(t *testing.T) {
	caller := open(
		t,
		faq.Settings{File: write(t, shop), PersonPhrases: []string{"Mänskliga tack"}, Lines: faq.Lines{Greeting: "Hej!"}},
	)
	for want, questions := range map[string][]string{
		shipping: {
			"how long is shipping", "Hi, when does my order arrive?",
			"I bought two lamps on Tuesday for my aunt. How long will they take to ship?",
		},
		returns:      {"returns?", "I want to return these items", "can I get a refund"},
		password:     {"I forgot my password, how do I reset it", "PASSWORD RESET"},
		hours:        {"what are your opening hours?", "are you open on Monday?"},
		"Бесплатно.": {"сколько стоит доставку заказать"},
		"请联系我们。":     {"我想申请退款", "退款"},
		"九時からです。":    {"営業時間は？"},
		"En bas.":    {"ou est le cafe"},
		"Hej!":       {"hi", "Good morning!", "hello, how are you?", "Привет", "你好"},
		"You're welcome.": {
			"thanks", "Thank you very much!", "ok great, thanks a lot", "danke", "no thanks", "Thanks, that solved it",
		},
	} {
		for _, question := range questions {
			t.Run(question, func(t *testing.T) { Expect(t, caller, Turn(question), Says(want)) })
		}
	}
	for _, question := range []string{
		"What is the weather on Mars?", "my order was damaged and smells of smoke", "how long is a piece of string",
		"it does not work", "is it fixed?", "thanks, but why?", "check with legal", "今天天气怎么样",
	} {
		t.Run(question, func(t *testing.T) { Expect(t, caller, Turn(question), unanswered) })
	}
	for _, wish := range []string{
		"human", "A person, please!", "Can I talk to someone about shipping?", "I'd like a real person", "MÄNSKLIGA, tack",
	} {
		t.Run(wish, func(t *testing.T) { Expect(t, caller, Turn(wish), Outcome{Texts: []string{person}, Handoff: true}) })
	}
	for _, nod := range []string{"ok", "👍", "got it"} {
		t.Run(nod, func(t *testing.T) { Expect(t, caller, Turn(nod), Outcome{}) })
	}
}

func TestTurns(t *testing.T) {
	caller := open(t, faq.Settings{File: write(t, shop)})
	Expect(t, caller, Turn("hi", "opening hours?", "returns?", "opening hours"), Says(hours, returns))
	Expect(t, caller, Turn("returns?", "do you sell llamas?"), Outcome{Texts: []string{returns, noMatch}, Handoff: true})

	titled := Turn("See the title.")
	titled.Conversation.Title = "Password reset"
	Expect(t, caller, titled, Says(password))

	photo := Turn("")
	photo.Messages[0].Attachments = []agents.Attachment{{Name: "a.png"}}
	Expect(t, caller, photo, unanswered)

	waiting := Turn("and alpacas?")
	waiting.Conversation.Handoff.State, waiting.History = "requested", []agents.Message{Said(channels.RoleAgent, noMatch)}
	Expect(t, caller, waiting, Outcome{Handoff: true})
}

func TestHoweverTheFileWasSaved(t *testing.T) {
	windows := strings.ReplaceAll(shop, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, content := range []string{windows, "\ufeff" + shop, wide} {
		Expect(t, open(t, faq.Settings{File: write(t, content)}), Turn("reset password", "退款"),
			Says(password, "请联系我们。"))
	}
}

func TestOneSectionIsEnough(t *testing.T) {
	caller := open(t, faq.Settings{File: write(t, "# Opening hours\n"+hours)})
	Expect(t, caller, Turn("your hours?"), Says(hours))
	Expect(t, caller, Turn("your prices?"), unanswered)
}

func TestDefaultFile(t *testing.T) {
	caller := open(t, faq.Settings{})
	for question, want := range map[string]string{
		"what is this?":                      "sits between",
		"Tell me about Chat Gateway":         "sits between",
		"how can I connect my agent":         "gateway check",
		"can I use Ollama?":                  "gateway check",
		"how does a person take over":        "/console",
		"How can an operator take over?":     "/console",
		"do you support Slack?":              "Telegram",
		"does it work with postgres":         "SQLite",
		"are you a bot":                      "look-up",
		"hello":                              "“What is Chat Gateway?”",
		"I want to talk to a person":         person,
		"what is the capital of Mongolia?":   noMatch,
		"I need a refund for my last order.": noMatch,
	} {
		answer, err := caller.Call(t.Context(), Turn(question))
		if err != nil || len(answer.Reply.Messages) != 1 || !strings.Contains(answer.Reply.Messages[0].Text, want) {
			t.Errorf("%q got %+v, %v; want %q", question, answer.Reply.Messages, err, want)
		}
	}
}

func TestFaultyFiles(t *testing.T) {
	for problem, path := range map[string]string{
		"no such file":       filepath.Join(t.TempDir(), "gone.md"),
		"is a directory":     t.TempDir(),
		"has no heading":     write(t, "Just text.\n\n#\n\n## Nothing below"),
		"over 1048576 bytes": write(t, "# A\n"+strings.Repeat("a ", 1<<19)),
	} {
		_, err := faq.New(faq.Settings{File: path}, agents.Env{})
		if fault, ok := errors.AsType[*channels.SettingError](
			err,
		); !ok || fault.Key != "file" ||
			!strings.Contains(fault.Problem, problem) {
			t.Errorf("got %v, want %q", err, problem)
		}
	}
}

func FuzzLookUp(f *testing.F) {
	f.Add(shop, "hi. when? 退")
	f.Add("a\n=\nb\n<!-- c", "a")
	f.Fuzz(func(t *testing.T, content, question string) {
		caller, err := faq.New(faq.Settings{File: write(t, content)}, agents.Env{})
		if err != nil {
			return
		}
		if answer, err := caller.Call(t.Context(), Turn(question)); err != nil || answer.Reply.Check() != nil {
			t.Errorf("got %+v, %v", answer, err)
		}
	})
}

func TestWhatLooksLikeAHeadingIsOne(t *testing.T) {
	const code = "```\n##\u00a0kept\n```\n#1 in town"
	for _, marks := range []string{"##\u00a0", "##\u3000", "##\u202f", "\u200b## ", "##\u200b ", "\u00a0## ", "##"} {
		caller := open(t, faq.Settings{File: write(t, "## Shipping\n"+shipping+"\n"+marks+"Returns\n"+code)})
		Expect(t, caller, Turn("shipping"), Says(shipping))
		Expect(t, caller, Turn("returns"), Says(code))
	}
}

func TestOnlyAPartysOwnTitleIsAQuestion(t *testing.T) {
	caller := open(t, faq.Settings{File: write(t, "## Is there a free trial?\nYes.\n## Whose turn is it?\nYours.")})
	Expect(t, caller, agents.TrialTurn("Do you sell lamps?", time.Now(), time.Minute), unanswered)
	group := Turn("Do you sell lamps?")
	group.Conversation.Kind, group.Conversation.Title = "telegram", "Free trial"
	Expect(t, caller, group, unanswered)
}

func TestAFewWordsAreLookedUpByWhatTheyQuote(t *testing.T) {
	caller := open(t, faq.Settings{File: write(t, shop)})
	turn := Turn("Same here!")
	turn.Messages[0].Context = []channels.Excerpt{{Kind: channels.Quote, Text: "How do I reset my password?"}}
	Expect(t, caller, turn, Says(password))

	turn.History = []agents.Message{{Kind: "message", Text: password}}
	Expect(t, caller, turn, unanswered)
}

func TestASectionThatHalfFitsGivesWayToAPassageNamedForTheQuestion(t *testing.T) {
	const agent, telegram = "Name it in a channel, such as Telegram or Slack.", "Make a bot."
	caller := open(t, faq.Settings{File: write(t, "## How do I connect an agent?\n"+agent)})
	for question, want := range map[string]string{
		"How do I connect Telegram?":             telegram,
		"How do I connect Slack?":                agent,
		"How do I connect an agent to Telegram?": agent,
	} {
		turn := Turn(question)
		turn.Passages = []agents.Passage{{Title: "Telegram", Heading: "Connect", Text: telegram}}
		t.Run(question, func(t *testing.T) { Expect(t, caller, turn, Says(want)) })
	}
}

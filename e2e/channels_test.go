package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin"
)

// platform is one kind of channel as the shared suite drives it: one party in one thread.
type platform struct {
	// keys configure the channel "it", and account is the lead's id on the platform.
	keys, account string
	// ready, if set, waits until the gateway can hear the platform.
	ready func()
	// say has the party write, and returns a way to deliver the same event again.
	say func(g *apptest.Gateway, text string) (again func())
	// forge sends an event with a wrong signature.
	forge func(g *apptest.Gateway) apptest.Answer
	// operatorSays writes on the platform itself. It is nil where operators cannot.
	operatorSays func(g *apptest.Gateway, text string)
	// echo delivers the last reply back as an event. It is nil where the platform does that by itself, or never.
	echo  func(g *apptest.Gateway)
	shown func() []string
	// messages is shown, with files and buttons.
	messages func() []standin.Shown
	// press has the party press a button, and is nil where choices are a list.
	press func(g *apptest.Gateway, label string)
	// uploads says that files arrive as such, and bold is how **invoice** does.
	uploads bool
	bold    string
	// linksAsText says that a choice with a url cannot stand among the buttons.
	linksAsText bool
	// These spoil the next send: a rate limit, a refusal, and a connection that breaks after it took effect.
	limit, refuse, drop func()
	// afterDrop is the state that such a delivery ends in.
	afterDrop string
	// to is an address that can be written to first, if any, and answerFirst has its owner answer.
	to          string
	answerFirst func(g *apptest.Gateway, text string)
}

// subject is a platform with a gateway on it.
type subject struct {
	*rig
	platform
}

func (s subject) thread() string {
	s.T.Helper()
	return "/v1/conversations/" + s.Await("/v1/conversations", "items.#", "1").Text("items.0.id")
}

func (s subject) ask(text string) claimedTurn {
	s.T.Helper()
	s.say(s.Gateway, text)
	return s.nextTurn()
}

// wantShown waits for the agent's deliveries to reach these states, and checks what the party sees.
func (s subject) wantShown(states string, texts ...string) {
	s.T.Helper()
	s.Await(s.thread()+"/entries", agentEntry+"#.delivery.state", apptest.JSON(strings.Fields(states)))
	apptest.Until(s.T, "the replies show", func() bool { return len(s.shown()) >= len(texts) })
	if got := s.shown(); !slices.EqualFunc(got, texts, strings.Contains) {
		s.T.Fatalf("the party sees %q, want %q", got, texts)
	}
}

func TestEveryChannelKindKeepsThePromises(t *testing.T) {
	t.Parallel()
	suite := map[string]func(*testing.T, subject){
		"an operator writes first, once, and gets the answer": func(t *testing.T, s subject) {
			first := `{"id": "1", "channel": "it", "to": "` + s.to + `", "title": "Your order", "text": "It has left."}`
			if s.to == "" {
				s.Post("/v1/conversations", first).Expect(http.StatusUnprocessableEntity, "cannot_address")
				return
			}
			id := s.Post("/v1/conversations", first).Expect(http.StatusCreated).Has("handoff.operator", "lead").Text("id")
			s.Post("/v1/conversations", first).Expect(http.StatusOK).Has("id", id)
			s.Await(s.thread()+"/entries", `items.#(kind=="message")#.delivery.state`, `["sent"]`)
			if shown := s.shown(); len(shown) != 1 || !strings.Contains(shown[0], "It has left.") {
				t.Fatalf("the party sees %q", shown)
			}
			s.answerFirst(s.Gateway, "Thanks")
			s.Await("/v1/conversations", "items.#.[id,unanswered]", `[["`+id+`",1]]`)
			s.expectNoTurn()
		},
		"a rating by choice reopens nothing": func(_ *testing.T, s subject) {
			s.ask("Hello").say("Hi")
			s.wantShown("sent", "Hi")
			s.Post(s.thread()+"/close", "").Expect(http.StatusOK)
			s.Await(s.thread()+"/entries", `items.#(kind=="notice").delivery.state`, "sent")
			if s.press != nil {
				s.press(s.Gateway, "★★★★")
			} else {
				s.say(s.Gateway, "4")
			}
			s.Await(s.thread(), "score", "4").Has("closed", "true", "unanswered", "0")
		},
		"a forged event writes nothing": func(_ *testing.T, s subject) {
			s.forge(s.Gateway).Expect(http.StatusUnauthorized, "bad_signature")
			s.Get("/v1/channels/it/events").Has("items", "[]")
			s.Get("/v1/quarantine").Has("items", "[]")
		},
		"a duplicate and an own echo make no entry": func(_ *testing.T, s subject) {
			again := s.say(s.Gateway, "Hello")
			again()
			s.nextTurn().say("Hi")
			s.wantShown("sent", "Hi")
			if s.echo != nil {
				s.echo(s.Gateway)
			}
			again()
			s.ask("Thanks").Has("messages.#", "1")
			s.Get(s.thread()+"/entries").Has("items.#.author.role", `["party","agent","party"]`)
		},
		"replies keep their order through a rate limit": func(_ *testing.T, s subject) {
			turn := s.ask("Hello")
			s.limit()
			turn.say("one", "two", "three")
			s.wantShown("sent sent sent", "one", "two", "three")
			s.Get("/v1/deliveries").Has("items.#.attempts", "[1,1,2]")
		},
		"a permanent failure is visible and blocks nothing": func(_ *testing.T, s subject) {
			turn := s.ask("Hello")
			s.refuse()
			turn.say("one", "two")
			s.wantShown("failed sent", "two")
			s.Get(s.thread()).Has("handoff.state", "requested")
		},
		"an unknown outcome shows once": func(_ *testing.T, s subject) {
			turn := s.ask("Hello")
			s.drop()
			turn.say("one", "two")
			s.wantShown(s.afterDrop+" sent", "one", "two")
		},
		"a takeover silences the agent": func(_ *testing.T, s subject) {
			turn := s.ask("Hello")
			if s.operatorSays != nil {
				s.operatorSays(s.Gateway, "I have this")
				s.Await(s.thread(), "handoff.operator", "lead")
			}
			s.Post(s.thread()+"/messages", `{"text": "From the desk"}`).Expect(201)
			turn.say("Too late").Has("messages.0.decision", "suppress")
			s.wantShown("withdrawn", "From the desk")
		},
	}
	onEveryPlatform(t, suite)
}

func onEveryPlatform(t *testing.T, suite map[string]func(*testing.T, subject)) {
	for variant, start := range platforms() {
		kind, _, _ := strings.Cut(variant, "-")
		for name, test := range suite {
			t.Run(variant+"/"+name, func(t *testing.T) {
				t.Parallel()
				p := start(t)
				g := apptest.Start(t, fmt.Sprintf(`
operators:
  lead: {name: Lead, roles: [owner], token: "${OWNER_TOKEN}", accounts: {%s}}
agents:
  bot: {kind: pull, token: "${WORKER_TOKEN}"}
channels:
  it: {kind: %s, agent: bot, debounce: 0s, ask_rating: true, %s}`, p.account, kind, p.keys))
				if p.ready != nil {
					p.ready()
				}
				test(t, subject{&rig{Gateway: g}, p})
			})
		}
	}
}

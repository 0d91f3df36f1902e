package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/discordtest"
)

const discordMention = "<@" + discordtest.BotID + "> "

func discordAda() discordtest.User  { return discordtest.User{ID: "101", Name: "ada"} }
func discordBob() discordtest.User  { return discordtest.User{ID: "102", Name: "bob"} }
func discordLead() discordtest.User { return discordtest.User{ID: "201", Name: "lead"} }
func discordMod() discordtest.User {
	return discordtest.User{ID: "202", Name: "mod", Roles: []string{"700"}}
}

// discordRig is a gateway with the channel guild, between a stand-in for Discord and an agent.
type discordRig struct {
	*apptest.Gateway
	discord *discordtest.Server
	agent   *apptest.Peer
}

const discordConfig = `
operators:
  lead: {name: Lead, roles: [owner], token: "${OWNER_TOKEN}", accounts: {discord: "201"}}
agents:
  bot: {kind: webhook, url: %q, secret: "${SECRET}", max_attempts: 1}
channels:
  guild: {kind: discord, agent: bot, application_id: %s, api_url: %q, operator_roles: [700], debounce: 0s, %s}
`

// launchDiscord starts a channel with the given keys and no way in but those.
func launchDiscord(t *testing.T, discord *discordtest.Server, script func(*apptest.Call), keys ...string) discordRig {
	t.Helper()
	agent := apptest.NewPeer(t, script)
	config := fmt.Sprintf(discordConfig, agent.URL, discordtest.ApplicationID, discord.URL, strings.Join(keys, ", "))
	return discordRig{apptest.Start(t, config), discord, agent}
}

// startDiscord runs the test in parallel, and waits for the websocket.
func startDiscord(t *testing.T, script func(*apptest.Call), keys ...string) discordRig {
	t.Helper()
	t.Parallel()
	discord := discordtest.New(t, discordtest.Options{PostWindow: time.Second})
	r := launchDiscord(t, discord, script,
		append(keys, "token: "+discordtest.Token, "public_key: '"+discord.PublicKey+"'")...)
	r.awaitUp()
	return r
}

func (r discordRig) awaitUp() {
	r.T.Helper()
	r.discord.AwaitConnected()
	r.Await("/v1/channels", "items.0.connection.up", "true")
}

// conversation waits for the conversation with a key, and returns its path.
func (r discordRig) conversation(key string) string {
	r.T.Helper()
	item := fmt.Sprintf(`items.#(key==%q)`, key)
	return "/v1/conversations/" + r.Await("/v1/conversations", item+".key", key).Text(item+".id")
}

func (r discordRig) awaitTexts(conversation, role string, texts ...string) {
	r.T.Helper()
	r.Await(conversation+"/entries", fmt.Sprintf(`items.#(kind=="message")#|#(author.role==%q)#.text`, role),
		apptest.JSON(texts))
}

func (r discordRig) awaitDeliveries(conversation string, states ...string) apptest.Answer {
	r.T.Helper()
	return r.Await(conversation+"/entries", `items.#(author.role=="agent")#.delivery.state`, apptest.JSON(states))
}

func (r discordRig) wantShown(room string, texts ...string) {
	r.T.Helper()
	if shown := r.discord.AwaitBotTexts(room, len(texts)); !slices.Equal(shown, texts) {
		r.T.Fatalf("Discord shows %q, want %q", shown, texts)
	}
}

func (r discordRig) wantResponse(in *discordtest.Interaction, words string) {
	r.T.Helper()
	if shown := r.discord.AwaitOriginal(in).Content; !strings.Contains(shown, words) {
		r.T.Fatalf("the command was answered with %q, want %q in that", shown, words)
	}
}

func (r discordRig) deliver(in *discordtest.Interaction) apptest.Answer {
	r.T.Helper()
	return r.Send(http.MethodPost, "/hooks/guild", r.discord.Sign(in.Body, time.Now()), in.Body)
}

// overHTTP uses a command by way of the hook.
func (r discordRig) overHTTP(room string, by discordtest.User, command, value string) *discordtest.Interaction {
	r.T.Helper()
	in := r.discord.Use(room, by, command, value)
	r.discord.Responded(in, []byte(r.deliver(in).Expect(200).Raw))
	return in
}

func (r discordRig) thinking() func(text string) string { return thinking(r.Gateway, r.agent) }

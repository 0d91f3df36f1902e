package discord

import (
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"chatgateway/channels"
)

func fuzzedAdapter(f *testing.F) (*adapter, ed25519.PrivateKey) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := hex.EncodeToString(private.Public().(ed25519.PublicKey))
	built, err := New(Settings{ApplicationID: "9", PublicKey: public, OperatorRoles: []string{staffRole}}, channels.Env{})
	if err != nil {
		f.Fatal(err)
	}
	return built.(*adapter), private
}

func FuzzAnInteractionGetsAResponseAndOnlyStaffTakeOver(f *testing.F) {
	a, private := fuzzedAdapter(f)
	f.Add(`{"type": 1}`)
	f.Add(`{"type": 3, "id": "5", "token": "t", "channel_id": "2", "user": {"id": "3"}, "data": {"custom_id": "a"}}`)
	for _, command := range []string{commandAsk, commandHuman, commandTakeover, commandHandback} {
		f.Add(`{"type": 2, "id": "5", "token": "t", "guild_id": "1", "channel": {"id": "2", "type": 0},
			"member": {"user": {"id": "3"}, "roles": ["700"]},
			"data": {"name": "` + command + `", "options": [{"value": "4"}]}}`)
	}
	f.Fuzz(func(t *testing.T, body string) {
		stamp := strconv.FormatInt(time.Now().Unix(), 10)
		header := http.Header{
			"X-Signature-Timestamp": {stamp},
			"X-Signature-Ed25519":   {hex.EncodeToString(ed25519.Sign(private, []byte(stamp+body)))},
		}
		in, err := a.Receive(t.Context(), channels.Request{Header: header, Body: []byte(body), At: time.Now()})
		if codeOf(err) == channels.Malformed {
			return
		}
		same(t, "the error", err, nil)
		if answer := in.Respond(channels.Receipt{Status: channels.Accepted}, nil); answer == nil || !json.Valid(answer.JSON) {
			t.Fatalf("the response is %v", answer)
		}
		switch ev := in.Event; {
		case ev.Ignore != "":
		case ev.Pressed != "":
			_, err := routeOf(channels.Part{Route: ev.Route})
			same(t, "a party's press can be answered", err == nil && ev.Party.ID != "" && ev.Operator == nil, true)
		case ev.ID == "" || ev.Thread.Key == "" || ev.Party.ID == "":
			t.Fatalf("%+v is not whole", ev)
		case ev.Action == channels.Say:
			to, err := routeOf(channels.Part{Route: ev.Route})
			same(t, "it can be answered", err == nil && to.Token != "" && ev.Text != "", true)
		case ev.Action != channels.Ask && ev.Operator == nil:
			t.Fatalf("%+v has no operator", ev)
		}
	})
}

func FuzzAMessageIsChatterOrCanBeAnswered(f *testing.F) {
	a, _ := fuzzedAdapter(f)
	f.Add(
		`{"id": "5", "author": {"id": "3"}, "content": "<@9> hi <@!4>\nmore", "mentions": [{"id": "4", "username": "bob"}]}`,
		uint8(0),
	)
	f.Add(
		`{"id": "5", "author": {"id": "3"}, "message_snapshots": [{"message": {"content": "a\nb"}}], `+
			`"sticker_items": [{"name": "x"}]}`,
		uint8(1),
	)
	f.Add(
		`{"id": "5", "author": {"id": "3"}, "member": {"roles": ["700"]}, `+
			`"referenced_message": {"id": "4", "author": {"id": "2"}}, "content": "a"}`,
		uint8(2),
	)
	f.Add(`{"id": "5", "author": {"id": "3"}, "poll": {"question": {"text": "a"}},
		"embeds": [{"title": "b"}], "components": [{"items": [1]}]}`, uint8(1))
	f.Fuzz(func(t *testing.T, body string, where uint8) {
		var m message
		var in room
		rooms := []string{
			`{"id": "2", "guild_id": "1"}`,
			`{"id": "2", "type": 1}`,
			`{"id": "2", "guild_id": "1", "type": 11}`,
		}
		if json.Unmarshal([]byte(body), &m) != nil || json.Unmarshal([]byte(rooms[int(where)%len(rooms)]), &in) != nil ||
			m.ID == "" ||
			!m.fromPerson() {
			t.Skip()
		}
		ev, concerns := a.rules.translate(&m, in, identity{user: "9"})
		if !concerns || ev.Ignore != "" || ev.KnownOnly {
			return
		}
		to, err := routeOf(channels.Part{Route: ev.Route})
		if err != nil || to.Room != in.ID || ev.Thread.Key == "" || !json.Valid(ev.Metadata) || summary(ev) == "" {
			t.Fatalf("%+v cannot be answered: %v", ev, err)
		}
		if to.Starter != "" && (strings.TrimSpace(to.Title) == "" || utf8.RuneCountInString(to.Title) > maxThreadName) {
			t.Fatalf("Discord would refuse a thread named %q", to.Title)
		}
	})
}

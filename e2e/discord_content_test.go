package e2e

import (
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/discordtest"
	"chatgateway/sqlstore"
)

func (r discordRig) wantInvoice(room string) {
	r.T.Helper()
	want := []standin.Shown{
		{
			Text: "Here is your **invoice**.\n\n- [Billing](<https://shop.example/billing>)",
			Buttons: []standin.Button{
				{Label: "I have paid"}, {Label: "Remind me later"}, {Label: "Pay now", URL: "https://shop.example/pay"},
			},
		},
		{Files: []standin.File{{Name: "invoice.pdf", Data: []byte(invoiceBytes)}}},
	}
	if shown := r.discord.AwaitShown(room, 2); !reflect.DeepEqual(shown, want) {
		r.T.Fatalf("Discord shows %q, want %q", shown, want)
	}
}

func TestDiscordShowsFilesAndButtonsAndAPressCountsOnce(t *testing.T) {
	r := startDiscord(t, nil)
	thread := r.discord.Say(discordtest.General, discordAda(), discordMention+"My invoice?").ID
	r.discord.Inject(discordtest.Fault{Method: http.MethodPost, Path: "/messages", Skip: 1, Apply: true, Drop: true})
	r.agent.Next().Respond(http.StatusOK, invoiceReply)
	conversation := r.conversation(thread)
	r.awaitDeliveries(conversation, "sent")
	r.wantInvoice(thread)

	r.discord.Press(thread, discordAda(), "I have paid")
	r.discord.Press(thread, discordAda(), "I have paid")
	turn := r.agent.Next()
	turn.Has(messageList, `["I have paid"]`, "messages.0.choice.id", "paid")
	r.discord.Deny(discordtest.General, discordgo.PermissionAttachFiles)
	turn.Respond(http.StatusOK, `{"messages": [{"text": "#### Thanks @everyone",
		"attachments": [{"name": "receipt.txt", "data": "b2s="}]}]}`)
	if texts := r.discord.AwaitBotTexts(thread, 4); texts[2] != "**Thanks @everyone**" ||
		!strings.HasPrefix(texts[3], "📎 [receipt.txt](<http") || len(r.discord.Pings()) > 0 {
		t.Errorf("Discord shows %q, and pinged %q", texts, r.discord.Pings())
	}

	r.Post(conversation+"/takeover", "{}").Expect(200)
	r.discord.Press(thread, discordAda(), "Remind me later")
	r.awaitTexts(conversation, "party", "My invoice?", "I have paid", "Remind me later")
}

func TestDiscordAnswersAPressOverHTTPWithoutABot(t *testing.T) {
	t.Parallel()
	discord := discordtest.New(t, discordtest.Options{})
	r := launchDiscord(t, discord, nil, "public_key: '"+discord.PublicKey+"'")
	r.overHTTP(discordtest.General, discordAda(), "ask", "My invoice?")
	r.agent.Next().Respond(http.StatusOK, invoiceReply)
	r.wantInvoice(discordtest.General)
	press := func(by discordtest.User, change *strings.Replacer) *discordtest.Interaction {
		in := discord.Tap(discordtest.General, by, "I have paid")
		in.Body = []byte(change.Replace(string(in.Body)))
		discord.Responded(in, []byte(r.deliver(in).Expect(200).Raw))
		return in
	}
	r.wantResponse(press(discordBob(), strings.NewReplacer()), "for someone else")
	r.wantResponse(press(discordAda(), strings.NewReplacer(`"custom_id":"`, `"custom_id":"x`)), "no longer works")
	press(discordAda(), strings.NewReplacer())
	apptest.Echo(r.agent.Next())
	if texts := discord.AwaitBotTexts(discordtest.General, 3); texts[2] != "re: I have paid" {
		t.Errorf("Discord shows %q", texts)
	}
	r.Get("/v1/quarantine").Has("items.#", "0")
}

func TestDiscordEditsAndDeletionsAreOnRecord(t *testing.T) {
	r := startDiscord(t, apptest.Echo)
	old := r.discord.Say(discordtest.General, discordBob(), "Long ago")
	r.discord.Update(old, func(m *discordtest.Message) { // and is pinned only now
		m.Content, m.EditedAt = discordMention+m.Content, new(time.Now().Add(-time.Hour))
	})
	first := r.discord.Say(discordtest.General, discordAda(), "Why?")
	r.discord.Edit(first, "Why not?")
	r.discord.Edit(first, discordMention+"Why not?")
	r.wantShown(first.ID, "re: Why not?")
	second := r.discord.Say(first.ID, discordAda(), "And how?")
	r.wantShown(first.ID, "re: Why not?", "re: And how?")
	aside := r.discord.Say(first.ID, discordAda(), "<@102> look")

	r.discord.Unfurl(second)
	r.discord.Edit(second, discordMention+"And when?")
	r.discord.Unfurl(second)
	r.discord.Edit(first, "Never mind")
	r.discord.Delete(first)
	r.discord.Delete(second, aside)
	r.Await(r.conversation(first.ID)+"/entries", `items.#(kind=="deletion")#.of`, "[1,3,5]").
		Has(`items.#(kind=="edit")#.text`, `["And when?","Never mind"]`)
	r.Get("/v1/conversations").Has("items.#", "1")
	r.wantShown(first.ID, "re: Why not?", "re: And how?")
}

func TestDiscordCatchUpTakesAnEditedMessageForAnEdit(t *testing.T) {
	r := startDiscord(t, apptest.Echo)
	post := r.discord.Post(discordAda(), "Help", discordMention+"Why?")
	r.wantShown(post, "re: Why?")
	conversation := r.conversation(post)
	r.awaitDeliveries(conversation, "sent")
	r.Stop()
	r.forgetCursors()
	r.discord.Edit(discordtest.Message{ID: post, ChannelID: post}, discordMention+"Why not?")
	r.discord.Edit(r.discord.Say(post, discordAda(), "Hwo?"), "How?")
	r.Start()
	r.wantShown(post, "re: Why?", "re: How?")
	r.Get(conversation+"/entries").Has(`items.#(kind=="edit")#.text`, `["Why not?"]`)
	r.Get("/v1/quarantine").Has("items.#", "0")
}

// forgetCursors has every room read again, as happens to the quietest when there are too many.
func (r discordRig) forgetCursors() {
	db := dbtest.Open(r.T, r.Database, sqlstore.Options{})
	defer db.Close()
	need.NoError(r.T, db.Write(r.T.Context(), func(tx *sqlstore.Tx) error {
		_, err := tx.Exec(`DELETE FROM channel_values WHERE name LIKE 'cursor/%'`)
		return err
	}))
}

func TestDiscordRepeatsNoFileOfAnAskAfterARestart(t *testing.T) {
	r := startDiscord(t, nil)
	in := r.discord.Invoke(discordtest.General, discordAda(), "ask", "My invoice?")
	r.discord.Await("the response", func() bool { return r.discord.Original(in).ID != "" })
	// A follow-up takes no nonce, so only the look-up can tell.
	r.discord.Inject(discordtest.Fault{Method: http.MethodPost, Path: in.Token, Apply: true, Drop: true})
	r.agent.Next().Respond(http.StatusOK, invoiceReply)
	r.wantInvoice(discordtest.General)
	r.Restart()
	r.awaitDeliveries(r.conversation(discordtest.General+":"+discordAda().ID), "sent")
	r.wantInvoice(discordtest.General)
}

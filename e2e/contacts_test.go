package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

// postAs has a named party write in a thread of a webhook channel.
func postAs(g *apptest.Gateway, channel, thread, party, name, text string) apptest.Answer {
	g.T.Helper()
	body := fmt.Sprintf(`{"conversation": %q, "party": {"id": %q, "name": %q}, "text": %q}`, thread, party, name, text)
	return g.Hook(channel, url.QueryEscape(thread+party+text[:min(len(text), 20)]), body)
}

func contactOf(c *apptest.Client, conversation string) string {
	c.T.Helper()
	return "/v1/contacts/" + c.Get(conversation).Text("contact_id")
}

func contactID(path string) string { return strings.TrimPrefix(path, "/v1/contacts/") }

func TestPartiesJoinOneContactOnlyByAMergeThatCanBeUndone(t *testing.T) {
	withRig(t, setup{pull: true, more: supportTeam}, func(_ *testing.T, r *rig) {
		first := apptest.Conversation(postAs(r.Gateway, "app", "a", "ann@example.org", "Ann Åberg", "One"))
		again := apptest.Conversation(postAs(r.Gateway, "app", "b", "ann@example.org", "Ann Åberg", "Two"))
		inShop := apptest.Conversation(postAs(r.Gateway, "shop", "c", "ANN@example.org", "田中太郎", "Three"))
		ann, other := contactOf(r.Client, first), contactOf(r.Client, inShop)
		outsider := r.As(outsiderToken)
		wantListed(r.Client, "contact="+contactID(ann), again, first)
		r.Get(ann).Has("name", "Ann Åberg", "parties.#", "1", "suggestions.#.id", `["`+contactID(other)+`"]`)
		outsider.Get(other).Has("suggestions", "[]")
		outsider.Get(ann).Expect(http.StatusNotFound)
		outsider.Post(other+"/merge", `{"with": "`+contactID(ann)+`"}`).Expect(http.StatusNotFound)

		r.Do(http.MethodPatch, ann, `{"attributes": {"plan": "pro", "seats": 3}}`).Expect(http.StatusOK)
		r.Do(http.MethodPatch, other, `{"attributes": {"plan": "free", "customer": "K-77"}}`)
		for range 2 {
			r.Post(ann+"/merge", `{"with": "`+contactID(other)+`"}`).Expect(http.StatusOK).
				Has("attributes", `{"customer":"K-77","plan":"pro","seats":3}`, "history.#.[action,operator]", `[["merge","lead"]]`)
		}
		r.Get(other).Has("id", contactID(ann), "parties.#.channel", `["shop","app"]`)
		wantListed(r.Client, "contact="+contactID(ann), inShop, again, first)
		wantListed(r.Client, "contact="+contactID(ann)+"&q=two", again)
		for _, text := range []string{"", "aberg", "ab ann@exam", "k-77", "太郎"} {
			r.Get("/v1/contacts?q="+url.QueryEscape(text)).Has("items.#.id", `["`+contactID(ann)+`"]`)
		}
		outsider.Get("/v1/contacts").Has("items.#.[name,parties.#]", `[["田中太郎",1]]`)
		outsider.Get("/v1/contacts?q=aberg").Has("items", "[]")
		wantListed(outsider, "contact="+contactID(ann), inShop)
		outsider.Post(ann+"/split", `{"channel": "app", "party_id": "ann@example.org"}`).Expect(http.StatusNotFound)

		r.Post(ann+"/split", `{"channel": "shop", "party_id": "ANN@example.org"}`).Expect(http.StatusOK).
			Has("id", contactID(other), "attributes", `{"customer":"K-77","plan":"free"}`)
		r.Do(http.MethodPatch, ann, `{"name": "Anna", "attributes": {"seats": null}}`).
			Has("attributes", `{"plan":"pro"}`, "history.#.action", `["split","merge"]`)
		r.Get(first).Has("contact_name", "Anna")
		page := r.Get("/v1/contacts?limit=1").Has("items.0.id", contactID(other))
		r.Get("/v1/contacts?cursor="+page.Text("next_cursor")).Has("items.#.name", `["Anna"]`)

		r.Do(http.MethodDelete, first, "")
		r.Get(ann).Expect(http.StatusOK)
		r.Do(http.MethodDelete, again, "")
		r.Get(ann).Expect(http.StatusNotFound)
	})
}

func TestASplitLeavesNobodyWithAnothersNameOrAttributes(t *testing.T) {
	withRig(t, setup{pull: true}, func(_ *testing.T, r *rig) {
		conversations := map[string]string{}
		contact := func(party string) string { return contactOf(r.Client, conversations[party]) }
		merge := func(party, other string) apptest.Answer {
			return r.Post(contact(party)+"/merge", `{"with": "`+contactID(contact(other))+`"}`)
		}
		for _, party := range []string{"ann", "bob", "cy"} {
			conversations[party] = apptest.Conversation(postAs(r.Gateway, "app", party, party, "", "Hello"))
			r.Do(http.MethodPatch, contact(party), fmt.Sprintf(`{"name": "Dr %s", "attributes": {%[1]q: "%[1]s7"}}`, party))
		}
		merge("ann", "bob").Expect(http.StatusOK)
		merge("ann", "cy").Expect(http.StatusOK)

		r.Post(contact("ann")+"/split", `{"channel": "app", "party_id": "ann"}`).
			Has("name", "Dr ann", "attributes", `{"ann":"ann7"}`, "parties.#", "1", "history.0.action", "split")
		r.Get(contact("cy")).
			Has("name", "Dr bob", "attributes", `{"bob":"bob7","cy":"cy7"}`, "parties.#", "2", "history.0.party_id", "ann")
		r.Get("/v1/contacts?q=ann7").Has("items.#.name", `["Dr ann"]`)
		r.Post(contact("cy")+"/split", `{"channel": "app", "party_id": "cy"}`).Has("attributes", `{"cy":"cy7"}`)
		r.Get(contact("bob")).Has("attributes", `{"bob":"bob7"}`)

		var many []string
		for i := range 49 {
			many = append(many, fmt.Sprintf(`"a%d": 1`, i))
		}
		r.Do(http.MethodPatch, contact("ann"), `{"attributes": {`+strings.Join(many, ",")+`}}`).Expect(http.StatusOK)
		merge("ann", "bob").Expect(http.StatusBadRequest)
	})
}

func TestAnAgentGetsAContactOnlyForAVerifiedParty(t *testing.T) {
	withWidget(t, "", "", func(_ *testing.T, r *widgetRig) {
		for identity, plan := range map[string]string{signIdentity("42", time.Hour): "gold", "": ""} {
			visitor := r.visitor(identity)
			conversation := apptest.Conversation(visitorSays(visitor, "1", "Hello"))
			r.agent.Next().Reply()
			r.Do(http.MethodPatch, contactOf(r.Client, conversation), `{"attributes": {"plan": "gold"}}`).Expect(http.StatusOK)
			visitorSays(visitor, "2", "My plan?")
			turn := r.agent.Next()
			turn.Has("contact.attributes.plan", plan)
			turn.Reply()
		}
	})
}

func TestAContactIsExportedAndForgottenAlsoInOthersThreads(t *testing.T) {
	withRig(t, setup{pull: true, channelKeys: "limits: {chars_per_message: 60},"}, func(t *testing.T, r *rig) {
		own := apptest.Conversation(postAs(r.Gateway, "app", "a", "zelda", "Zelda Quux", "Hello from Hyrule"))
		postAs(r.Gateway, "app", "a", "bob", "Bob", "A bystander's remark")
		file := base64.StdEncoding.EncodeToString([]byte("the invoice"))
		r.Post(own+"/messages", `{"text": "Here", "attachments": [{"name": "a.txt", "data": "`+file+`"}]}`).
			Expect(http.StatusCreated)
		others := apptest.Conversation(postAs(r.Gateway, "app", "b", "bob", "Bob", "It crashes"))
		postAs(r.Gateway, "app", "b", "zelda", "Zelda Quux", "Same here in Hyrule")
		postAs(r.Gateway, "app", "c", "zelda", "Zelda Quux", strings.Repeat("Hyrule ", 20)).Expect(422)
		zelda := contactOf(r.Client, own)
		r.Do(http.MethodPatch, zelda, `{"attributes": {"home": "Hyrule"}}`)
		wantListed(r.Client, "contact="+contactID(zelda), others, own)

		second := r.As(apptest.ColleagueToken)
		second.Get(zelda + "/export").Expect(http.StatusForbidden)
		second.Do(http.MethodDelete, zelda, "").Expect(http.StatusForbidden)
		r.Get(zelda+"/export").Expect(http.StatusOK).Has(
			`conversations.#.entries.#(kind=="message")#.text`, `[["Hello from Hyrule","Here"],["Same here in Hyrule"]]`,
			`conversations.0.entries.#(text=="Here").attachments.0.data`, file,
			"quarantine.#", "1", "contact.attributes.home", "Hyrule")

		r.Do(http.MethodDelete, zelda, "").Expect(http.StatusNoContent)
		r.Get(zelda).Expect(http.StatusNotFound)
		r.Get(own).Expect(http.StatusNotFound)
		r.Get(others+"/entries").Has(`items.#(kind=="message")#.[author.id,text]`, `[["bob","It crashes"],["",""]]`)
		r.Get("/v1/contacts").Has("items.#.name", `["Bob"]`)
		for _, word := range []string{"zelda", "hyrule"} {
			wantListed(r.Client, "q="+word)
		}

		r.Stop()
		db := dbtest.Open(t, r.Database, sqlstore.Options{})
		report, err := archive.Verify(t.Context(), db, func(string, int64) func(int64) { return func(int64) {} })
		if err != nil || !report.Intact() {
			t.Fatalf("verify: %+v, %v", report, err)
		}
		wantNowhere(t, db, "zelda", "quux", "hyrule")
	})
}

// wantNowhere fails if a table holds one of the words. The ids of events stay, so that a replay is still a duplicate.
func wantNowhere(t *testing.T, db *sqlstore.DB, words ...string) {
	t.Helper()
	columns := `SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND c.type IN ('TEXT', 'BLOB')`
	if db.Shared() {
		columns = `SELECT table_name, column_name FROM information_schema.columns
			WHERE table_schema = current_schema() AND data_type IN ('text', 'bytea')`
	}
	err := db.Read(t.Context(), func(tx *sqlstore.Tx) error {
		all, err := sqlstore.Query(tx, func(row sqlstore.Row) (c [2]string, err error) {
			err = row.Scan(&c[0], &c[1])
			return c, err
		}, columns)
		for _, c := range all {
			values, err := sqlstore.Query(tx, sqlstore.Column[[]byte], `SELECT "`+c[1]+`" FROM `+c[0])
			if err != nil {
				return err
			}
			for _, word := range words {
				if c[1] != "event_id" && strings.Contains(strings.ToLower(fmt.Sprintf("%s", values)), word) {
					t.Errorf("%s.%s still holds %q", c[0], c[1], word)
				}
			}
		}
		if len(all) == 0 || all[0][0] == "" {
			t.Error("no column was looked at")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/slacktest"
)

func accountsSetup() setup { return setup{pull: true, more: "  site: {kind: widget}\n" + behindProxy} }

func TestAnInvitationAPasswordAndTokensEachEndWhenTheyShould(t *testing.T) {
	r := plainRig(t, accountsSetup())
	first := secretOf(r.Post("/v1/operators", `{"id": "ann", "name": "Ann", "email": "Ann@example.com"}`))
	secret := secretOf(r.Post("/v1/operators/ann/invitation", ""))
	ann, laptop := newPerson(r.Client), newPerson(r.Client)
	ann.accept(first, password).Expect(401)
	ann.do("POST", "/v1/invitation", `{"invitation": "`+secret+`"}`).Expect(200).Has("name", "Ann")
	ann.accept(secret, "too short").Expect(400)
	ann.signIn("ann", "").Expect(401)
	ann.accept(secret, password).Expect(200).Has("team.#.id", `["ann","lead","second"]`, "read_only", "false")
	laptop.accept(secret, password).Expect(401)
	laptop.signIn(" ann@EXAMPLE.com", password).Expect(200)

	token, script := ann.token(), newPerson(r.Client)
	script.do("POST", "/v1/session", `{"token": "`+token+`"}`).Expect(200)
	listed := r.As(token).Get("/v1/account/tokens").Has("items.#", "1", "items.0.token", "")
	revoke := "/v1/account/tokens/" + listed.Text("items.0.id")
	r.Do("DELETE", revoke, "").Expect(404)
	ann.do("DELETE", revoke, "").Expect(204)
	r.As(token).Get("/v1/session").Expect(401)
	script.get("/v1/session").Expect(401)

	const next = "another orchard at dawn"
	ann.do("PUT", "/v1/account/password", `{"current": "not it", "password": "`+next+`"}`).Expect(403)
	ann.do("PUT", "/v1/account/password", `{"current": "`+password+`", "password": "`+next+`"}`).Expect(204)
	ann.get("/v1/account").Expect(200).Has("has_password", "true")
	laptop.get("/v1/session").Expect(401)
	laptop.signIn("ann", next).Expect(200)

	r.Post("/v1/operators/ann/invitation", "").Expect(201).Has("has_password", "false")
	ann.get("/v1/session").Expect(401)
	page := r.Get("/v1/account-changes?limit=4").
		Has("items.#.action", `["reinvited","password_changed","token_revoked","token_made"]`)
	rest := r.Get("/v1/account-changes?cursor="+page.Text("next_cursor")).
		Has("items.#.action", `["password_set","reinvited","invited"]`, "items.#.by", `["ann","lead","lead"]`)
	shown := r.Log() + page.Raw + rest.Raw + r.Get("/v1/operators").Raw
	for _, private := range []string{first, secret, password, next, token, "argon2"} {
		if strings.Contains(shown, private) {
			t.Errorf("%s is in the log or the API", private)
		}
	}
}

func TestAChangeOfRightsHoldsAtOnceOnEveryNode(t *testing.T) {
	withRig(t, accountsSetup(), func(t *testing.T, r *rig) {
		node := secondNode(r.Gateway)
		ann := hire(r.Client, `{"id": "ann"}`).at(node)
		token := ann.token()
		for _, c := range []struct {
			method, body string
			// What her long poll ends with, if it must end, and what her next change gets.
			polled, next int
		}{
			{"PATCH", `{"read_only": true}`, 0, 403}, {"PATCH", `{"channels": ["site"]}`, 404, 404}, {"DELETE", "", 401, 401},
		} {
			r.Do("PATCH", "/v1/operators/ann", `{"read_only": false, "channels": null}`).Expect(200)
			path := r.open(fmt.Sprint(c.next), "Hello")
			ann.do("POST", path+"/takeover", "").Expect(200)
			_, poll := ann.hold(path + "/preview?tag=" + ann.get(path+"/preview").Text("tag"))
			begun, stream := ann.hold("/v1/stream")
			apptest.Next(t, begun)

			r.Do(c.method, "/v1/operators/ann", c.body)
			r.Get(path).Has("handoff.state", "requested")
			ann.do("POST", path+"/takeover", "").Expect(c.next)
			if c.polled != 0 {
				apptest.Next(t, stream)
				if got := apptest.Next(t, poll); got != c.polled {
					t.Errorf("after %s %s, a long poll ended with %d", c.method, c.body, got)
				}
			}
		}

		successor := hire(r.Client, `{"id": "ann"}`)
		successor.get("/v1/inbox").Has("items.#", "0")
		successor.get("/v1/account/tokens").Has("items.#", "0")
		ann.get("/v1/session").Expect(401)
		node.As(token).Get("/v1/session").Expect(401)
		r.Post("/v1/inbox", `{"operator": "ann", "subject": "Welcome"}`).Expect(201)
		r.Say("app", "malformed", "", "").Expect(400)
		successor.get("/v1/inbox").Has("items.#", "2")
	})
}

func TestOfTwoOwnersWhoLeaveAtOnceOneStays(t *testing.T) {
	withRig(t, accountsSetup(), func(t *testing.T, r *rig) {
		ann, bob := hire(r.Client, `{"id": "ann", "roles": ["owner"]}`), hire(r.Client, `{"id": "bob", "roles": ["owner"]}`)
		r.Config += "operators: {}\n"
		r.Restart()
		owners := map[string]person{"ann": ann, "bob": bob.at(secondNode(r.Gateway))}
		refused := make(chan string, 2)
		for id, owner := range owners {
			go func() {
				if owner.do("DELETE", "/v1/operators/"+id, "").Text("code") != "last_owner" {
					id = ""
				}
				refused <- id
			}()
		}
		last := apptest.Next(t, refused) + apptest.Next(t, refused)
		if last != "ann" && last != "bob" {
			t.Fatalf("refused: %q", last)
		}
		for _, change := range []string{`{"roles": []}`, `{"read_only": true}`, `{"channels": ["app"]}`} {
			owners[last].do("PATCH", "/v1/operators/"+last, change).Expect(409, "last_owner")
		}
	})
}

func TestGuessesAreThrottledOnAllNodesAndLockNobodyOut(t *testing.T) {
	r := plainRig(t, accountsSetup())
	nodes, ann := []*apptest.Gateway{r.Gateway, secondNode(r.Gateway)}, hire(r.Client, `{"id": "ann"}`)
	var heard [2]string
	for i, login := range []string{"ann", "nobody"} {
		for n := range 10 {
			heard[i] = newPerson(nodes[n%2].Client).signIn(login, "a wrong guess").Expect(401).Raw
		}
		newPerson(r.Client).signIn(login, password).Expect(429).Has("limit", "wrong_passwords")
	}
	if heard[0] != heard[1] {
		t.Errorf("a refusal tells who exists: %q", heard)
	}
	ann.signIn("ann", password).Expect(200)
}

func TestWhatAnOwnerMayNotStore(t *testing.T) {
	r := plainRig(t, accountsSetup())
	r.Post("/v1/operators", `{"id": "ann", "email": "ann@example.com", "accounts": {"github": "7"}}`).Expect(201)
	for body, code := range map[string]string{
		`{"id": "ann"}`: "taken", `{"id": "lead"}`: "taken", `{"id": "b", "email": "ANN@example.com"}`: "taken",
		`{"id": "b", "accounts": {"github": "7"}}`: "taken", `{"id": "b", "accounts": {"github": "ann"}}`: "malformed",
		`{"id": "b", "accounts": {"fax": "7"}}`: "malformed", `{"id": "B:"}`: "malformed",
		`{"id": "b", "email": "B <b@example.com>"}`: "malformed", `{"id": "b", "channels": ["sight"]}`: "malformed",
		`{"id": "b", "roles": ["A b"]}`: "malformed", `{"id": "b", "roles": "owner"}`: "malformed",
	} {
		if got := r.Post("/v1/operators", body); got.Text("code") != code {
			t.Errorf("%s gave %s", body, got.Raw)
		}
	}
	r.Do("PATCH", "/v1/operators/second", `{"name": "Two"}`).Expect(409, "configured")
	r.Do("DELETE", "/v1/operators/second", "").Expect(409, "configured")

	local := hire(r.Client, `{"id": "local", "roles": ["owner"], "channels": ["site"]}`)
	local.do("POST", "/v1/operators", `{"id": "b"}`).Expect(403)
	local.do("PATCH", "/v1/operators/local", `{"channels": null}`).Expect(403)
	local.do("POST", "/v1/operators/ann/invitation", "").Expect(403)
	local.do("POST", "/v1/operators", `{"id": "b", "channels": []}`).Expect(201).Has("channels", "[]")
}

func TestTheConfigurationWinsAnIDAndInheritsNoCredential(t *testing.T) {
	r := plainRig(t, accountsSetup())
	ann, base := hire(r.Client, `{"id": "ann"}`), r.Config
	token := ann.token()
	secret := secretOf(r.Post("/v1/operators", `{"id": "bob"}`))
	colleagues := r.As(apptest.ColleagueToken).Post("/v1/account/tokens", `{"name": "mine"}`).Text("token")
	r.As(colleagues).Get("/v1/session").Has("operator.id", "second")
	r.Config += `operators:
  ann: {roles: [owner], token: "${OWNER_TOKEN}"}
  bob: {read_only: true, token: "${COLLEAGUE_TOKEN}"}
`
	r.Restart()
	ann.get("/v1/session").Expect(401)
	ann.signIn("ann", password).Expect(401)
	ann.accept(secret, password).Expect(401)
	r.As(token).Get("/v1/session").Expect(401)
	r.As(colleagues).Get("/v1/session").Expect(401)
	r.As(apptest.ColleagueToken).Post("/v1/saved-replies", "{}").Expect(403, "read_only")
	r.Get("/v1/operators").Has("items.#.hides_stored", "[true,true]")
	r.Do("DELETE", "/v1/operators/ann", "").Expect(204)

	r.Config = base
	r.Restart()
	r.Get("/v1/operators").Has("items.#.id", `["bob","lead","second"]`)
}

func TestAStoredOperatorIsStaffOnAPlatformWithoutARestart(t *testing.T) {
	s := slacktest.New(t)
	r := startPulled(t, "kind: slack, "+slackKeys(s))
	asked := s.Write(slacktest.Message{Channel: slacktest.Room, User: "UADA", Text: "<@UBOT> anyone?"})
	slackEvent(r, s, asked)
	path := "/v1/conversations/" + r.nextTurn().Text("conversation.id")
	answer := func() {
		slackEvent(r, s, s.Write(slacktest.Message{Channel: slacktest.Room, User: "UANN", Text: "Here", Thread: asked.TS}))
	}
	r.Post("/v1/operators", `{"id": "ann", "read_only": true, "accounts": {"slack": "UANN"}}`).Expect(201)
	answer()
	r.Get(path).Has("handoff.state", "agent")
	r.Do("PATCH", "/v1/operators/ann", `{"read_only": false}`).Expect(200)
	answer()
	r.Get(path).Has("handoff.operator", "ann")
}

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"chatgateway/internal/testkit/apptest"
)

// ssoRig is a gateway with a provider that is not ours. Its operator "boss" has an email and no token.
type ssoRig struct {
	*rig
	provider *mockoidc.MockOIDC
}

func newProvider(t *testing.T) *mockoidc.MockOIDC {
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Shutdown() })
	provider.CodeChallengeMethodsSupported = []string{"S256"}
	return provider
}

func newSSORig(t *testing.T) ssoRig {
	provider := newProvider(t)
	return ssoRig{plainRig(t, setup{pull: true, more: fmt.Sprintf(`
oidc: {issuer: %q, client_id: %q, client_secret: %q}
operators:
  lead: {roles: [owner], token: "${OWNER_TOKEN}"}
  boss: {email: boss@example.com}
`, provider.Issuer(), provider.ClientID, provider.ClientSecret)}), provider}
}

// visit takes a browser to the provider, and returns the path to which that sends it back.
func (r ssoRig) visit(p person, user mockoidc.MockUser, invitation string, alter func(url.Values)) string {
	r.T.Helper()
	begun := p.do("POST", "/v1/sso", apptest.JSON(map[string]string{"invitation": invitation})).Expect(200)
	address, _ := url.Parse(begun.Text("url"))
	query := address.Query()
	if query.Get("code_challenge_method") != "S256" {
		r.T.Errorf("no PKCE in %s", address)
	}
	if alter != nil {
		alter(query)
	}
	address.RawQuery = query.Encode()
	r.provider.QueueUser(&user)
	response, err := p.HTTP.Get(address.String())
	if err != nil {
		r.T.Fatal(err)
	}
	defer response.Body.Close()
	return strings.TrimPrefix(response.Header.Get("Location"), r.URL)
}

// outcome ends a visit, and returns the console's word for it and who is then signed in.
func (r ssoRig) outcome(p person, back string) string {
	r.T.Helper()
	_, word, _ := strings.Cut(p.get(back).Expect(http.StatusFound).Header.Get("Location"), "#sso=")
	return strings.TrimSpace(word + " " + p.get("/v1/session").Text("operator.id"))
}

func verified(subject, email string) mockoidc.MockUser {
	return mockoidc.MockUser{Subject: subject, Email: email, EmailVerified: true}
}

func TestSingleSignOnAdmitsOnlyKnownOperators(t *testing.T) {
	r := newSSORig(t)
	unused := secretOf(r.Post("/v1/operators", `{"id": "ann", "email": "ann@example.com"}`))
	bobs := secretOf(r.Post("/v1/operators", `{"id": "bob"}`))
	expect := func(what string, user mockoidc.MockUser, invitation, want string) {
		t.Helper()
		p := newPerson(r.Client)
		if got := r.outcome(p, r.visit(p, user, invitation, nil)); got != want {
			t.Errorf("%s: %q, want %q", what, got, want)
		}
	}
	expect("a stranger", verified("s", "stranger@example.com"), "", "unknown")
	expect("no email, like bob", verified("s", ""), "", "unknown")
	expect("an unverified email", mockoidc.MockUser{Subject: "s", Email: "ann@example.com"}, "", "unknown")
	expect("a verified email", verified("a", "Ann@example.com"), "", "done ann")
	expect("her invitation, afterwards", verified("s", ""), unused, "uninvited")
	expect("her subject under a new email", verified("a", "boss@example.com"), "", "done ann")
	expect("her email under a new subject", verified("s", "ann@example.com"), "", "unknown")
	expect("a configured operator", verified("c", "boss@example.com"), "", "done boss")
	expect("her subject with another's link", verified("a", ""), bobs, "taken")
	expect("a link and no email", verified("b", ""), bobs, "done bob")
	r.Do("DELETE", "/v1/operators/bob", "").Expect(204)
	r.Post("/v1/operators", `{"id": "bob"}`).Expect(201)
	expect("a removed operator whose id is in use again", verified("b", ""), "", "unknown")
}

func TestSingleSignOnHoldsToItsAttemptAndOutlivesItsProvider(t *testing.T) {
	r, boss := newSSORig(t), verified("c", "boss@example.com")
	p := newPerson(r.Client)
	r.provider.QueueError(&mockoidc.ServerError{Code: 500, Error: "down", Description: r.provider.ClientSecret})
	p.do("POST", "/v1/sso", "").Expect(502, "provider_unavailable")
	r.Get("/readyz").Expect(200)

	for parameter, want := range map[string]string{"state": "expired", "nonce": "failed", "code_challenge": "failed"} {
		if got := r.outcome(p, r.visit(p, boss, "", func(q url.Values) { q.Set(parameter, "another") })); got != want {
			t.Errorf("another %s: %q, want %q", parameter, got, want)
		}
	}
	back := r.visit(p, boss, "", nil)
	got := []string{r.outcome(newPerson(r.Client), back), r.outcome(p, back), r.outcome(p, back)}
	if strings.Join(got, ", ") != "expired, done boss, expired boss" {
		t.Errorf("in another browser, in its own, and again: %q", got)
	}
	if strings.Contains(r.Log(), r.provider.ClientSecret) {
		t.Error("the client's secret is in the log")
	}
}

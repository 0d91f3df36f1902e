package e2e

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/netip"
	"strings"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/sqlstore"
)

const (
	password = "plum orchard at dusk"
	// behindProxy lets a test say which address a request comes from.
	behindProxy = "trusted_proxies: [127.0.0.1]\n"
)

// newAddress returns one from the range for documentation. It is only ever a header's value.
func newAddress() string {
	bytes := [16]byte{0x20, 0x01, 0x0d, 0xb8}
	_, _ = rand.Read(bytes[4:])
	return netip.AddrFrom16(bytes).String()
}

// person calls a gateway as a browser does: with cookies, and no token.
type person struct {
	*apptest.Client
	address string
}

func newPerson(c *apptest.Client) person {
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Transport: c.HTTP.Transport, Jar: jar, CheckRedirect: stay}
	return person{&apptest.Client{T: c.T, URL: c.URL, HTTP: client}, newAddress()}
}

// at returns the same browser at another node. Cookies know no ports.
func (p person) at(node *apptest.Gateway) person {
	return person{&apptest.Client{T: p.T, URL: node.URL, HTTP: p.HTTP}, p.address}
}

func (p person) do(method, path, body string) apptest.Answer {
	p.T.Helper()
	header := http.Header{"Content-Type": {"application/json"}, "X-Forwarded-For": {p.address}}
	return p.Send(method, path, header, []byte(body))
}

func (p person) get(path string) apptest.Answer { p.T.Helper(); return p.do("GET", path, "") }

func secretOf(invited apptest.Answer) string {
	_, secret, _ := strings.Cut(invited.Expect(http.StatusCreated).Text("invitation"), "/console#invitation=")
	return secret
}

func (p person) accept(secret, chosen string) apptest.Answer {
	p.T.Helper()
	return p.do("POST", "/v1/session", apptest.JSON(map[string]string{"invitation": secret, "password": chosen}))
}

func (p person) signIn(login, guess string) apptest.Answer {
	p.T.Helper()
	return p.do("POST", "/v1/session", apptest.JSON(map[string]string{"login": login, "password": guess}))
}

func (p person) token() string {
	p.T.Helper()
	return p.do("POST", "/v1/account/tokens", `{"name": "a script"}`).Expect(http.StatusCreated).Text("token")
}

// hire has an owner invite someone, who sets a password.
func hire(owner *apptest.Client, profile string) person {
	owner.T.Helper()
	p := newPerson(owner)
	p.accept(secretOf(owner.Post("/v1/operators", profile)), password).Expect(http.StatusOK)
	return p
}

// hold begins a request that the gateway keeps open, and gives its status once it has ended.
func (p person) hold(path string) (begun, ended <-chan int) {
	began, end := make(chan int, 1), make(chan int, 1)
	request, _ := http.NewRequestWithContext(p.T.Context(), http.MethodGet, p.URL+path, nil)
	go func() {
		response, err := p.HTTP.Do(request)
		if err != nil {
			return
		}
		defer response.Body.Close()
		began <- response.StatusCode
		_, _ = io.Copy(io.Discard, response.Body)
		end <- response.StatusCode
	}()
	return began, end
}

// secondNode returns another node on the same database or, where there can be none, the same one.
func secondNode(g *apptest.Gateway) *apptest.Gateway {
	if !sqlstore.IsPostgres(g.Database) {
		return g
	}
	return apptest.StartOn(g.T, g.Database, g.Config)
}

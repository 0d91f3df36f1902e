package apptest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
)

// Client calls a gateway with one bearer token. Every answer is checked against /openapi.json.
type Client struct {
	T     testing.TB
	URL   string
	Token string
	HTTP  *http.Client
}

// Answer is a response. Its JSON body is read with gjson paths: a.Get("handoff.state").String().
type Answer struct {
	gjson.Result
	Status int
	Header http.Header
	t      testing.TB
}

// Expect fails the test unless the answer has this status and, if given, this problem code.
func (a Answer) Expect(status int, code ...string) Answer {
	a.t.Helper()
	if a.Status != status || (len(code) > 0 && a.Text("code") != code[0]) {
		a.t.Fatalf("got %d %.600s, want %d %v", a.Status, a.Raw, status, code)
	}
	return a
}

// Text returns the value at a path as a string.
func (a Answer) Text(path string) string { return a.Get(path).String() }

// Has fails the test unless each path has the value that follows it.
func (a Answer) Has(pathsAndValues ...string) Answer {
	a.t.Helper()
	for i := 0; i < len(pathsAndValues); i += 2 {
		if got := a.Text(pathsAndValues[i]); got != pathsAndValues[i+1] {
			a.t.Fatalf("%s = %s, want %s, in %.2000s", pathsAndValues[i], got, pathsAndValues[i+1], a.Raw)
		}
	}
	return a
}

// As returns a client with another token.
func (c *Client) As(token string) *Client { return &Client{c.T, c.URL, token, c.HTTP} }

// Send makes a request. If it cannot be made the test fails and the status is 0.
// It may be called from any goroutine.
func (c *Client) Send(method, path string, header http.Header, body []byte) Answer {
	c.T.Helper()
	req, err := http.NewRequest(method, c.URL+path, bytes.NewReader(body))
	var resp *http.Response
	if err == nil {
		maps.Copy(req.Header, header)
		resp, err = c.HTTP.Do(req)
	}
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(resp.Body)
	}
	if err != nil {
		c.T.Errorf("%s %s: %v", method, path, err)
		return Answer{t: c.T}
	}
	if err := c.conforms(resp.Request, resp, body); err != nil { // the last request, after any redirect
		c.T.Errorf("the answer to %s %s breaks /openapi.json: %v", method, path, err)
	}
	parsed := gjson.ParseBytes(body)
	parsed.Raw = string(body)
	return Answer{parsed, resp.StatusCode, resp.Header, c.T}
}

// Do makes a request with the client's token and a JSON body, which may be empty.
func (c *Client) Do(method, path, body string) Answer {
	c.T.Helper()
	return c.Send(method, path, http.Header{"Authorization": {"Bearer " + c.Token}, "Content-Type": {"application/json"}},
		[]byte(body))
}

// Get is Do with GET.
func (c *Client) Get(path string) Answer { c.T.Helper(); return c.Do(http.MethodGet, path, "") }

// Post is Do with POST.
func (c *Client) Post(path, body string) Answer {
	c.T.Helper()
	return c.Do(http.MethodPost, path, body)
}

// Await reads path until the value at field is want, and returns that answer.
func (c *Client) Await(path, field, want string) (a Answer) {
	c.T.Helper()
	defer func() {
		if a.Text(field) != want {
			c.T.Logf("the last answer: %.2000s", a.Raw)
		}
	}()
	Until(c.T, fmt.Sprintf("%s of %s is %s", field, path, want), func() bool {
		a = c.Get(path)
		return a.Text(field) == want
	})
	return a
}

// Hook posts a body to a channel, signed with [Secret] by the Standard Webhooks project's own library.
func (c *Client) Hook(channel, id, body string) Answer {
	c.T.Helper()
	return c.Send(http.MethodPost, "/hooks/"+channel, Signed(id, body), []byte(body))
}

// Say posts a message to a webhook channel.
func (c *Client) Say(channel, id, conversation, text string) Answer {
	c.T.Helper()
	return c.Hook(channel, id, JSON(map[string]string{"conversation": conversation, "text": text}))
}

// Signed returns the headers that sign body with [Secret].
func Signed(id, body string) http.Header {
	now := time.Now()
	signature, _ := signer().Sign(id, now, []byte(body))
	return http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {id},
		"Webhook-Timestamp": {fmt.Sprint(now.Unix())}, "Webhook-Signature": {signature},
	}
}

func signer() *standardwebhooks.Webhook {
	signer, _ := standardwebhooks.NewWebhook(Secret)
	return signer
}

// JSON encodes a test's value.
func JSON[T any](value T) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// Conversation returns the API path of the conversation that a receipt names.
func Conversation(receipt Answer) string {
	return "/v1/conversations/" + receipt.Text("conversation_id")
}

package a2a_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/a2a"
	. "chatgateway/internal/testkit/agentstest"
)

const olderCard = `{"url": "/", "protocolVersion": "0.3.0", "capabilities": {"streaming": true}}`

// withCard answers a request for the card itself, and lets posts pass.
type withCard struct {
	http.RoundTripper
	card string
}

func (c withCard) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodPost {
		return c.RoundTripper.RoundTrip(r)
	}
	recorder := httptest.NewRecorder()
	_, _ = recorder.WriteString(c.card)
	return recorder.Result(), nil
}

func connectBy(t *testing.T, url, card string) agents.Caller {
	env := Env(t)
	client := *env.HTTP
	client.Transport, env.HTTP = withCard{client.Transport, card}, &client
	caller, err := a2a.New(a2a.Settings{URL: channels.Secret(url), APIKey: Key}, env)
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func connect(t *testing.T, url string) agents.Caller { return connectBy(t, url, olderCard) }

func saying(text string) Handler {
	return Respond(200, `{"result": {"kind": "message", "parts": [{"kind": "text", "text": `+Quote(text)+`}]}}`)
}

func TestBadAnswers(t *testing.T) { BadAnswers(t, connect) }

func TestInnerWorkings(t *testing.T) {
	InnerWorkings(t, func(t *testing.T, text string) agents.Caller { return connect(t, Serve(t, saying(text)).URL) })
}

func TestCredentialsStayAtTheConfiguredOrigin(t *testing.T) {
	configured, other := Serve(t, nil), Serve(t, saying("Hi"))
	Expect(t, connectBy(t, configured.URL, `{"url": "`+other.URL+`"}`), Turn(Question), Says("Hi"))
	if header := other.Calls()[0].Header; header.Get("Authorization")+header.Get("X-Tenant") != "" {
		t.Errorf("another origin got %v", header)
	}
}

func TestTheCardChoosesVersionAndTenant(t *testing.T) {
	server := Serve(t, saying("Hi"))
	Expect(t, connectBy(t, server.URL, `{"url": "/old", "supportedInterfaces": [
{"url": "/grpc", "protocolBinding": "GRPC", "protocolVersion": "1.0"},
{"url": "/new", "protocolBinding": "JSONRPC", "protocolVersion": "1.0", "tenant": "acme"}]}`), Turn("Hi"), Says("Hi"))
	call := server.Calls()[0]
	if call.URL.Path != "/new" || call.Header.Get("A2A-Version") != "1.0" || call.JSON.Get("params.tenant").Str != "acme" {
		t.Errorf("%s got %v %s", call.URL, call.Header, call.JSON)
	}
	grpcOnly := connectBy(t, server.URL, `{"url": "/grpc", "preferredTransport": "GRPC"}`)
	Expect(t, grpcOnly, Turn("Hi"), Outcome{Fails: "no JSON-RPC address", Permanent: true})
}

func TestATaskIsLookedUpWhenItsStreamDrops(t *testing.T) {
	server := Serve(t, func(w http.ResponseWriter, c Call) {
		if c.JSON.Get("method").Str == "message/stream" {
			Events(`{"result": {"taskId": "t", "artifact": {"artifactId": "a", "parts": [{"text": "It sh"}]}}}`)(w, c)
			panic(http.ErrAbortHandler)
		}
		Respond(200, `{"result": {"id": "t", "status": {"state": "completed"}, "artifacts": [{"artifactId": "a", "parts": [
{"text": "Hm.", "metadata": {"adk_thought": true}}, {"text": "`+Answer+`"}]}]}}`)(w, c)
	})
	Expect(t, connect(t, server.URL), Turn(Question), Says(Answer))
}

func TestFilesThatAreRefusedAreLeftOut(t *testing.T) {
	server := Serve(t, func(w http.ResponseWriter, c Call) {
		if c.JSON.Get("params.message.parts.#").Int() > 1 {
			Respond(200, `{"error": {"code": -32005, "message": "Incompatible content types"}}`)(w, c)
			return
		}
		saying("Hi")(w, c)
	})
	Expect(t, connect(t, server.URL), WithFiles(), Says("Hi"))
}

func TestAFileThatCannotBeLinkedDoesNotCostTheAnswer(t *testing.T) {
	server := Serve(t, Respond(200, `{"result": {"message": {"parts": [{"text": "Here."},
{"url": "gs://bucket/a.pdf", "filename": "a.pdf"}, {"url": "https://example.com/b.pdf"}]}}}`))
	answer, err := connect(t, server.URL).Call(t.Context(), Turn(Question))
	said := answer.Reply.Messages
	if err != nil || len(said) != 2 || len(said[0].Sources) != 1 || !said[1].Note {
		t.Fatalf("got %+v, %v", said, err)
	}
	if !strings.HasSuffix(said[1].Text, ": a.pdf") {
		t.Errorf("operators are told %q", said[1].Text)
	}
}

func TestFilesThatOneMessageCannotHoldFollowIt(t *testing.T) {
	parts := `{"text": "Here"}` + strings.Repeat(`, {"raw": "QQ==", "filename": "a.txt"}`, 7)
	server := Serve(t, Respond(200, `{"result": {"parts": [`+parts+`]}}`))
	reply, _ := Expect(t, connect(t, server.URL), Turn(Question), Says("Here", ""))
	if len(reply.Messages[0].Attachments) != 5 || len(reply.Messages[1].Attachments) != 2 {
		t.Errorf("the messages are %+v", reply.Messages)
	}
}

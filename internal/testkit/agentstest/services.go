package agentstest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// What the stand-ins serve.
const (
	Model       = "tiny-1"
	N8NPath     = "/webhook/5e1f/chat"
	N8NUser     = "gateway"
	FlowisePath = "/api/v1/prediction/9b2c"
)

func (c Call) authorized() bool { return c.Header.Get("Authorization") == "Bearer "+Key }

// OpenAI starts a model server with a chat template that demands alternating roles.
func OpenAI(t *testing.T, answer Handler) *Server {
	return Serve(t, func(w http.ResponseWriter, c Call) {
		handle := answer
		switch {
		case c.URL.Path != "/v1/chat/completions":
			handle = Respond(404, "404 page not found")
		case !c.authorized():
			handle = Respond(
				401,
				`{"error": {"message": `+Quote(
					"Incorrect API key provided: "+c.Header.Get("Authorization"),
				)+`, "code": "invalid_api_key"}}`,
			)
		case c.JSON.Get("model").Str != Model:
			handle = Respond(
				404,
				`{"error": {"message": "model not found, try pulling it first", "type": "api_error", "code": null}}`,
			)
		case !alternates(c.JSON.Get("messages").Array()):
			handle = Respond(400, `{"error": {"message": "Conversation roles must alternate user/assistant", "code": 400}}`)
		}
		handle(w, c)
	})
}

func alternates(messages []gjson.Result) bool {
	if len(messages) > 0 && messages[0].Get("role").Str == "system" {
		messages = messages[1:]
	}
	for i, m := range messages {
		if m.Get("role").Str != []string{"user", "assistant"}[i%2] || m.Get("content").String() == "" {
			return false
		}
	}
	return len(messages)%2 == 1
}

// Delta is a chunk of a completion.
func Delta(delta string) string {
	return `{"choices": [{"index": 0, "delta": ` + delta + `, "finish_reason": null}]}`
}

// Content is a chunk of a completion's text.
func Content(text string) string { return Delta(`{"content": ` + Quote(text) + `}`) }

// Finish is the chunk that ends a completion.
func Finish(reason string) string {
	return `{"choices": [{"index": 0, "delta": {}, "finish_reason": "` + reason + `"}]}`
}

// N8N starts a Chat Trigger under Basic Auth.
func N8N(t *testing.T, answer Handler) *Server {
	return Serve(t, func(w http.ResponseWriter, c Call) {
		handle := answer
		switch user, password, _ := c.BasicAuth(); {
		case c.URL.Path != N8NPath:
			handle = Respond(404, `{"code": 404, "message": "The requested webhook is not registered."}`)
		case user != N8NUser || password != Key:
			handle = Respond(403, "Authorization data is wrong!")
		case c.JSON.Get("action").Str != "sendMessage", c.JSON.Get("sessionId").Str == "", c.JSON.Get("chatInput").Str == "":
			handle = Respond(500, `{"message": "Error in workflow"}`)
		}
		handle(w, c)
	})
}

// Flowise starts a flow that has a key.
func Flowise(t *testing.T, answer Handler) *Server {
	return Serve(t, func(w http.ResponseWriter, c Call) {
		handle := answer
		switch {
		case strings.HasPrefix(c.URL.Path, "/api/v1/attachments/9b2c/") && len(c.Files) == 1:
			handle = Respond(200, `[{"name": "a", "mimeType": "text/plain", "content": `+Quote("Read: "+c.Files[0])+`}]`)
		case c.URL.Path != FlowisePath:
			handle = Respond(404, `{"statusCode": 404, "success": false, "message": "Chatflow 0000 not found"}`)
		case !c.authorized():
			handle = Respond(
				500,
				`{"statusCode": 500, "success": false, "message": "Error: predictionsServices.buildChatflow - Unauthorized"}`,
			)
		case c.JSON.Get("question").Str == "", c.JSON.Get("streaming").Bool():
			handle = Respond(400, `{"statusCode": 400, "success": false}`)
		}
		handle(w, c)
	})
}

// Dify starts a chat app that issues conversation ids, each to one user, and
// answers with the id and the number of messages that it has had.
func Dify(t *testing.T) *Server {
	type conversation struct {
		user     string
		messages int
	}
	var mu sync.Mutex
	known := map[string]*conversation{}
	return Serve(t, func(w http.ResponseWriter, c Call) {
		mu.Lock()
		defer mu.Unlock()
		id, user := c.JSON.Get("conversation_id").Str, c.JSON.Get("user").Str
		switch {
		case c.URL.Path == "/v1/files/upload" && c.authorized() && user != "" && len(c.Files) == 1:
			Respond(201, `{"id": `+Quote(user+"/"+strings.Fields(c.Files[0])[1])+`}`)(w, c)
		case c.URL.Path != "/v1/chat-messages":
			Respond(404, "<!doctype html><title>404</title>")(w, c)
		case !c.authorized():
			Respond(401, `{"code": "unauthorized", "message": "Access token is invalid", "status": 401}`)(w, c)
		case user == "",
			c.JSON.Get("query").Str == "",
			!c.JSON.Get("inputs").IsObject(),
			c.JSON.Get("response_mode").Str != "streaming":
			Respond(400, `{"code": "invalid_param", "status": 400}`)(w, c)
		case id != "" && (known[id] == nil || known[id].user != user):
			Respond(404, `{"code": "not_found", "message": "Conversation Not Exists.", "status": 404}`)(w, c)
		default:
			if id == "" {
				id = fmt.Sprintf("dify-%d", len(known)+1)
				known[id] = &conversation{user: user}
			}
			known[id].messages++
			fmt.Fprint(w, "event: ping\n\n")
			Events(
				fmt.Sprintf(`{"event": "message", "task_id": "t1", "conversation_id": %q, "answer": %[1]q}`, id),
				fmt.Sprintf(
					`{"event": "message", "task_id": "t1", "conversation_id": %q, "answer": " message %d"}`,
					id,
					known[id].messages,
				),
				fmt.Sprintf(`{"event": "message_end", "task_id": "t1", "conversation_id": %q, "metadata": {}}`, id),
			)(
				w,
				c,
			)
		}
	})
}

// Card serves the card of an A2A agent that listens at endpoint, and returns the card's address.
func Card(t *testing.T, endpoint string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		Respond(http.StatusOK, `{"url": `+Quote(endpoint)+`}`)(w, Call{})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// A push agent: the gateway posts each turn here, and the response is the reply.
//
//	AGENT_SECRET=whsec_… AGENT_LISTEN=127.0.0.1:9000 go run ./examples/push-go
package main

import (
	"cmp"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

type message struct {
	Text string `json:"text"`
}

// exchange is the part of a turn that this agent reads, and the shape of its reply.
type exchange struct {
	Messages []message `json:"messages"`
}

func main() {
	verifier, err := webhooks.NewWebhook(os.Getenv("AGENT_SECRET"))
	if err != nil || os.Getenv("AGENT_SECRET") == "" {
		log.Fatal("set AGENT_SECRET to the agent's secret, whsec_…")
	}
	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("AGENT_LISTEN"), "127.0.0.1:9000"))
	if err != nil {
		log.Fatal(err)
	}
	log.Print("listening on http://", listener.Addr())
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var turn, reply exchange
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 16<<20))
		if err != nil || verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &turn) != nil {
			http.Error(w, "not a signed turn", http.StatusUnauthorized)
			return
		}
		for _, m := range turn.Messages {
			reply.Messages = append(reply.Messages, message{"You said: " + m.Text}) // your agent goes here
		}
		_ = json.NewEncoder(w).Encode(reply)
	})))
}

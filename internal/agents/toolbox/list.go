package toolbox

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// listTime is how long servers get to list their tools.
const listTime = 10 * time.Second

// listing is a server's session, with those of its tools that the owner has named. It has no session if the server
// failed. The error is not kept, since its words may hold the address.
type listing struct {
	id      string
	session *mcp.ClientSession
	tools   []*mcp.Tool
}

// list asks all servers at once, so that one which hangs holds up no other.
func (servers Servers) list(ctx context.Context, client *http.Client) map[string]listing {
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	arrived := make(chan listing)
	for id, server := range servers {
		go func() {
			l := server.list(ctx, client)
			l.id = id
			select {
			case arrived <- l:
			case <-ctx.Done():
				l.close()
			}
		}()
	}
	listings := map[string]listing{}
	for range servers {
		select {
		case l := <-arrived:
			listings[l.id] = l
		case <-ctx.Done(): // the SDK goes on waiting, to tell a server that hangs of the cancellation
			return listings
		}
	}
	return listings
}

func (s Server) list(ctx context.Context, shared *http.Client) listing {
	client := *shared
	client.Transport = transport{shared.Transport, s.Headers}
	options := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "chat-gateway", Version: "1"}, options).Connect(ctx,
		&mcp.StreamableClientTransport{Endpoint: string(s.URL), HTTPClient: &client, DisableStandaloneSSE: true}, nil)
	if err != nil {
		return listing{}
	}
	l := listing{session: session}
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			l.close()
			return listing{}
		}
		if slices.Contains(s.Tools, listed.Name) {
			l.tools = append(l.tools, listed)
		}
	}
	return l
}

func (l listing) close() {
	if l.session != nil {
		_ = l.session.Close() // the server forgets a session by itself
	}
}

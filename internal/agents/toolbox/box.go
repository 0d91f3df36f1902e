package toolbox

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgateway/internal/agents"
)

// Box is the tools that one turn can use.
type Box struct {
	// Tools are as the model is told of them.
	Tools []agents.Tool
	// Remarks tell the owner which tools are missing.
	Remarks []string
	// Succeeded says that a call has given a result on which an answer can stand.
	Succeeded bool

	byName   map[string]tool
	sessions []*mcp.ClientSession
	// inDoubt has the tools that change something and gave no result.
	inDoubt map[string]bool
}

type tool struct {
	name    string
	changes bool
	server  Server
	session *mcp.ClientSession
}

// Open asks each server for its tools. One that fails is left out, since a turn may not need it.
func (servers Servers) Open(ctx context.Context, client *http.Client) *Box {
	if len(servers) == 0 {
		return &Box{}
	}
	b := &Box{byName: map[string]tool{}, inDoubt: map[string]bool{}}
	listings := servers.list(ctx, client)
	for _, id := range slices.Sorted(maps.Keys(servers)) {
		if l := listings[id]; l.session == nil {
			b.Remarks = append(b.Remarks, fmt.Sprintf("the MCP server %s did not list its tools, so the model "+
				"goes without them; check that it runs, and its url and headers", id))
		} else if missing := b.add(servers[id], l); len(missing) > 0 {
			b.Remarks = append(b.Remarks, fmt.Sprintf("the MCP server %s has no tools named %q; check tools", id, missing))
		}
	}
	return b
}

func (b *Box) add(s Server, l listing) (missing []string) {
	b.sessions, missing = append(b.sessions, l.session), slices.Clone(s.Tools)
	for _, listed := range l.tools {
		if i := slices.Index(missing, listed.Name); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
			name, readOnly := modelName(listed.Name), listed.Annotations != nil && listed.Annotations.ReadOnlyHint
			schema, _ := json.Marshal(listed.InputSchema) // it was read from JSON
			b.Tools = append(b.Tools, agents.Tool{Name: name, Description: listed.Description, Parameters: schema})
			b.byName[name] = tool{listed.Name, !readOnly, s, l.session}
		}
	}
	return missing
}

// IsConfigured reports whether the owner has named tools, though their servers may be away.
func (b *Box) IsConfigured() bool { return b.byName != nil }

// Close ends the sessions, without waiting for a server that is slow to hear of it.
func (b *Box) Close() {
	for _, session := range b.sessions {
		go session.Close()
	}
}

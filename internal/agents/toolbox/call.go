package toolbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgateway/internal/agents"
	"chatgateway/internal/lib/payload"
)

// Bounds on what a call takes and gives.
const (
	maxArgumentBytes = 64 << 10
	maxResultChars   = 16000
)

// partyKey names who asks, in a call's _meta, which the model cannot write.
const partyKey = "chatgateway/party"

type party struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Verified     bool   `json:"verified"`
	Email        string `json:"email,omitempty"`
	Channel      string `json:"channel"`
	Conversation string `json:"conversation"`
}

// partyOf names the last writer. Only the conversation's own party can be verified, and only if nobody else wrote.
func partyOf(turn agents.Turn) party {
	c, last := turn.Conversation, turn.Messages[len(turn.Messages)-1].Author
	p := party{ID: last.ID, Name: last.Name, Channel: c.Channel, Conversation: c.ID}
	if !slices.ContainsFunc(turn.Messages, func(m agents.Message) bool { return m.Author.ID != c.Party.ID }) {
		p.Verified, p.Email = c.Party.Verified, turn.Facts()["party_email"]
	}
	return p
}

// Call returns what to tell the model of its call. It fails only if the turn may not go on.
func (b *Box) Call(ctx context.Context, turn agents.Turn, name, arguments string) (string, error) {
	t, offered := b.byName[name]
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	switch given, err := payload.JSON(arguments); {
	case !offered:
		return "Not run: there is no such tool.", nil
	case err != nil || !given.IsObject() || len(arguments) > maxArgumentBytes:
		return "Not run: the arguments must be one short JSON object.", nil
	case b.inDoubt[name]:
		return "Not run again. " + agents.UnknownOutcome, nil
	}
	run := func() agents.ToolResult {
		result := t.run(ctx, partyOf(turn), arguments)
		b.inDoubt[name] = result.InDoubt
		return result
	}
	result, err := turn.UseTool(ctx, agents.ToolCall{Name: t.name, Arguments: arguments, Changes: t.changes, Run: run})
	if result.Failed {
		return "Error: " + result.Text, err
	}
	b.Succeeded = true
	return result.Text, err
}

func (t tool) run(ctx context.Context, asker party, arguments string) agents.ToolResult {
	ctx, cancel := context.WithTimeout(ctx, t.server.timeout())
	defer cancel()
	call := &mcp.CallToolParams{Meta: mcp.Meta{partyKey: asker}, Name: t.name, Arguments: json.RawMessage(arguments)}
	result, err := t.session.CallTool(ctx, call)
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return agents.ToolResult{Text: t.bounded(textOf(result)), Failed: result.IsError}
	case refused && refusal.Code == jsonrpc.CodeInvalidParams:
		return agents.ToolResult{Text: t.bounded(refusal.Message), Failed: true}
	case t.changes:
		return agents.ToolResult{Text: agents.UnknownOutcome, Failed: true, InDoubt: true}
	case errors.Is(ctx.Err(), context.Canceled):
		return agents.ToolResult{Text: "The turn ended before a result came.", Failed: true}
	default:
		return agents.ToolResult{Text: "The tool's server failed, or took too long.", Failed: true}
	}
}

func (t tool) bounded(text string) string {
	text = t.server.withoutSecrets(payload.Clean(text))
	if clipped := payload.Clip(text, maxResultChars); clipped != text {
		return clipped + "\n[The rest is left out.]"
	}
	return cmp.Or(text, "It gave no text.")
}

func textOf(result *mcp.CallToolResult) string {
	var texts []string
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, c.Text)
		case *mcp.ResourceLink:
			texts = append(texts, c.Name+": "+c.URI)
		case *mcp.EmbeddedResource:
			if c.Resource != nil {
				texts = append(texts, c.Resource.Text)
			}
		}
	}
	if texts == nil && result.StructuredContent != nil {
		encoded, _ := json.Marshal(result.StructuredContent) // it was read from JSON
		return string(encoded)
	}
	return strings.Join(texts, "\n")
}

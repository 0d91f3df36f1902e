// Package toolbox gives a model the tools of the owner's MCP servers.
package toolbox

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

const defaultTimeout = 30 * time.Second

// Server is the settings of one MCP server.
type Server struct {
	URL     channels.Secret            `yaml:"url" validate:"http_url"`
	Headers map[string]channels.Secret `yaml:"headers" validate:"dive,keys,header_name,endkeys,header_value"`
	// Tools are the only ones that the model is offered.
	Tools []string `yaml:"tools" validate:"min=1,max=64,dive,required"`
	// Timeout bounds one call.
	Timeout time.Duration `yaml:"timeout"`
}

// Servers are an agent's, by id.
type Servers map[string]Server

var notInName = regexp.MustCompile(`[^\w-]`)

// modelName spells a tool's name as servers for models allow.
func modelName(tool string) string {
	const longest = 64
	name := notInName.ReplaceAllString(tool, "_")
	return name[:min(len(name), longest)]
}

// Check refuses tools that a model could not tell apart.
func (servers Servers) Check() error {
	taken := map[string]bool{}
	for _, tool := range agents.OwnTools() {
		taken[tool.Name] = true
	}
	for _, id := range slices.Sorted(maps.Keys(servers)) {
		for _, tool := range servers[id].Tools {
			if taken[modelName(tool)] {
				problem := fmt.Sprintf("lists %q under %s, and another tool has that name; list only one", tool, id)
				return &channels.SettingError{Key: "mcp", Problem: problem}
			}
			taken[modelName(tool)] = true
		}
	}
	return nil
}

func (s Server) timeout() time.Duration { return cmp.Or(s.Timeout, defaultTimeout) }

// withoutSecrets takes the server's credentials out of what it says, which is stored and shown.
func (s Server) withoutSecrets(text string) string {
	const shortestSecret = 8
	for _, secret := range s.secrets() {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

// secrets are the words of the headers, the address, and those parts of it that may be a key.
func (s Server) secrets() []string {
	const shortestKeyInPath = 16 // a shorter step is a word such as "invoices"
	secrets := []string{string(s.URL)}
	for _, value := range s.Headers {
		secrets = append(secrets, strings.Fields(string(value))...)
	}
	address, err := url.Parse(string(s.URL))
	if err != nil {
		return secrets
	}
	password, _ := address.User.Password()
	secrets = append(secrets, password)
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		_, written, _ := strings.Cut(pair, "=")
		decoded, _ := url.QueryUnescape(written)
		secrets = append(secrets, written, decoded)
	}
	for step := range strings.SplitSeq(address.Path, "/") {
		if len(step) >= shortestKeyInPath {
			secrets = append(secrets, step)
		}
	}
	return secrets
}

// transport adds a server's headers to each request, and bounds each answer.
type transport struct {
	http.RoundTripper
	headers map[string]channels.Secret
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range t.headers {
		r.Header.Set(name, string(value))
	}
	resp, err := t.RoundTripper.RoundTrip(r)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, agents.MaxDocumentBytes)
	}
	return resp, err
}

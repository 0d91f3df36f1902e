package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

// Service is someone else's HTTP API that an agent kind speaks to.
type Service struct {
	// Name is what errors call it.
	Name    string
	client  *http.Client
	streams *atomic.Int64
	header  http.Header
	secrets []channels.Secret
}

// NewService returns a service that is called with key, if there is one, as bearer token.
// A configured header wins over the key. secrets are the other settings that
// reach the service, such as its address, and that no error may repeat.
func NewService(name string, key channels.Secret, env Env, secrets ...channels.Secret) (*Service, error) {
	header := http.Header{}
	token := strings.TrimSpace(string(key))
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		const problem = "holds a line break or a character outside ASCII; copy the key again"
		return nil, &channels.SettingError{Key: "api_key", Problem: problem}
	}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	for name, values := range env.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	return &Service{Name: name, client: env.HTTP, streams: new(atomic.Int64), header: header, secrets: secrets}, nil
}

// ParseURL reads the setting `url`, without a final slash.
func ParseURL(setting channels.Secret) (*url.URL, error) {
	address, isWeb := payload.WebAddress(strings.TrimSpace(string(setting)))
	if !isWeb {
		const problem = "is not an address; write one that starts with http:// or https://"
		return nil, &channels.SettingError{Key: "url", Problem: problem}
	}
	address.Path, address.RawPath = strings.TrimRight(address.Path, "/"), ""
	return address, nil
}

// Endpoint returns the address of a route under /v1, from a setting that names
// the server, the API's base or the route itself.
func Endpoint(setting channels.Secret, route string) (*url.URL, error) {
	address, err := ParseURL(setting)
	if err != nil {
		return nil, err
	}
	if address.Path == "" {
		address.Path = "/v1"
	}
	address.Path = strings.TrimSuffix(address.Path, route) + route
	return address, nil
}

// With returns the service with one more header, unless the owner has configured that one.
func (s *Service) With(name, value string) *Service {
	with := *s
	with.header = s.header.Clone()
	with.header.Set(name, cmp.Or(s.header.Get(name), value))
	return &with
}

// WithoutCredentials returns the service for an address that the owner did not configure.
func (s *Service) WithoutCredentials() *Service {
	without := *s
	without.header = http.Header{}
	return &without
}

// Get is [Service.Post] for a document that needs no request.
func (s *Service) Get(ctx context.Context, address *url.URL) (*Body, error) {
	return s.open(ctx, httpcall.Request{Method: http.MethodGet, URL: address.String(), Header: s.header})
}

// Post sends request as JSON and returns the body of a success, which the
// caller closes. Any other status is a [*Refusal].
func (s *Service) Post(ctx context.Context, address *url.URL, request any) (*Body, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, fmt.Errorf("encode the request to %s: %w", s.Name, err)
	}
	return s.post(ctx, address, s.header, encoded)
}

func (s *Service) post(ctx context.Context, address *url.URL, header http.Header, body []byte) (*Body, error) {
	return s.open(ctx, httpcall.Request{Method: http.MethodPost, URL: address.String(), Header: header, Body: body})
}

func (s *Service) open(ctx context.Context, request httpcall.Request) (*Body, error) {
	resp, err := remote.Open(ctx, s.client, request) //nolint:bodyclose // Read or the caller closes it
	if err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		return nil, s.refusal(httpcall.Read(resp, maxRefusalBytes), time.Now())
	}
	return newBody(s.Name, newStream(resp.Body, s.streams)), nil
}

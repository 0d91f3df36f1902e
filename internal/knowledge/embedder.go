package knowledge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"chatgateway/internal/knowledge/rank"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
)

const (
	batchTime    = 5 * time.Minute
	questionTime = 3 * time.Second
	// awayFor is how long questions do without a server that has failed.
	awayFor = 30 * time.Second
	// embeddedChars keeps a text within the 512 tokens that the smallest servers take.
	embeddedChars = 1200
	maxAnswer     = 32 << 20
	maxDimensions = 16 << 10
)

// EmbeddingStatus says how far a base's passages have their vectors.
type EmbeddingStatus struct {
	Model    string `json:"model"`
	Passages int    `json:"passages"`
	// Error is the last call's. Searches go by words meanwhile.
	Error string `json:"error,omitempty"`
}

// embedder calls a server with OpenAI's embeddings API.
type embedder struct {
	Embeddings
	env Env

	mu       sync.Mutex
	passages int
	failure  string
	failedAt time.Time
}

func (e *embedder) status() *EmbeddingStatus {
	e.mu.Lock()
	defer e.mu.Unlock()
	return &EmbeddingStatus{e.Model, e.passages, e.failure}
}

func (e *embedder) noteProgress(passages int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.passages = passages
}

func (e *embedder) noteOutcome(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil {
		e.failure, e.failedAt = "", time.Time{}
		return
	}
	if e.failure == "" {
		e.env.Log.Warn("the embeddings server failed, so searches go by words alone", "error", err)
	}
	e.failure, e.failedAt = err.Error(), e.env.Now()
}

// question returns a question's vector, unless the server is away.
func (e *embedder) question(ctx context.Context, text string) (rank.Vector, bool) {
	e.mu.Lock()
	away := e.env.Now().Sub(e.failedAt) < awayFor
	e.mu.Unlock()
	if away || strings.TrimSpace(text) == "" {
		return rank.Vector{}, false
	}
	vectors, err := e.embed(ctx, questionTime, []string{payload.Clip(text, embeddedChars/3)})
	if ctx.Err() == nil {
		e.noteOutcome(err)
	}
	if err != nil {
		return rank.Vector{}, false
	}
	return vectors[0], true
}

type embeddingRequest struct {
	Model string   `json:"model"`
	Input []string `json:"input"`
}

type embeddingAnswer struct {
	Data []struct {
		Index     int       `json:"index"`
		Embedding []float64 `json:"embedding"`
	} `json:"data"`
}

// embed leaves the server's own message out of its error, since that may repeat a key or a question.
func (e *embedder) embed(ctx context.Context, limit time.Duration, texts []string) ([]rank.Vector, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request := httpcall.Request{Method: http.MethodPost, URL: e.endpoint(), UserAgent: "ChatGateway"}
	request.Body, _ = json.Marshal(embeddingRequest{e.Model, texts}) // it is all text
	if e.APIKey != "" {
		request.Header = http.Header{"Authorization": {"Bearer " + string(e.APIKey)}}
	}
	opened, err := httpcall.Open(ctx, e.env.HTTP, request) //nolint:bodyclose // Read closes it
	if err != nil {
		return nil, err
	}
	resp := httpcall.Read(opened, maxAnswer)
	if !resp.OK() {
		return nil, fmt.Errorf("the server answered %s; check url, model and api_key", resp.StatusLine())
	}
	var answer embeddingAnswer
	_ = json.Unmarshal(resp.Body, &answer) // then vectors are missing
	vectors := make([]rank.Vector, len(texts))
	for _, item := range answer.Data {
		if item.Index >= 0 && item.Index < len(texts) && len(item.Embedding) <= maxDimensions {
			vectors[item.Index] = rank.NewVector(item.Embedding)
		}
	}
	if slices.ContainsFunc(vectors, func(v rank.Vector) bool { return len(v.Bytes) == 0 }) {
		return nil, errors.New("the answer lacks embeddings; url must be the base of an OpenAI-compatible API, as in …/v1")
	}
	return vectors, nil
}

func (e *embedder) endpoint() string {
	address, err := url.Parse(string(e.URL))
	if err != nil || strings.HasSuffix(address.Path, "/embeddings") {
		return string(e.URL)
	}
	return address.JoinPath("embeddings").String()
}

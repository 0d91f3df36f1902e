package knowledge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/knowledge/rank"
	"chatgateway/sqlstore"
)

// The states of a base.
const (
	// Reading lasts until the first reading ends.
	Reading = "reading"
	Ready   = "ready"
	// Failed says that there is nothing to search, that a site is away, or that a folder's last good reading stands in.
	Failed = "failed"
)

// retryAfter is the wait after a failure. For readings it doubles, up to 64 times as much.
const retryAfter = time.Minute

// Status is a base as operators see it on this gateway.
type Status struct {
	ID        string             `json:"id"`
	State     string             `json:"state"`
	Error     string             `json:"error,omitempty"`
	Documents int                `json:"documents"`
	Passages  int                `json:"passages"`
	ReadAt    *time.Time         `json:"read_at"`
	Skipped   []document.Skipped `json:"skipped"`
	// SkippedCount also counts those that Skipped has no room for.
	SkippedCount int `json:"skipped_count"`
	// Embeddings is set if they are configured.
	Embeddings *EmbeddingStatus `json:"embeddings,omitempty"`
}

// Base is one body of documents and taught answers. It is safe for concurrent use.
type Base struct {
	id       string
	settings Settings
	env      Env
	began    time.Time
	// embedder is nil for words alone.
	embedder *embedder
	shelf    atomic.Pointer[shelf]

	teaching sync.Mutex
	taught   taughtIndex
}

// shelf is what a base has read. It is replaced, never changed.
type shelf struct {
	status Status
	// sources holds the last good reading of each entry of paths and sites.
	sources   map[string]reading
	documents []*document.Document
	index     *rank.Index
	// embedded says that every passage has been given to the model. stray is how alike an unrelated question gets.
	embedded bool
	stray    float64
}

func newBase(id string, settings Settings, env Env) *Base {
	env.Log = env.Log.With("knowledge", id)
	b := &Base{id: id, settings: settings, env: env, began: env.Now()}
	if settings.Embeddings.URL != "" {
		b.embedder = &embedder{Embeddings: settings.Embeddings, env: env}
	}
	empty := rank.NewIndex(nil, settings.Language)
	b.shelf.Store(&shelf{status: Status{ID: id, State: Reading, Skipped: []document.Skipped{}}, index: empty})
	b.taught.index = empty
	return b
}

// Status returns how its reading went.
func (b *Base) Status() Status {
	status := b.shelf.Load().status
	if b.embedder != nil {
		status.Embeddings = b.embedder.status()
	}
	return status
}

// Load reads once, for a command. It takes stored pages of any age, and only the vectors that are stored.
func (b *Base) Load(ctx context.Context) {
	b.read(ctx, sqlstore.Forever)
	b.embed(ctx)
}

// Run reads now and then again, until ctx ends. onRead hears of each reading.
func (b *Base) Run(ctx context.Context, onRead func(context.Context, Status)) {
	watcher := b.env.DB.Watch(b.topic())
	defer watcher.Close()
	fresh := b.settings.Refresh
	if fresh == 0 {
		fresh = sqlstore.Forever
	}
	if len(b.settings.Sites) > 0 && b.Status().State == Reading {
		b.read(ctx, sqlstore.Forever) // what is stored serves while the sites are visited
	}
	var due time.Time
	for failures := 0; ctx.Err() == nil; {
		if !b.env.Now().Before(due) {
			wait := fresh
			if b.read(ctx, fresh) {
				failures = 0
			} else {
				failures++
				wait = min(wait, retryAfter<<min(failures-1, 6))
			}
			due = b.env.Now().Add(wait)
			onRead(ctx, b.Status())
		}
		wait := due.Sub(b.env.Now())
		if !b.embed(ctx) {
			wait = min(wait, retryAfter)
		}
		watcher.Wait(ctx, wait)
	}
}

// read reads every source, and reports whether all could be.
func (b *Base) read(ctx context.Context, fresh time.Duration) (whole bool) {
	last := b.shelf.Load()
	got := b.gather(ctx, last.sources, fresh)
	if ctx.Err() != nil {
		return false
	}
	next := *last
	next.sources, next.documents = got.sources, withoutRepeats(got.documents)
	if !slices.Equal(next.documents, last.documents) {
		next.index, next.embedded = rank.NewIndex(next.documents, b.settings.Language), false
	}
	next.describe(got.skipped)
	if len(got.failures) > 0 && (got.troubled || len(next.documents) == 0) {
		next.status.State, next.status.Error = Failed, strings.Join(got.failures, "\n")
	} else {
		next.status.ReadAt = new(b.env.Now().UTC())
	}
	b.shelf.Store(&next)
	return len(got.failures) == 0
}

// gathering is what one pass over the sources gave.
type gathering struct {
	sources   map[string]reading
	documents []*document.Document
	skipped   []document.Skipped
	failures  []string
	// troubled is by more than a path that has never been read, which is only listed.
	troubled bool
}

// gather reads the paths and then the sites. One that fails keeps its last good reading.
func (b *Base) gather(ctx context.Context, last map[string]reading, fresh time.Duration) gathering {
	got := gathering{sources: map[string]reading{}}
	left := &room{maxDocuments, maxTextBytes}
	var reader document.Reader
	defer reader.Close()
	for _, path := range b.settings.Paths {
		r, err := b.settings.readPath(ctx, path, last[path], left, &reader)
		got.add(path, r, last[path], err)
	}
	for _, site := range b.settings.Sites {
		r, err := b.readSite(ctx, site, last[site], fresh)
		got.add(site, r, last[site], err)
		got.troubled = got.troubled || err != nil
	}
	return got
}

func (g *gathering) add(source string, r, last reading, err error) {
	g.skipped = append(g.skipped, r.skipped...)
	if err != nil {
		if len(r.documents) == 0 {
			if len(r.files) > 0 { // so that those which gave nothing are not read again
				last.files = r.files
			}
			r = last
		}
		g.skipped = append(g.skipped, document.Skipped{Path: source, Reason: err.Error()})
		g.failures = append(g.failures, fmt.Sprintf("%s: %v", source, err))
		g.troubled = g.troubled || len(r.documents) > 0
	}
	g.sources[source], g.documents = r, append(g.documents, r.documents...)
}

func (s *shelf) describe(skipped []document.Skipped) {
	s.status.State, s.status.Error = Ready, ""
	s.status.Documents, s.status.Passages = len(s.documents), s.index.Passages()
	s.status.Skipped = append([]document.Skipped{}, skipped[:min(len(skipped), maxSkipped)]...)
	s.status.SkippedCount = len(skipped)
}

// withoutRepeats keeps one of a file that two entries cover, and sorts by path.
func withoutRepeats(documents []*document.Document) []*document.Document {
	byPath := map[string]*document.Document{}
	for _, d := range slices.Backward(documents) {
		byPath[d.Path] = d
	}
	byName := func(a, b *document.Document) int { return strings.Compare(a.Path, b.Path) }
	return slices.SortedFunc(maps.Values(byPath), byName)
}

// Published returns the file that the gateway shows at a path, or nil.
func (b *Base) Published(path string) *document.Document {
	if !b.settings.Publish {
		return nil
	}
	documents := b.shelf.Load().documents
	at := slices.IndexFunc(documents, func(d *document.Document) bool { return strings.TrimLeft(d.Path, "./") == path })
	if at < 0 || !strings.HasPrefix(documents[at].URL, b.settings.BaseURL) {
		return nil
	}
	return documents[at]
}

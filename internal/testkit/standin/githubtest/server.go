// Package githubtest is a local stand-in for GitHub. It holds threads, builds
// their signed webhook deliveries, and serves the part of the API that the
// gateway uses by GitHub's documented rules.
package githubtest

import (
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// What the stand-in is set up with.
const (
	Secret           = "stand-in webhook secret"
	Token            = "ghp_standInPersonalToken"
	FineGrainedToken = "github_pat_standIn"
	AppID            = 4242
	AppSlug          = "helper-app"
	HookID           = 77
	Organization     = "acme"
	Repository       = "acme/widgets"
	RepositoryID     = 1001
)

// otherRepository is where threads are transferred to.
const otherRepository = Organization + "/gadgets"

// patience bounds a wait for something that should happen.
const patience = 30 * time.Second

// Server is one stand-in. Its methods are safe for concurrent use.
type Server struct {
	// URL is the API's base address. It also answers as an Enterprise Server, under URL + "/api/v3".
	URL string

	t testing.TB

	mu      sync.Mutex
	changed chan struct{}
	lastID  int64

	threads  []*Thread
	posted   []*Comment
	calls    []Call
	faults   []Fault
	pageSize int
	quota    *quota

	appKey       *rsa.PrivateKey
	installation int64
	// formerInstallation is that of the repository's owner before it moved.
	formerInstallation int64
	tokens             map[string]int64

	setup Setup
	// name is the present name of the repository that began as [Repository].
	name        string
	formerNames []string

	hookURL  string
	attempts []attempt
}

// Call is one request to the API.
type Call struct {
	Method, Path string
	At           time.Time
}

// New starts a stand-in that lasts as long as the test.
func New(t testing.TB) *Server {
	// Ids pass 32 bits, as GitHub's do.
	s := &Server{
		t: t, changed: make(chan struct{}), lastID: 5_000_000_000, pageSize: 100,
		installation: 9001, tokens: map[string]int64{}, name: Repository, setup: workingSetup(),
	}
	rest := http.NewServeMux()
	rest.HandleFunc("GET /user", s.as(person, s.getUser))
	rest.HandleFunc("GET /app", s.as(app, s.getApp))
	rest.HandleFunc("GET /repos/{owner}/{name}/installation", s.as(app, s.getInstallation))
	rest.HandleFunc("GET /orgs/{owner}/installation", s.as(app, s.getInstallation))
	rest.HandleFunc("POST /app/installations/{id}/access_tokens", s.as(app, s.createToken))
	rest.HandleFunc("POST /repos/{owner}/{name}/issues/{number}/comments", s.as(person|installation, s.createComment))
	rest.HandleFunc(
		"POST /repos/{owner}/{name}/pulls/{number}/comments/{parent}/replies",
		s.as(person|installation, s.createComment),
	)
	rest.HandleFunc("GET /repos/{owner}/{name}/issues/{number}/comments", s.as(person|installation, s.listComments))
	rest.HandleFunc("GET /repos/{owner}/{name}/pulls/{number}/{id}", s.as(person|installation, s.underPulls))
	rest.HandleFunc("GET /repos/{owner}/{name}/issues/{number}", s.as(person|installation, s.getIssue))
	rest.HandleFunc("GET /repos/{owner}/{name}/issues", s.as(person|installation, s.listIssues))
	rest.HandleFunc("GET /repos/{owner}/{name}/collaborators/{login}/permission",
		s.as(person|installation, s.getPermission))
	rest.HandleFunc("GET /repos/{owner}/{name}/assignees/{login}", s.as(person|installation, getAssignee))
	rest.HandleFunc("GET /repos/{owner}/{name}/hooks", s.as(person, s.listHooks))
	rest.HandleFunc("GET /repos/{owner}/{name}", s.as(person|installation, s.getRepository))
	rest.HandleFunc("GET /user/repos", s.as(person, s.listRepositories))
	rest.HandleFunc("GET /app/installations", s.as(app, s.listInstallations))
	rest.HandleFunc("GET /app/hook/config", s.as(app, s.getAppHook))
	for prefix, who := range map[string]credential{
		"/repos/" + Repository + "/hooks/77":  person | installation,
		"/orgs/" + Organization + "/hooks/77": person | installation, "/app/hook": app,
	} {
		rest.HandleFunc("GET "+prefix+"/deliveries", s.as(who, s.listDeliveries))
		rest.HandleFunc("POST "+prefix+"/deliveries/{id}/attempts", s.as(who, s.redeliver))
	}
	rest.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound, "Not Found") })

	root := http.NewServeMux()
	root.Handle("/", s.byName("", rest))
	root.Handle("/api/v3/", http.StripPrefix("/api/v3", s.byName("/api/v3", rest)))
	root.HandleFunc("POST /graphql", s.as(person|installation, s.graphQL))
	root.HandleFunc("POST /api/graphql", s.as(person|installation, s.graphQL))
	server := httptest.NewServer(s.scripted(root))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// signal wakes those who wait. The caller holds the lock.
func (s *Server) signal() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// await blocks until done, which runs under the lock, holds.
func (s *Server) await(what string, done func() bool) {
	s.t.Helper()
	timeout := time.After(patience)
	for {
		s.mu.Lock()
		ok, changed := done(), s.changed
		s.mu.Unlock()
		if ok {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			s.t.Fatalf("the GitHub stand-in never saw %s", what)
		}
	}
}

// Posted returns the comments made through the API, in order.
func (s *Server) Posted() []*Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posted)
}

// AwaitPosted waits for the nth comment made through the API, counting from 1.
func (s *Server) AwaitPosted(n int) *Comment {
	s.t.Helper()
	s.await("the expected comment", func() bool { return len(s.posted) >= n })
	return s.Posted()[n-1]
}

// Calls returns the requests with the method whose path ends in suffix.
func (s *Server) Calls(method, suffix string) (calls []Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.calls {
		if c.Method == method && strings.HasSuffix(c.Path, suffix) {
			calls = append(calls, c)
		}
	}
	return calls
}

// SetPageSize caps the pages of every list.
func (s *Server) SetPageSize(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pageSize = n
}

// object is JSON whose shape is GitHub's.
type object = map[string]any

func respond[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	respond(w, status, object{"message": message, "documentation_url": "https://docs.github.com/rest"})
}

package githubtest

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

// User is an account, with its standing in the repository. The zero value is a deleted one.
type User struct {
	ID          int64
	Login       string
	Association string
}

// Visitor has no standing in the repository.
func Visitor() User { return User{101, "visitor", "NONE"} }

// Bystander is another user without standing.
func Bystander() User { return User{102, "bystander", "CONTRIBUTOR"} }

// Owner owns the repository.
func Owner() User { return User{103, "the-owner", "OWNER"} }

// PrivateMember may write to the repository, though a delivery calls them a contributor.
func PrivateMember() User { return User{106, "quiet-member", "CONTRIBUTOR"} }

// Triager is a private member with the Triage role.
func Triager() User { return User{107, "triager", "NONE"} }

// TokenOwner is the person whose [Token] it is.
func TokenOwner() User { return User{104, "helper", "MEMBER"} }

// AppBot is the App's account.
func AppBot() User { return User{105, AppSlug + "[bot]", "NONE"} }

func (u User) payload() *github.User {
	if u.ID == 0 {
		return nil
	}
	kind := "User"
	if strings.HasSuffix(u.Login, "[bot]") {
		kind = "Bot"
	}
	return &github.User{ID: &u.ID, Login: &u.Login, Type: &kind}
}

// Kind is a kind of thread, by the name that its addresses have.
type Kind string

// The kinds.
const (
	Issue       Kind = "issues"
	PullRequest Kind = "pull"
	Discussion  Kind = "discussions"
)

// Thread is an issue, a pull request or a discussion.
type Thread struct {
	Kind       Kind
	Repository string
	// Personal says that the repository is a person's, not an organisation's.
	Personal bool
	Number   int

	s                *Server
	id, repositoryID int64
	author           User
	title, body      string
	comments         []*Comment
	movedTo          *Thread
	closedAt         *time.Time
}

// Comment is a comment on a thread.
type Comment struct {
	Thread *Thread
	ID     int64
	Author User
	Body   string
	// Parent is the top-level comment of a reply.
	Parent *Comment
	// OnDiff says that it belongs to a review thread.
	OnDiff bool
	At     time.Time

	editedAt time.Time
}

// Open starts a thread in [Repository]. An empty body is null in payloads.
func (s *Server) Open(kind Kind, author User, title, body string) *Thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open(Thread{Kind: kind, Repository: s.name, repositoryID: RepositoryID, author: author, title: title,
		body: body})
}

func (s *Server) open(t Thread) *Thread {
	t.s, t.id, t.Number = s, s.nextID(), len(s.threads)+1
	s.threads = append(s.threads, &t)
	return &t
}

// Comment adds a top-level comment.
func (t *Thread) Comment(author User, body string) *Comment {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	return t.add(Comment{Author: author, Body: body})
}

// CommentOnDiff starts a review thread on a pull request.
func (t *Thread) CommentOnDiff(author User, body string) *Comment {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	return t.add(Comment{Author: author, Body: body, OnDiff: true})
}

// Reply answers a top-level comment of a discussion or a review.
func (c *Comment) Reply(author User, body string) *Comment {
	c.Thread.s.mu.Lock()
	defer c.Thread.s.mu.Unlock()
	return c.Thread.add(Comment{Author: author, Body: body, OnDiff: c.OnDiff, Parent: c})
}

func (t *Thread) add(c Comment) *Comment {
	c.Thread, c.ID, c.At = t, t.s.nextID(), time.Now()
	t.comments = append(t.comments, &c)
	return &c
}

var trailingHTMLComment = regexp.MustCompile(`\s*<!--[^\n]*-->$`)

// Text is the body without a trailing HTML comment.
func (c *Comment) Text() string { return trailingHTMLComment.ReplaceAllString(c.Body, "") }

func (t *Thread) nodeID() string  { return fmt.Sprintf("D_%d", t.id) }
func (c *Comment) nodeID() string { return fmt.Sprintf("DC_%d", c.ID) }

// URL is the thread's page.
func (t *Thread) URL() string {
	return fmt.Sprintf("https://github.com/%s/%s/%d", t.Repository, t.Kind, t.Number)
}

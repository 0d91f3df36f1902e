package github

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// threadKind is a kind of thread, as the threads setting names it.
type threadKind string

const (
	issues       threadKind = "issues"
	pullRequests threadKind = "pull_requests"
	discussions  threadKind = "discussions"
)

func (k threadKind) singular() string { return strings.TrimSuffix(string(k), "s") }

// ghostID is the account that GitHub shows in place of a deleted one.
const ghostID = 10137

// closingSlack is how far apart GitHub may stamp the two halves of "Close with comment".
const closingSlack = 2 * time.Second

type user struct {
	id    int64
	login string
	bot   bool
}

func readUser(object gjson.Result) user {
	id, login := object.Get("id").Int(), object.Get("login").Str
	if id == 0 {
		return user{id: ghostID, login: "ghost"}
	}
	return user{id: id, login: login, bot: object.Get("type").Str == "Bot" || strings.HasSuffix(login, "[bot]")}
}

func (u user) party() channels.Party {
	p := channels.Party{ID: strconv.FormatInt(u.id, 10), Name: u.login, Kind: "user", Verified: u.id != ghostID}
	if u.bot {
		p.Kind = "bot"
	}
	return p
}

func (u user) asStaff() *channels.Operator {
	return &channels.Operator{ID: "github:" + u.party().ID, Name: u.login}
}

// post is something a user wrote: a thread's opening, a comment or a review.
type post struct {
	id     int64
	nodeID string
	url    string
	// title is set on an opening only.
	title       string
	body        string
	author      user
	association string
	at          time.Time
}

func readPost(object members) post {
	return post{
		id: object.Get("id").Int(), nodeID: object.Get("node_id").Str, url: object.Get("html_url").Str,
		title: object.Get("title").Str, body: object.Get("body").Str,
		author: readUser(object.Get("user")), association: strings.ToLower(object.Get("author_association").Str),
		at: cmp.Or(object.Get("created_at").Time(), object.Get("submitted_at").Time()),
	}
}

func (p post) text() string {
	if p.title == "" || p.body == "" {
		return cmp.Or(p.title, p.body)
	}
	return p.title + "\n\n" + p.body
}

// thread is an issue, a pull request or a discussion.
type thread struct {
	kind         threadKind
	repositoryID int64
	repository   string
	number       int64
	opening      post
	// personal says that the repository is a person's, and so has no members.
	personal bool
	// closedAt is zero while it is open.
	closedAt time.Time
}

func readThread(kind threadKind, object members, repository gjson.Result) (thread, error) {
	if kind == issues && object.Get("pull_request").IsObject() {
		kind = pullRequests
	}
	t := thread{
		kind: kind, repositoryID: repository.Get("id").Int(), repository: repository.Get("full_name").Str,
		number: object.Get("number").Int(), opening: readPost(object), closedAt: object.Get("closed_at").Time(),
		personal: repository.Get("owner.type").Str == "User",
	}
	switch {
	case t.repositoryID <= 0 || !repositoryName.MatchString(t.repository):
		return t, incomplete("the repository's id or full_name")
	case t.number <= 0:
		return t, incomplete("the " + kind.singular() + "'s number")
	case kind == discussions && t.opening.nodeID == "":
		return t, incomplete("the discussion's node_id")
	}
	return t, nil
}

func incomplete(what string) error {
	return channels.Refuse(channels.Malformed,
		"the payload lacks %s; send it as GitHub does, under the right X-GitHub-Event", what)
}

func (t thread) openedBy(u user) bool { return u.id == t.opening.author.id }

// closedWith reports whether the thread was closed at the moment of a post.
func (t thread) closedWith(p post) bool {
	return !t.closedAt.IsZero() && t.closedAt.Sub(p.at).Abs() <= closingSlack
}

func (t thread) key() string { return t.route(0).key() }

func (t thread) describe() channels.Thread {
	metadata, _ := json.Marshal(struct {
		Repo   string `json:"repo"`
		Number int64  `json:"number"`
		Type   string `json:"type"`
	}{t.repository, t.number, t.kind.singular()})
	return channels.Thread{Key: t.key(), Title: t.opening.title, URL: t.opening.url, Metadata: metadata}
}

// route leads to the end of the thread itself.
func (t thread) route(installation int64) route {
	r := route{Repository: t.repository, RepositoryID: t.repositoryID, Number: t.number, Installation: installation}
	if t.kind == discussions {
		r.Discussion = t.opening.nodeID
	}
	return r
}

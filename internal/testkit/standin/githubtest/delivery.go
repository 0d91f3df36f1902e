package githubtest

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/google/go-github/v93/github"
)

// Delivery is one webhook request.
type Delivery struct {
	GUID, Event string
	Body        []byte
	form        bool
}

// NewDelivery gives a payload a fresh GUID.
func NewDelivery(event string, body []byte) Delivery {
	return Delivery{GUID: rand.Text(), Event: event, Body: body}
}

// AsForm returns the delivery as a form-encoded hook of the same repository sends it.
func (d Delivery) AsForm() Delivery {
	form := NewDelivery(d.Event, []byte(url.Values{"payload": {string(d.Body)}}.Encode()))
	form.form = true
	return form
}

// Header returns the request's headers, signed with [Secret].
func (d Delivery) Header() http.Header {
	mac := hmac.New(sha256.New, []byte(Secret))
	mac.Write(d.Body)
	h := http.Header{}
	h.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	h.Set("X-GitHub-Event", d.Event)
	h.Set("X-GitHub-Delivery", d.GUID)
	h.Set("Content-Type", "application/json")
	if d.form {
		h.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return h
}

func nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (t *Thread) repository() *github.Repository {
	owner := &github.User{Type: new("Organization")}
	if t.Personal {
		owner.Type = new("User")
	}
	return &github.Repository{ID: &t.repositoryID, FullName: &t.Repository, Owner: owner}
}

// names returns the event about the thread itself, and the thread's field in a payload.
func (t *Thread) names() (event, field string) {
	switch t.Kind {
	case PullRequest:
		return "pull_request", "pull_request"
	case Discussion:
		return "discussion", "discussion"
	}
	return "issues", "issue"
}

func (t *Thread) payload() object {
	return object{
		"id":                 t.id,
		"node_id":            t.nodeID(),
		"number":             t.Number,
		"html_url":           t.URL(),
		"title":              t.title,
		"body":               nullable(t.body),
		"user":               t.author.payload(),
		"author_association": t.author.Association,
		"closed_at":          t.closedAt,
	}
}

func (c *Comment) payload() object {
	p := object{
		"id": c.ID, "node_id": c.nodeID(), "body": nullable(c.Body), "created_at": c.At.UTC().Truncate(time.Second),
		"user": c.Author.payload(), "author_association": c.Author.Association,
		"updated_at": cmp.Or(c.editedAt, c.At).UTC().Truncate(time.Second),
	}
	if c.OnDiff {
		p["path"], p["line"], p["diff_hunk"] = "main.go", 12, "@@ -12 +12 @@\n+return nil"
	}
	switch {
	case c.Parent != nil && c.OnDiff:
		p["in_reply_to_id"] = c.Parent.ID
	case c.Parent != nil:
		p["parent_id"] = c.Parent.ID
	}
	return p
}

func (t *Thread) deliver(event, action string, sender User, p object) Delivery {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	p["action"], p["repository"], p["sender"] = action, t.repository(), sender.payload()
	if t.s.appKey != nil {
		p["installation"] = object{"id": t.s.installation}
	}
	body, err := json.Marshal(p)
	if err == nil {
		_, err = github.ParseWebHook(event, body) // what the stand-in sends must be what go-github knows
	}
	if err != nil {
		t.s.t.Error(err)
	}
	return NewDelivery(event, body)
}

// Opened announces the thread.
func (t *Thread) Opened() Delivery {
	if t.Kind == Discussion {
		return t.Event("created", t.author)
	}
	return t.Event("opened", t.author)
}

// Event announces an action on the thread, such as closed or labeled.
func (t *Thread) Event(action string, by User) Delivery {
	event, field := t.names()
	return t.deliver(event, action, by, object{field: t.payload()})
}

// Close closes the thread. With "Close with comment", add the comment first.
func (t *Thread) Close(by User) Delivery {
	t.s.mu.Lock()
	t.closedAt = new(time.Now().UTC().Truncate(time.Second))
	t.s.mu.Unlock()
	return t.Event("closed", by)
}

// Reviewed announces a review of a pull request.
func (t *Thread) Reviewed(by User, body string) Delivery {
	t.s.mu.Lock()
	review := (&Comment{ID: t.s.nextID(), Author: by, Body: body}).payload()
	t.s.mu.Unlock()
	review["state"] = "commented"
	return t.deliver("pull_request_review", "submitted", by, object{"pull_request": t.payload(), "review": review})
}

// Transfer moves the thread to another repository, and returns what each of the two announces.
func (t *Thread) Transfer(by User) (moved *Thread, left, arrived Delivery) {
	t.s.mu.Lock()
	moved = t.s.open(Thread{Kind: t.Kind, Repository: otherRepository, repositoryID: RepositoryID + 1,
		author: t.author, title: t.title, body: t.body})
	t.movedTo = moved
	t.s.mu.Unlock()
	event, field := t.names()
	left = t.deliver(event, "transferred", by, object{
		field: t.payload(), "changes": object{"new_" + field: moved.payload(), "new_repository": moved.repository()},
	})
	arrived = moved.deliver(event, "opened", by, object{
		field: moved.payload(), "changes": object{"old_" + field: t.payload(), "old_repository": t.repository()},
	})
	return moved, left, arrived
}

// Created announces the comment. For one that the gateway posted, that is its echo.
func (c *Comment) Created() Delivery { return c.announce("created", c.Author, object{}) }

func (c *Comment) announce(action string, by User, p object) Delivery {
	t, thread := c.Thread, c.Thread.payload()
	event, field := "issue_comment", "issue"
	switch {
	case c.OnDiff:
		event, field = "pull_request_review_comment", "pull_request"
	case t.Kind == Discussion:
		event, field = "discussion_comment", "discussion"
	case t.Kind == PullRequest:
		thread["pull_request"] = object{"html_url": t.URL()}
	}
	p[field], p["comment"] = thread, c.payload()
	return t.deliver(event, action, by, p)
}

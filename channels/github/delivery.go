package github

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

// maxHunk bounds the part of a diff that is passed on with a review comment.
const maxHunk = 4000

// shape says where one type of event keeps what the channel reads.
type shape struct {
	kind threadKind
	// thread and post are the payload's fields. They are equal for events about a thread itself.
	thread, post string
	// writes is the action that brings new text.
	writes string
}

func shapeOf(event string) (s shape, known bool) {
	switch event {
	case "issues":
		s = shape{issues, "issue", "issue", "opened"}
	case "issue_comment":
		s = shape{issues, "issue", "comment", "created"}
	case "pull_request":
		s = shape{pullRequests, "pull_request", "pull_request", "opened"}
	case "pull_request_review":
		s = shape{pullRequests, "pull_request", "review", "submitted"}
	case "pull_request_review_comment":
		s = shape{pullRequests, "pull_request", "comment", "created"}
	case "discussion":
		s = shape{discussions, "discussion", "discussion", "created"}
	case "discussion_comment":
		s = shape{discussions, "discussion", "comment", "created"}
	}
	return s, s != shape{}
}

func (s shape) aboutThread() bool { return s.post == s.thread }

// delivery is a verified payload of a known type.
type delivery struct {
	event   string
	shape   shape
	payload members
}

// members is an object after one pass over it, since each Get on raw JSON starts from its beginning.
type members map[string]gjson.Result

func (m members) Get(path string) gjson.Result {
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		return m[name].Get(rest)
	}
	return m[name]
}

func (d delivery) installation() int64 { return d.payload.Get("installation.id").Int() }

func (d delivery) thread() (thread, error) {
	return readThread(d.shape.kind, d.payload.Get(d.shape.thread).Map(), d.payload.Get("repository"))
}

// otherThread reads the "old" or "new" end of a transfer.
func (d delivery) otherThread(end string) (thread, error) {
	prefix := "changes." + end + "_"
	return readThread(d.shape.kind, d.payload.Get(prefix+d.shape.thread).Map(), d.payload.Get(prefix+"repository"))
}

// arrivesByTransfer tells a thread that was moved here from a new one: GitHub announces both as opened.
func (d delivery) arrivesByTransfer() bool {
	return d.shape.aboutThread() && d.payload.Get("changes.old_"+d.shape.thread).IsObject()
}

// twinsOf names a happening whichever hook delivers it, since each hook has GUIDs of its own.
func twinsOf(kind string, id int64, text string) []string {
	return []string{fmt.Sprintf("%s:%d:%x", kind, id, sha256.Sum256([]byte(text)))}
}

// postFacts is what the agent is told about a message.
type postFacts struct {
	Event       string `json:"event"`
	URL         string `json:"url,omitempty"`
	Association string `json:"author_association,omitempty"`
	ReviewState string `json:"review_state,omitempty"`
	Path        string `json:"path,omitempty"`
	Line        int64  `json:"line,omitempty"`
	DiffHunk    string `json:"diff_hunk,omitempty"`
}

// message returns the event for a new post, before anything is decided about answering it.
func (d delivery) message(t thread, p post) (channels.Event, error) {
	ev := channels.Event{
		Thread: t.describe(), Refs: []string{t.key()}, Twins: twinsOf(d.event, p.id, p.text()),
		Party: p.author.party(), Text: p.text(), At: p.at, MessageID: d.idOf(p),
	}
	if !d.shape.aboutThread() {
		ev.Thread.Opener, ev.Thread.Opening = new(t.opening.author.party()), t.opening.text()
	}
	object, to := d.payload.Get(d.shape.post), t.route(d.installation())
	facts := postFacts{Event: d.event, URL: p.url, Association: p.association}
	switch d.event {
	case "pull_request_review":
		facts.ReviewState = object.Get("state").Str
	case "pull_request_review_comment":
		to.ReviewThread = cmp.Or(object.Get("in_reply_to_id").Int(), p.id)
		ev.Place = fmt.Sprintf("review:%d", to.ReviewThread)
		facts.Path, facts.DiffHunk = object.Get("path").Str, lastRunes(object.Get("diff_hunk").Str, maxHunk)
		facts.Line = cmp.Or(object.Get("line").Int(), object.Get("original_line").Int())
	case "discussion_comment":
		if p.nodeID == "" {
			return ev, incomplete("the comment's node_id")
		}
		parent := object.Get("parent_id").Int()
		to.Comment, to.Nested = p.nodeID, parent != 0
		ev.Place = fmt.Sprintf("comment:%d", cmp.Or(parent, p.id))
	}
	ev.Route, ev.Context = to.encode(), hunkOf(facts)
	ev.Metadata, _ = json.Marshal(facts)
	return ev, nil
}

// lastRunes keeps the end of a hunk, which is where the commented line is.
func lastRunes(text string, limit int) string {
	runes := []rune(payload.Clean(text))
	return string(runes[max(0, len(runes)-limit):])
}

func (d delivery) closing(t thread) channels.Event {
	closer := readUser(d.payload.Get("sender"))
	ev := channels.Event{
		Action: channels.Close, Thread: t.describe(), Refs: []string{t.key()}, Party: closer.party(), At: t.closedAt,
		Doubtful: closer.bot, // a bot that closes idle threads does not know whether a person is through
	}
	if at := d.payload.Get(d.shape.thread + ".closed_at").Str; at != "" {
		ev.Twins = twinsOf(d.event+".closed", t.opening.id, at)
	}
	return ev
}

// transfer returns the same event for the announcements of the old and the new repository.
func (d delivery) transfer() (channels.Event, error) {
	here, err := d.thread()
	if err != nil {
		return channels.Event{}, err
	}
	from, to := here, here
	var installation int64 // the old repository's need not reach the new one
	if d.arrivesByTransfer() {
		from, err = d.otherThread("old")
		installation = d.installation()
	} else {
		to, err = d.otherThread("new")
	}
	ev := channels.Event{
		Action: channels.Move, Thread: to.describe(), Refs: []string{from.key()}, Names: []string{to.key()},
		Twins: []string{"transfer:" + from.key() + ">" + to.key()},
		Party: readUser(d.payload.Get("sender")).party(),
		Text:  fmt.Sprintf("Transferred from %s#%d to %s#%d", from.repository, from.number, to.repository, to.number),
		Route: to.route(installation).encode(),
	}
	ev.Thread.Key = from.key()
	return ev, err
}

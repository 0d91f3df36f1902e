package intake

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
)

// Bounds on an event's parts. What identifies is refused past them; what only describes is shortened.
const (
	maxIdentifier  = 1000
	maxName        = 200
	maxTitle       = 500
	maxURL         = 2000
	maxOpening     = 70_000
	maxMetadata    = 64 << 10
	maxAttachments = 200
	maxExcerpts    = 50
	maxContext     = 70_000
)

// request is an event on its way in, with what can be worked out before the lock is taken.
type request struct {
	event channels.Event
	// fault is set if the event is malformed. body is set if it could not even be parsed.
	fault *channels.Refusal
	body  []byte
	// released says that an operator lets it out of quarantine.
	released bool
	// wasEdit says that an edit stands for a message that the gateway does not have.
	wasEdit bool
	// rates says that its choice is a score.
	rates bool
	// files stand for the event's attachments. copy is set once a large request has been refused.
	files []ledger.Upload
	copy  storedCopy

	chars  int64
	digest []byte
	// named says that the sender chose the id, so that it can come again.
	named bool
}

func newRequest(ev channels.Event) *request {
	clean(&ev)
	r := &request{
		event: ev, named: ev.ID != "",
		chars:  int64(utf8.RuneCountInString(ev.Text)),
		digest: stored.Key(string(ev.Action), ev.Text, ev.Party.Kind),
	}
	if !r.named {
		r.event.ID = "evt_" + rand.Text()
	}
	if ev.Ignore == "" && ev.Report == nil {
		r.fault = fault(&ev)
	}
	return r
}

// isLarge reports whether one transaction should not store all of it.
func (r *request) isLarge() bool {
	size := len(r.body) + len(r.event.Text)
	for _, file := range r.event.Attachments {
		size += len(file.Data)
	}
	return size > ledger.ChunkBytes
}

// clean makes every text storable, without touching what the caller still holds.
func clean(ev *channels.Event) {
	for _, s := range []*string{
		&ev.ID, &ev.Text, &ev.Place, &ev.Thread.Key, &ev.Ignore, &ev.Aside, &ev.Malformed,
		&ev.MessageID, &ev.RepliesTo, &ev.Pressed, &ev.Cursor.Name, &ev.Cursor.Value,
	} {
		*s = payload.Clean(*s)
	}
	t := &ev.Thread
	t.Title = payload.Clip(t.Title, maxTitle)
	t.URL = payload.Clip(t.URL, maxURL)
	t.Opening = payload.Clip(t.Opening, maxOpening)
	t.Metadata, ev.Metadata = cleanJSON(t.Metadata), cleanJSON(ev.Metadata)
	ev.Context, ev.Unreadable = cleanContext(ev.Context), payload.Clip(ev.Unreadable, maxName)
	ev.History = slices.Clone(ev.History[:min(len(ev.History), maxExcerpts)])
	for i := range ev.History {
		ev.History[i].Text = payload.Clean(ev.History[i].Text)
	}
	ev.Party = cleanParty(ev.Party)
	if t.Opener != nil {
		t.Opener = new(cleanParty(*t.Opener))
	}
	ev.Operator, ev.HandbackBy = cleanOperator(ev.Operator), cleanOperator(ev.HandbackBy)
	ev.Attachments = slices.Clone(ev.Attachments)
	for i := range ev.Attachments {
		a := &ev.Attachments[i]
		a.Name = payload.Clip(a.Name, maxName)
		a.ContentType = payload.Clip(a.ContentType, maxName)
		a.Ref = payload.Clean(a.Ref)
	}
}

// cleanContext gives each excerpt an even share of the room that is left, shortest first,
// so that a long one hides no other.
func cleanContext(excerpts []channels.Excerpt) []channels.Excerpt {
	excerpts = slices.Clone(excerpts[:min(len(excerpts), maxExcerpts)])
	byLength := make([]*channels.Excerpt, len(excerpts))
	for i := range excerpts {
		byLength[i] = &excerpts[i]
	}
	slices.SortFunc(byLength, func(a, b *channels.Excerpt) int { return len(a.Text) - len(b.Text) })
	room := maxContext
	for i, e := range byLength {
		e.Author = payload.Clip(e.Author, maxName)
		e.Title = payload.Clip(e.Title, maxTitle)
		e.URL = payload.Clip(e.URL, maxURL)
		e.Text = payload.Clip(e.Text, room/(len(byLength)-i))
		room -= utf8.RuneCountInString(e.Text)
	}
	return excerpts
}

func cleanParty(p channels.Party) channels.Party {
	p.ID, p.Name, p.Kind = payload.Clean(p.ID), payload.Clip(p.Name, maxName), payload.Clip(p.Kind, maxName)
	return p
}

func cleanOperator(o *channels.Operator) *channels.Operator {
	if o == nil {
		return nil
	}
	return &channels.Operator{ID: payload.Clip(o.ID, maxName), Name: payload.Clip(o.Name, maxName)}
}

func cleanJSON(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 {
		return nil
	}
	return json.RawMessage(payload.Clean(string(raw)))
}

func fault(ev *channels.Event) *channels.Refusal {
	needsOperator := ev.Room == nil && (ev.Action == channels.Takeover || ev.Action == channels.Handback)
	switch {
	case ev.Malformed != "":
		return channels.Refuse(channels.Malformed, "%s", payload.Clip(ev.Malformed, maxTitle))
	case !ev.Action.Known():
		return channels.Refuse(channels.Malformed, "the action %q is unknown; use one that the package channels declares",
			payload.Clip(string(ev.Action), maxName))
	case revises(ev) && ev.MessageID == "":
		return channels.Refuse(channels.Malformed, "an edit or a deletion names no message; give it a message id")
	case ev.Thread.Key == "" && ev.Pressed == "" && !revises(ev):
		return channels.Refuse(channels.Malformed, "the event names no conversation; give it a key")
	case max(len(ev.ID), len(ev.Thread.Key), len(ev.Party.ID)) > maxIdentifier:
		return channels.Refuse(channels.Malformed,
			"the event id, conversation key and party id may each have %d bytes; shorten or hash them", maxIdentifier)
	case max(len(ev.Metadata), len(ev.Thread.Metadata)) > maxMetadata:
		return channels.Refuse(channels.Malformed,
			"metadata may have %d bytes; send less, or put it in the text", maxMetadata)
	case !isObject(ev.Metadata) || !isObject(ev.Thread.Metadata):
		return channels.Refuse(channels.Malformed, "metadata must be a JSON object")
	case len(ev.Attachments) > maxAttachments:
		return channels.Refuse(channels.Malformed,
			"a message may have %d attachments; send the rest in another", maxAttachments)
	case needsOperator && ev.Operator == nil:
		return channels.Refuse(channels.Malformed, "only an operator can do that")
	}
	return nil
}

func isObject(raw json.RawMessage) bool {
	if len(raw) == 0 {
		return true
	}
	parsed, err := payload.JSON(string(raw))
	return err == nil && parsed.IsObject()
}

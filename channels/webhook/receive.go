package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/webhooks"
)

func (a *adapter) Receive(_ context.Context, r channels.Request) (channels.Inbound, error) {
	proof, err := a.scheme.Verify(webhooks.Request{Header: r.Header, Body: r.Body, PathSecret: r.PathSecret}, r.At)
	if err != nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature, "%v", err)
	}
	githubEvent := ""
	if a.Verifier == verifierGitHub {
		githubEvent = r.Header.Get("X-GitHub-Event")
	}
	if githubEvent == "ping" {
		return channels.Inbound{Event: channels.Event{ID: proof.ID, Ignore: "ping"}}, nil
	}
	text, body, err := a.readBody(r)
	if err != nil {
		return channels.Inbound{}, channels.Refuse(channels.Malformed, "%v", err)
	}

	ev := channels.Event{ID: cmp.Or(proof.ID, scalar(at(body, a.Paths.ID, "id")), r.Header.Get("Idempotency-Key"))}
	if proof.Replayable {
		digest := sha256.Sum256(r.Body)
		ev.BodyDigest = digest[:]
	}
	ev.Thread.Key = a.key(body, ev.ID)
	if ev.Thread.Key == "" {
		return channels.Inbound{}, channels.Refuse(channels.Malformed,
			"the body has no string or number at %q to name its conversation; "+
				"add one, or set the channel's paths.conversation or group",
			path(a.Paths.Conversation, "conversation"))
	}
	ev.Thread.Title = cmp.Or(scalar(at(body, a.Paths.Title, "title")), githubEvent)
	ev.Thread.URL = scalar(at(body, a.Paths.URL, "url"))
	if metadata := at(body, a.Paths.Metadata, "metadata"); metadata.IsObject() {
		ev.Metadata = json.RawMessage(metadata.Raw)
	} else if metadata.Type != gjson.Null {
		ev.Metadata = json.RawMessage(`{"value":` + metadata.Raw + `}`)
	} else if githubEvent != "" {
		// The payload does not say which event it is.
		ev.Metadata, _ = json.Marshal(map[string]string{"github_event": githubEvent}) // strings always marshal
	}
	ev.Thread.Metadata = ev.Metadata

	kind := "user"
	ev.Text = textOf(at(body, a.Paths.Text, "text"))
	ev.Choice = a.choiceIn(body)
	if ev.Text == "" && (ev.Choice == nil || hasOwnFields(body)) {
		ev.Text, kind = text, "system"
	}
	ev.Party = channels.Party{
		ID:       cmp.Or(scalar(at(body, a.Paths.PartyID, "party.id")), ev.Thread.Key),
		Name:     scalar(at(body, a.Paths.PartyName, "party.name")),
		Kind:     cmp.Or(scalar(at(body, a.Paths.PartyKind, "party.kind")), kind),
		Verified: true,
	}
	return channels.Inbound{Event: ev}, nil
}

// readBody returns the body as text and, if it is JSON or a form, as fields.
func (a *adapter) readBody(r channels.Request) (string, gjson.Result, error) {
	text, contentType := payload.Text(r.Body), r.Header.Get("Content-Type")
	if strings.TrimSpace(text) == "" {
		return "", gjson.Result{}, errors.New(`the body is empty; send JSON such as {"conversation": "key", "text": "Hello"}`)
	}
	if form, ok := payload.Form(contentType, text); ok {
		if wrapped := form.Get("payload"); payload.LooksLikeJSON(wrapped) {
			text = payload.Clean(wrapped)
		} else {
			fields := map[string]string{}
			for name := range form {
				fields[name] = payload.Text([]byte(form.Get(name)))
			}
			encoded, err := json.Marshal(fields)
			return text, gjson.ParseBytes(encoded), err
		}
	}
	body, err := payload.JSON(text)
	claimsJSON := strings.Contains(strings.ToLower(contentType), "json") || strings.HasPrefix(strings.TrimSpace(text), "{")
	if errors.Is(err, payload.ErrNotJSON) && !claimsJSON {
		err = nil // plain text has no fields
	}
	return text, body, err
}

func (a *adapter) key(body gjson.Result, eventID string) string {
	switch a.Group {
	case groupSingle:
		return a.channel
	case groupPerEvent:
		return cmp.Or(eventID, rand.Text())
	default:
		return scalar(at(body, a.Paths.Conversation, "conversation"))
	}
}

func path(configured *string, usual string) string {
	if configured != nil {
		return *configured
	}
	return usual
}

func at(body gjson.Result, configured *string, usual string) gjson.Result {
	if p := path(configured, usual); p != "" {
		return body.Get(p)
	}
	return gjson.Result{}
}

// scalar returns a string, or a number's digits as they were written.
func scalar(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return value.Str
	case gjson.Number:
		// Some senders hold every number as a float, and 12.0 must name what 12 does.
		if whole, fraction, _ := strings.Cut(value.Raw, "."); strings.Trim(fraction, "0") == "" {
			return whole
		}
		return value.Raw
	default:
		return ""
	}
}

func textOf(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return value.Raw
}

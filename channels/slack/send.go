package slack

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

const (
	// clockSlack allows for Slack's clock being behind ours.
	clockSlack   = 5 * time.Minute
	maxFindPages = 10
)

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	to, err := decodeRoute(p.Route)
	if err != nil {
		return channels.Sent{}, err
	}
	if p.Author.Role == channels.RoleAgent && p.Index == 0 {
		if err := a.yieldToOperator(ctx, to); err != nil {
			return channels.Sent{}, err
		}
	}
	if len(p.Attachments) > 0 {
		return a.sendFile(ctx, to, p)
	}
	return a.sendText(ctx, to, p)
}

func sent(to route, ts string) channels.Sent {
	return channels.Sent{ID: ts, MessageID: message{room: to.Channel, ts: ts}.name(), Names: to.rootNames(ts)}
}

// Find looks through what was posted since the reply was written for its key, or for its file.
func (a *adapter) Find(ctx context.Context, p channels.Part) (channels.Sent, bool, error) {
	to, err := decodeRoute(p.Route)
	if err != nil {
		return channels.Sent{}, false, err
	}
	uploaded, err := a.uploadOf(ctx, p)
	if err != nil {
		return channels.Sent{}, false, err
	}
	method, fields := "conversations.history", url.Values{
		"channel": {to.Channel}, "include_all_metadata": {"true"}, "limit": {"200"},
		"oldest": {strconv.FormatInt(p.Queued.Add(-clockSlack).Unix(), 10)},
	}
	if to.Thread != "" {
		method, fields["ts"] = "conversations.replies", []string{to.Thread}
	}
	var found gjson.Result
	cut, err := asker(a.ask).pages(ctx, method, fields, maxFindPages, func(page gjson.Result) bool {
		for _, message := range page.Get("messages").Array() {
			hasFile := uploaded.file != "" && message.Get("files.0.id").String() == uploaded.file
			if hasFile || message.Get("metadata.event_payload.key").String() == p.Key {
				found = message
			}
		}
		return !found.Exists()
	})
	switch {
	case cut:
		err = channels.Fail(channels.Permanent, "too much was posted since to tell whether the reply arrived")
	case found.Exists():
		return sent(to, found.Get("ts").String()), true, nil
	case err == nil && len(p.Attachments) > 0:
		err = uploaded.doubt(p.Queued, time.Now())
	}
	return channels.Sent{}, false, err
}

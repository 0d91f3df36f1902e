package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/httpcall"
	"chatgateway/internal/payload"
)

const (
	markerType = "chat_gateway_reply"
	// clockSlack allows for Slack's clock being behind ours.
	clockSlack   = 5 * time.Minute
	maxFindPages = 10
	maxFile      = 25 << 20
)

type post struct {
	Channel     string `json:"channel"`
	Thread      string `json:"thread_ts,omitempty"`
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
	// Metadata is not shown, and lets Find know the message.
	Metadata struct {
		Type    string `json:"event_type"`
		Payload struct {
			Key string `json:"key"`
		} `json:"event_payload"`
	} `json:"metadata"`
}

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	to, err := decodeRoute(p.Route)
	if err != nil {
		return channels.Sent{}, err
	}
	message := post{Channel: to.Channel, Thread: to.Thread, Text: toMrkdwn(p.Text)}
	if p.Author.Role == channels.RoleOperator && p.Index == 0 {
		message.Text = "*" + escape(payload.Clip(p.Author.Name, 50)) + "*\n" + message.Text
	}
	message.Metadata.Type, message.Metadata.Payload.Key = markerType, p.Key
	body, _ := json.Marshal(message) // strings always marshal
	answer, _, err := a.call(ctx, "chat.postMessage", body, nil)
	return channels.Sent{ID: answer.Get("ts").String()}, err
}

// Find looks through what was posted since the reply was written for its key.
func (a *adapter) Find(ctx context.Context, p channels.Part) (channels.Sent, bool, error) {
	to, err := decodeRoute(p.Route)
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
	for range maxFindPages {
		answer, _, err := a.call(ctx, method, nil, fields)
		if err != nil {
			return channels.Sent{}, false, err
		}
		for _, message := range answer.Get("messages").Array() {
			if message.Get("metadata.event_payload.key").String() == p.Key {
				return channels.Sent{ID: message.Get("ts").String()}, true, nil
			}
		}
		if fields.Set("cursor", answer.Get("response_metadata.next_cursor").String()); fields.Get("cursor") == "" {
			return channels.Sent{}, false, nil
		}
	}
	return channels.Sent{}, false, channels.Fail(channels.Permanent, "too much was posted since to tell whether the reply arrived")
}

// Fetch downloads a private file. The token goes to Slack's own hosts only.
func (a *adapter) Fetch(ctx context.Context, ref string) ([]byte, error) {
	address, err := url.Parse(ref)
	if err != nil {
		return nil, errors.New("the file has no valid address")
	}
	slacks := address.Scheme == "https" && strings.HasSuffix(address.Host, ".slack.com")
	if !slacks && !strings.HasPrefix(a.APIURL+"/", address.Scheme+"://"+address.Host+"/") {
		return nil, errors.New("the file is not kept by Slack")
	}
	resp, err := httpcall.Do(ctx, a.client, httpcall.Request{Method: http.MethodGet, URL: ref, Header: a.authorization()}, maxFile)
	switch {
	case err != nil:
		return nil, err
	case !resp.OK():
		return nil, fmt.Errorf("Slack answered %s; the file is gone, or the app lacks the scope files:read", resp.StatusLine())
	case resp.Cut:
		return nil, errors.New("the file broke off or is over 25 MiB")
	}
	return resp.Body, nil
}

// Check tries the token and names the scopes that it lacks.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	if a.Token == "" {
		return []string{"No token is set, so replies are recorded only."}, nil
	}
	answer, header, err := a.call(ctx, "auth.test", nil, nil)
	if err != nil {
		return nil, err
	}
	findings := []string{fmt.Sprintf("The token is that of %q in %q.", answer.Get("user").String(), answer.Get("team").String())}
	granted := strings.Split(strings.ReplaceAll(header.Get("X-OAuth-Scopes"), " ", ""), ",")
	for _, scope := range []string{"chat:write", "app_mentions:read", "channels:history", "im:history", "files:read"} {
		if granted[0] != "" && !slices.Contains(granted, scope) {
			findings = append(findings, "It lacks the scope "+scope+".")
		}
	}
	return findings, nil
}

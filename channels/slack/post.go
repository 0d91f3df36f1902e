package slack

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	markerType = "chat_gateway_reply"
	maxName    = 50
	// maxPosted stays under the 40,000 characters at which Slack cuts a text.
	maxPosted  = 39_000
	maxSection = 3000
	// sectionText leaves a section room for an operator's name.
	sectionText = 2700
)

type post struct {
	Channel string `json:"channel"`
	Thread  string `json:"thread_ts,omitempty"`
	// Text shows only in notifications if there are Blocks.
	Text        string  `json:"text"`
	Mrkdwn      bool    `json:"mrkdwn"`
	Blocks      []block `json:"blocks,omitempty"`
	UnfurlLinks bool    `json:"unfurl_links"`
	UnfurlMedia bool    `json:"unfurl_media"`
	// Metadata is not shown, and lets Find know the message.
	Metadata struct {
		Type    string `json:"event_type"`
		Payload struct {
			Key string `json:"key"`
		} `json:"event_payload"`
	} `json:"metadata"`
}

type block struct {
	Type     string     `json:"type"`
	Text     textObject `json:"text,omitzero"`
	Expand   bool       `json:"expand,omitempty"`
	Elements []button   `json:"elements,omitempty"`
}

type textObject struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Verbatim keeps Slack from making a ping of a bare @here.
	Verbatim bool `json:"verbatim,omitempty"`
}

// sendText posts a part with its buttons, and again without markup if Slack refuses that.
func (a *adapter) sendText(ctx context.Context, to route, p channels.Part) (channels.Sent, error) {
	answer, err := a.postMessage(ctx, to, p.Key, a.marked(p))
	if blamesMarkup(answer.Get("error").String()) {
		if err := remote.Halted(ctx); err != nil {
			return channels.Sent{}, err
		}
		answer, err = a.postMessage(ctx, to, p.Key, a.plain(p))
	}
	if err != nil {
		return channels.Sent{}, err
	}
	// Slack may put a reply to a deleted message into the channel itself, and not refuse it.
	if posted := answer.Get("message"); posted.Exists() && !posted.Get("thread_ts").Exists() && a.isBridgeThread(to) {
		a.removeStray(ctx, to.Channel, answer.Get("ts").String())
		return channels.Sent{}, classify("thread_not_found", "")
	}
	return sent(to, answer.Get("ts").String()), nil
}

func (a *adapter) postMessage(ctx context.Context, to route, key string, message post) (gjson.Result, error) {
	message.Channel, message.Thread = to.Channel, to.Thread
	message.Metadata.Type, message.Metadata.Payload.Key = markerType, key
	body, _ := json.Marshal(message) // strings always marshal
	answer, _, err := a.call(ctx, "chat.postMessage", body, nil)
	return answer, err
}

func blamesMarkup(code string) bool {
	return strings.Contains(code, "blocks") || slices.Contains([]string{"msg_too_long", "invalid_arguments"}, code)
}

func (a *adapter) marked(p channels.Part) post {
	heading := boldName(p)
	message := post{Text: payload.Join("\n", heading, a.markdown.Slack(p.Text)), Mrkdwn: true}
	if len(p.Choices) == 0 {
		return message
	}
	texts := []string{payload.Join("\n", heading, a.markdown.SlackVerbatim(p.Text))}
	if len(utf16.Encode([]rune(texts[0]))) > maxSection {
		texts = sectionsOf(p.Text, a.markdown.SlackVerbatim)
		texts[0] = payload.Join("\n", heading, texts[0])
	}
	message.Blocks = blocksOf(textObject{Type: "mrkdwn", Verbatim: true}, texts, p.Choices)
	return message
}

func (a *adapter) plain(p channels.Part) post {
	text := a.markdown.Text(p.Text)
	if len(escape(text)) > maxPosted {
		text = p.Text
	}
	if name := operatorName(p); name != "" {
		text = name + ":\n" + text
	}
	message := post{Text: escape(text)}
	if len(p.Choices) > 0 {
		message.Blocks = blocksOf(textObject{Type: "plain_text"}, sectionsOf(text, escape), p.Choices)
	}
	return message
}

// sectionsOf divides a text before it is rendered, so that no cut falls into Slack's markup.
func sectionsOf(text string, render func(string) string) (sections []string) {
	weighUnits := func(r rune) int { return max(weigh(r), utf16.RuneLen(r)) }
	for _, piece := range channels.Split(text, sectionText, weighUnits) {
		sections = append(sections, render(piece))
	}
	return sections
}

// blocksOf returns a section of the given form for each text, and the buttons under them.
func blocksOf(form textObject, texts []string, choices []channels.Choice) (blocks []block) {
	for _, form.Text = range texts {
		if strings.TrimSpace(form.Text) != "" {
			blocks = append(blocks, block{Type: "section", Text: form, Expand: true})
		}
	}
	return append(blocks, block{Type: "actions", Elements: buttonsOf(choices)})
}

// operatorName is empty unless the part begins an operator's reply.
func operatorName(p channels.Part) string {
	if p.Author.Role != channels.RoleOperator || p.Index != 0 {
		return ""
	}
	return payload.Clip(p.Author.Name, maxName)
}

func boldName(p channels.Part) string {
	if name := operatorName(p); name != "" {
		return "*" + escape(name) + "*"
	}
	return ""
}

package telegram

import (
	"context"
	"html"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	maxMessage = 4096
	// maxEntities is how many spans Telegram keeps. It drops the rest without a word, links too.
	maxEntities = 100
)

var (
	// mention is what Telegram turns into a ping in a group, even in plain text. After a slash it is part of an address.
	mention = regexp.MustCompile(`(^|[^\w/])@(\w)`)
	// htmlMention finds code, where nothing pings, then a tag, then a mention, which tags may interrupt.
	htmlMention = regexp.MustCompile(`(?s)<pre>.*?</pre>|<code>.*?</code>|<[^>]*>|[\w/]@|@(?:<[^>]*>)*\w`)
	tag         = regexp.MustCompile(`<[^>]*>`)
)

// weigh counts UTF-16 units, which is safe whichever unit Telegram's limit has, and leaves room to disarm a mention.
func weigh(r rune) int {
	if r == '@' {
		return 2
	}
	return utf16.RuneLen(r)
}

type message struct {
	Chat      int64    `json:"chat_id"`
	Topic     int64    `json:"message_thread_id,omitempty"`
	Direct    int64    `json:"direct_messages_topic_id,omitempty"`
	Text      string   `json:"text,omitempty"`
	ParseMode string   `json:"parse_mode,omitempty"`
	Action    string   `json:"action,omitempty"`
	ReplyTo   *quote   `json:"reply_parameters,omitempty"`
	Keyboard  keyboard `json:"reply_markup,omitzero"`
	Caption   string   `json:"caption,omitempty"`
	// AsItIs keeps a document from becoming a sticker or a video.
	AsItIs bool `json:"disable_content_type_detection,omitempty"`
}

type quote struct {
	Message    int64 `json:"message_id"`
	EvenIfGone bool  `json:"allow_sending_without_reply"`
}

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	to, err := decodeRoute(p.Route)
	if err != nil {
		return channels.Sent{}, err
	}
	if to.isShared() && p.Author.Role == channels.RoleAgent {
		return channels.Sent{}, channels.Fail(channels.Permanent,
			"this conversation mixes the direct messages of several customers, so the agent may not answer; close it")
	}
	m := message{Chat: to.Chat, Topic: to.Topic, Direct: to.Direct, Keyboard: keyboardOf(p.Choices)}
	if p.Index == 0 && to.Message != 0 {
		m.ReplyTo = &quote{to.Message, true}
	}
	var sent channels.Sent
	w := wordingOf(p, to)
	answer, err := a.sendPart(ctx, m, w, p)
	if moved := movedTo(answer); moved != 0 {
		if err := remote.Halted(ctx); err != nil {
			return sent, err
		}
		m.Chat, m.ReplyTo, sent.Names = moved, nil, []string{route{Chat: moved}.key()}
		answer, err = a.sendPart(ctx, m, w, p)
	}
	id := answer.Get("result.message_id")
	sent.ID, sent.MessageID = id.Raw, a.messageID(m.Chat, id.Int())
	return sent, err
}

// movedTo returns the supergroup that a refusal names in place of its group, or 0.
func movedTo(answer gjson.Result) int64 { return answer.Get("parameters.migrate_to_chat_id").Int() }

func (a *adapter) sendPart(ctx context.Context, m message, w wording, p channels.Part) (gjson.Result, error) {
	if len(p.Attachments) > 0 {
		m.Caption = strings.TrimSpace(w.heading)
		return a.sendFile(ctx, m, p.Attachments[0])
	}
	m.Text, m.ParseMode = w.html(a.markdown.Telegram(p.Text)), "HTML"
	if fitsAsHTML(m.Text) {
		if answer, err := call(ctx, a, "sendMessage", m); !blamesMarkup(answer) {
			return answer, err
		}
		if err := remote.Halted(ctx); err != nil {
			return gjson.Result{}, err
		}
	}
	m.Text, m.ParseMode = a.plain(w, p.Text), ""
	return call(ctx, a, "sendMessage", m)
}

// blamesMarkup knows the refusals that are about the chat or a button, since those about markup have many wordings.
func blamesMarkup(answer gjson.Result) bool {
	description := strings.ToLower(answer.Get("description").String())
	for _, other := range []string{"chat", "topic", "thread", "rights", "button"} {
		if strings.Contains(description, other) && !strings.Contains(description, "entit") {
			return false
		}
	}
	return answer.Get("error_code").Int() == http.StatusBadRequest && movedTo(answer) == 0
}

// plain returns a part without markup. As it was written it always fits.
func (a *adapter) plain(w wording, reply string) string {
	if text := w.plain(a.markdown.Text(reply)); fits(text) {
		return text
	}
	return w.plain(reply)
}

func fits(text string) bool {
	return strings.TrimSpace(text) != "" && len(utf16.Encode([]rune(text))) <= maxMessage
}

func fitsAsHTML(text string) bool {
	return strings.Count(text, "</") <= maxEntities && fits(html.UnescapeString(tag.ReplaceAllString(text, "")))
}

// wording is what a part gets on top of its text.
type wording struct {
	// heading names an operator.
	heading string
	// quiet keeps a group's members from being pinged.
	quiet bool
}

func wordingOf(p channels.Part, to route) wording {
	byOperator := p.Author.Role == channels.RoleOperator
	w := wording{quiet: to.inGroup() && !byOperator}
	if byOperator && p.Index == 0 {
		w.heading = payload.Clip(p.Author.Name, maxName) + ":\n"
	}
	return w
}

func (w wording) plain(text string) string {
	if w.quiet {
		text = mention.ReplaceAllString(text, "${1}@\u200b${2}")
	}
	return w.heading + text
}

func (w wording) html(text string) string {
	if w.quiet {
		text = htmlMention.ReplaceAllStringFunc(text, func(found string) string {
			if rest, pings := strings.CutPrefix(found, "@"); pings {
				return "@\u200b" + rest
			}
			return found
		})
	}
	return html.EscapeString(w.heading) + text
}

// Typing shows for five seconds. A channel's direct messages cannot show it.
func (a *adapter) Typing(ctx context.Context, encoded []byte) error {
	to, err := decodeRoute(encoded)
	if err == nil && a.Token != "" && to.Direct == 0 {
		_, err = call(ctx, a, "sendChatAction", message{Chat: to.Chat, Topic: to.Topic, Action: "typing"})
	}
	return err
}

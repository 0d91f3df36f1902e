package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"
	"unicode/utf16"

	"chatgateway/channels"
	"chatgateway/internal/httpcall"
	"chatgateway/internal/payload"
)

const maxFile = 20 << 20

// mention is what Telegram turns into a ping in a group, even in plain text. After a slash it is part of an address.
var mention = regexp.MustCompile(`(^|[^\w/])@(\w)`)

// weigh counts UTF-16 units, which is safe whichever unit Telegram's limit has, and leaves room to disarm a mention.
func weigh(r rune) int {
	if r == '@' {
		return 2
	}
	return utf16.RuneLen(r)
}

// message has no parse_mode, so that no text can be refused or misread as markup.
type message struct {
	Chat    int64  `json:"chat_id"`
	Topic   int64  `json:"message_thread_id,omitempty"`
	Text    string `json:"text,omitempty"`
	Action  string `json:"action,omitempty"`
	ReplyTo *quote `json:"reply_parameters,omitempty"`
}

type quote struct {
	Message    int64 `json:"message_id"`
	EvenIfGone bool  `json:"allow_sending_without_reply"`
}

func decodeRoute(encoded []byte) (to route, err error) {
	if json.Unmarshal(encoded, &to) != nil || to.Chat == 0 {
		return to, channels.Fail(channels.Permanent, "the conversation has no Telegram chat to answer")
	}
	return to, nil
}

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	to, err := decodeRoute(p.Route)
	if err != nil {
		return channels.Sent{}, err
	}
	m := message{Chat: to.Chat, Topic: to.Topic, Text: p.Text}
	if to.Chat < 0 && p.Author.Role != channels.RoleOperator {
		m.Text = mention.ReplaceAllString(m.Text, "${1}@\u200b${2}")
	}
	if p.Index == 0 && to.Message != 0 {
		m.ReplyTo = &quote{to.Message, true}
	}
	if p.Index == 0 && p.Author.Role == channels.RoleOperator {
		m.Text = payload.Clip(p.Author.Name, maxName) + ":\n" + m.Text
	}
	var sent channels.Sent
	answer, err := call(ctx, a, "sendMessage", m)
	if moved := answer.Get("parameters.migrate_to_chat_id").Int(); moved != 0 {
		m.Chat, m.ReplyTo, sent.Names = moved, nil, []string{route{Chat: moved}.key()}
		answer, err = call(ctx, a, "sendMessage", m)
	}
	sent.ID = answer.Get("result.message_id").Raw
	return sent, err
}

// Typing shows for five seconds.
func (a *adapter) Typing(ctx context.Context, encoded []byte) error {
	to, err := decodeRoute(encoded)
	if err == nil && a.Token != "" {
		_, err = call(ctx, a, "sendChatAction", message{Chat: to.Chat, Topic: to.Topic, Action: "typing"})
	}
	return err
}

// Fetch downloads a file, so that the address with the token in it never leaves the gateway.
func (a *adapter) Fetch(ctx context.Context, fileID string) ([]byte, error) {
	answer, err := call(ctx, a, "getFile", map[string]string{"file_id": fileID})
	if err != nil {
		return nil, err
	}
	address := a.APIURL + "/file/bot" + string(a.Token) + "/" + answer.Get("result.file_path").String()
	resp, err := httpcall.Do(ctx, a.client, httpcall.Request{Method: http.MethodGet, URL: address}, maxFile)
	switch {
	case err != nil:
		return nil, err
	case !resp.OK():
		return nil, resp.Failure("Telegram", time.Now())
	case resp.Cut:
		return nil, errors.New("the file broke off or is over 20 MB")
	}
	return resp.Body, nil
}

// Check tries the token, and says whether Telegram sends updates the way that the channel takes them.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	if a.Token == "" {
		return []string{"No token is set, so replies are recorded only."}, nil
	}
	me, err := call(ctx, a, "getMe", struct{}{})
	if err != nil {
		return nil, err
	}
	findings := []string{fmt.Sprintf("The token is that of @%s.", me.Get("result.username").String())}
	if !me.Get("result.can_read_all_group_messages").Bool() {
		findings = append(findings, "Privacy mode is on, so in groups it sees little but commands and replies to it. BotFather's /setprivacy changes that.")
	}
	hook, err := call(ctx, a, "getWebhookInfo", struct{}{})
	switch registered := hook.Get("result.url").String(); {
	case err != nil:
	case a.scheme == nil && registered != "":
		err = errors.New("the bot has a webhook, so it cannot be polled; call deleteWebhook, or set secrets")
	case a.scheme != nil && registered != a.hookURL && !a.SetWebhook:
		err = fmt.Errorf("the bot's webhook is not %s; set set_webhook to true, or check public_url", a.hookURL)
	}
	return findings, err
}

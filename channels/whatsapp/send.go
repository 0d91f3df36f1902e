package whatsapp

import (
	"context"
	"time"
	"unicode/utf16"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	product    = "whatsapp"
	maxText    = 4096
	maxCaption = 1024
	maxName    = 30
	// maxHeading is what an operator's name, in bold and on a line of its own, may take of either.
	maxHeading = 2*maxName + 3
	// orderWait is how long the next message waits for this one's status, without which it might overtake it.
	orderWait = 3 * time.Second
	// typingLife is inside the 25 seconds for which WhatsApp shows it.
	typingLife = 20 * time.Second
)

type message struct {
	Product   string `json:"messaging_product"`
	Audience  string `json:"recipient_type"`
	To        string `json:"to,omitempty"`
	Recipient string `json:"recipient,omitempty"`
	// Tag comes back in each status.
	Tag string `json:"biz_opaque_callback_data,omitempty"`
	// Type names the one of the others that is set.
	Type        string       `json:"type"`
	Text        *text        `json:"text,omitempty"`
	Image       *media       `json:"image,omitempty"`
	Video       *media       `json:"video,omitempty"`
	Audio       *media       `json:"audio,omitempty"`
	Document    *media       `json:"document,omitempty"`
	Interactive *interactive `json:"interactive,omitempty"`
	Template    *template    `json:"template,omitempty"`
}

type text struct {
	Body string `json:"body"`
}

type media struct {
	ID       string `json:"id"`
	Caption  string `json:"caption,omitempty"`
	Filename string `json:"filename,omitempty"`
}

type template struct {
	Name     string `json:"name"`
	Language struct {
		Code string `json:"code"`
	} `json:"language"`
}

func utf16Units(r rune) int { return utf16.RuneLen(r) }

func length(s string) int { return len(utf16.Encode([]rune(s))) }

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	to, err := personOf(p.Route)
	if err != nil {
		return channels.Sent{}, err
	}
	m := message{Product: product, Audience: "individual", To: to.Phone, Tag: p.Tag}
	if to.Phone == "" {
		m.Recipient = to.User
	}
	m, err = a.compose(ctx, m, p)
	if err != nil {
		return channels.Sent{}, err
	}
	answer, err := post(ctx, a, m)
	id := answer.Get("messages.0.id").Str
	if err == nil && id == "" {
		err = channels.Fail(channels.Unknown, "WhatsApp's answer names no message; check api_url")
	}
	known := person{Phone: answer.Get("contacts.0.wa_id").String(), User: answer.Get("contacts.0.user_id").Str}
	return channels.Sent{ID: id, MessageID: id, Names: known.ids(), AwaitReport: orderWait}, err
}

func (a *adapter) compose(ctx context.Context, m message, p channels.Part) (_ message, err error) {
	switch {
	case p.Invitation:
		m.Type, m.Template = "template", &template{Name: a.ReopenTemplate.Name}
		m.Template.Language.Code = a.ReopenTemplate.Language
	case len(p.Attachments) > 0:
		m, err = a.withFile(ctx, m, p.Attachments[0], a.words(p, maxCaption))
		if err == nil {
			err = remote.Halted(ctx)
		}
	case len(p.Choices) > 0:
		m.Type = "interactive"
		m.Interactive, err = interactiveOf(a.words(withLinks(p), maxText), p.Choices)
	default:
		m.Type, m.Text = "text", &text{a.words(p, maxText)}
	}
	return m, err
}

// words returns a part's text in WhatsApp's markup, or as it was written if only that fits.
func (a *adapter) words(p channels.Part, most int) string {
	var heading string
	name := payload.Clip(payload.OneLine(p.Author.Name), maxName)
	if p.Author.Role == channels.RoleOperator && p.Index == 0 {
		heading = "*" + name + "*"
	}
	if rendered := payload.Join("\n", heading, a.markdown.WhatsApp(p.Text)); length(rendered) <= most {
		return rendered
	}
	return payload.Join("\n", heading, p.Text)
}

// Typing also marks the party's message as read, since WhatsApp has one call for both.
func (a *adapter) Typing(ctx context.Context, route []byte) error {
	to, err := personOf(route)
	last, _ := a.typed.Get(to.Message)
	if err != nil || a.Token == "" || to.Message == "" || time.Since(last) < typingLife {
		return err
	}
	a.typed.Add(to.Message, time.Now())
	type indicator struct {
		Type string `json:"type"`
	}
	_, err = post(ctx, a, struct {
		Product string    `json:"messaging_product"`
		Status  string    `json:"status"`
		Message string    `json:"message_id"`
		Typing  indicator `json:"typing_indicator"`
	}{product, "read", to.Message, indicator{"text"}})
	return err
}

package telegram_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/remote"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/telegramtest"
)

// send sends a part to a group, and returns it as it arrived.
func send(t *testing.T, s *telegramtest.Server, p channels.Part) telegramtest.Call {
	t.Helper()
	p.Route = []byte(`{"chat": -7}`)
	if _, err := connect(t, s.URL).Send(t.Context(), p); err != nil {
		t.Fatalf("%.100q: %v", p.Text, err)
	}
	posted := s.Posted()
	return posted[len(posted)-1]
}

func TestMarkdownArrivesRendered(t *testing.T) {
	s := telegramtest.New(t)
	for markdown, want := range map[string]string{
		"**注意：**1 < 2 & [docs](https://a.b/@x)": `<b>注意：</b>1 &lt; 2 &amp; <a href="https://a.b/@x">docs</a>`,
		"**@admin** `@Override` @*bo*":          "<b>@\u200badmin</b> <code>@Override</code> @\u200b<i>bo</i>",
	} {
		if got := send(t, s, channels.Part{Text: markdown}); got.Source != want || got.ParseMode != "HTML" {
			t.Errorf("%q\n got %+v\nwant %q", markdown, got, want)
		}
	}
	byOperator := channels.Part{Text: "*Hi* @bo", Author: channels.Author{Role: channels.RoleOperator, Name: "R&D <Al>"}}
	if got := send(t, s, byOperator).Text; got != "R&D <Al>:\nHi @bo" {
		t.Errorf("an operator's reply shows as %q", got)
	}
}

func TestMarkupThatTelegramRefusesGoesAsPlainText(t *testing.T) {
	s := telegramtest.New(t)
	for _, why := range []string{"can't parse entities: Unsupported start tag", "ENTITIES_TOO_LONG", "wrong HTTP URL"} {
		s.Inject(
			standin.Fault{
				Status: 400,
				Body:   fmt.Sprintf(`{"ok": false, "error_code": 400, "description": "Bad Request: %s"}`, why),
			},
		)
		if got := send(
			t,
			s,
			channels.Part{Text: "**See** [docs](https://a.b) @bo"},
		); got.Source != "See docs (https://a.b) @\u200bbo" {
			t.Errorf("after %q it sent %+v", why, got)
		}
	}
	if len(s.Posted()) != 3 {
		t.Errorf("it posted %+v", s.Posted())
	}
}

func TestATakeoverStopsTheSecondCallOfASend(t *testing.T) {
	s, takenOver := telegramtest.New(t), errors.New("a person has taken over")
	ctx := remote.WithHalt(t.Context(), func() error { return takenOver })
	s.Inject(standin.Fault{Status: 400, Body: `{"ok": false, "error_code": 400, "description": "ENTITIES_TOO_LONG"}`})
	broken := []channels.Attachment{{Name: "a.png", ContentType: "image/png", Data: []byte("broken")}}
	for _, p := range []channels.Part{
		{Route: []byte(`{"chat": 1}`), Text: "**Hi**"},
		{Route: []byte(`{"chat": 1}`), Attachments: broken},
		{Route: fmt.Appendf(nil, `{"chat": %d}`, telegramtest.Migrated), Text: "Hi"},
	} {
		if _, err := connect(t, s.URL).Send(ctx, p); !errors.Is(err, takenOver) {
			t.Errorf("%+v gives %v", p, err)
		}
	}
	if posted := s.Posted(); len(posted) != 0 {
		t.Errorf("the party sees %+v", posted)
	}
}

func TestLinksPastTelegramsHundredSpansKeepTheirAddresses(t *testing.T) {
	got := send(t, telegramtest.New(t), channels.Part{Text: strings.Repeat("**a** ", 100) + "[docs](https://a.b)"})
	if !strings.HasSuffix(got.Text, "a docs (https://a.b)") {
		t.Errorf("it shows as %q", got.Text)
	}
}

func TestAChannelsDirectMessagesGetNoTypingAndNothingFromTheSharedConversation(t *testing.T) {
	a := connect(t, telegramtest.New(t).URL)
	own := fmt.Appendf(nil, `{"chat": %d, "direct": 1}`, telegramtest.DirectMessages)
	if err := a.(channels.Typer).Typing(t.Context(), own); err != nil {
		t.Error(err)
	}
	shared := fmt.Appendf(nil, `{"chat": %d, "message": 1}`, telegramtest.DirectMessages)
	_, err := a.Send(
		t.Context(),
		channels.Part{Route: shared, Text: "Hi", Author: channels.Author{Role: channels.RoleAgent}},
	)
	if err == nil || !strings.Contains(err.Error(), "several customers") {
		t.Errorf("got %v", err)
	}
}

func TestAnOperatorsFileNamesThem(t *testing.T) {
	s, al := telegramtest.New(t), channels.Author{Role: channels.RoleOperator, Name: "<Al>"}
	file := []channels.Attachment{{Name: "a.txt", Data: []byte("words")}}
	if got := send(t, s, channels.Part{Author: al, Attachments: file}); got.Text != "<Al>:" || len(got.Files) != 1 {
		t.Errorf("it shows as %+v", got)
	}
}

func TestAFileFollowsItsChatAndIsNotSentTwiceOnAGuess(t *testing.T) {
	s := telegramtest.New(t)
	a := connect(t, s.URL)
	to := func(route string, args ...any) (channels.Sent, error) {
		picture := channels.Attachment{Name: "a.png", ContentType: "image/png", Data: []byte("broken")}
		p := channels.Part{Route: fmt.Appendf(nil, route, args...), Attachments: []channels.Attachment{picture}}
		return a.Send(t.Context(), p)
	}
	s.FileFaults.Inject(standin.Fault{})
	if _, err := to(`{"chat": 1}`); err == nil || remote.AsFailure(err).Outcome != channels.Unknown {
		t.Errorf("a dropped photo gives %v", err)
	}
	sent, err := to(`{"chat": %d, "message": 5}`, telegramtest.Migrated)
	if err != nil || sent.MessageID != fmt.Sprint(telegramtest.BotID, "/", telegramtest.Supergroup, "/")+sent.ID {
		t.Errorf("a group that has moved gives %+v, %v", sent, err)
	}
	_, err = to(`{"chat": %d, "direct": 3}`, telegramtest.DirectMessages)
	if got := s.Posted(); err != nil || len(got) != 2 || got[1].DirectTopic != 3 {
		t.Errorf("it posted %+v, %v", got, err)
	}
}

func FuzzEveryPartOfAReplyArrives(f *testing.F) {
	for _, seed := range []string{
		"# *a* `<b>`\n> - ~~c~~\n> > d\n\n| a | b |\n|-|-|\n| **1** | [`x`](https://a.b) |", "[unused]: https://a.b",
		"&nbsp;",
		strings.Repeat("[a] ", 90) + "\n\n[a]: mailto:" + strings.Repeat("x", 1000) + "@a.b", strings.Repeat("***\n", 2000),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		s := telegramtest.New(t)
		traits := connect(t, s.URL).Traits()
		for _, part := range channels.Split(strings.ToValidUTF8(reply, "?"), traits.MaxText, traits.Weigh) {
			if strings.TrimSpace(part) != "" {
				send(t, s, channels.Part{Text: part})
			}
		}
	})
}

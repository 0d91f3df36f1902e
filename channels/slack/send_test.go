package slack

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/remote"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/slacktest"
)

func partOf(text string, choices ...channels.Choice) channels.Part {
	return channels.Part{Key: "k0", Route: []byte(`{"channel": "DADA"}`), Text: text, Choices: choices, Queued: time.Now()}
}

func filePart(key string) channels.Part {
	p := partOf("")
	p.Key, p.Attachments = key, []channels.Attachment{{Name: "a.txt", Data: []byte("words")}}
	return p
}

func refusal(code string) standin.Fault {
	return standin.Fault{Status: 200, Body: `{"ok": false, "error": "` + code + `"}`}
}

func (r *rig) send(p channels.Part) (channels.Sent, standin.Shown) {
	r.t.Helper()
	sent, err := r.adapter.Send(r.t.Context(), p)
	r.Check(err)
	shown := r.slack.Shown()
	return sent, shown[len(shown)-1]
}

func TestTextOverButtonsKeepsItsLinksAndItsLength(t *testing.T) {
	r, yes := newRig(t), channels.Choice{Label: "Yes", Token: "t"}
	_, got := r.send(partOf("**See** https://a.b/?c&d, `https://e.f` or g@h.io @here", yes))
	if got.Text != "*See* <https://a.b/?c&amp;d>, `https://e.f` or <mailto:g@h.io|g@h.io> @here" {
		t.Errorf("it shows as %q", got.Text)
	}
	_, got = r.send(partOf("```\n"+strings.Repeat("a < b\n", 400)+"```", yes))
	if strings.Count(got.Text, "a &lt; b") != 400 || strings.Count(got.Text, "```") != 4 || len(got.Buttons) != 1 {
		t.Errorf("a long text shows as %+v", got)
	}
}

func TestMarkupThatSlackRefusesGoesAsPlainText(t *testing.T) {
	r := newRig(t)
	for _, choices := range [][]channels.Choice{nil, {{Label: "Yes", Token: "t"}}} {
		r.slack.Inject(refusal("invalid_blocks"))
		_, got := r.send(partOf("**See** [docs](https://a.b) <!here>", choices...))
		if got.Text != "See docs (https://a.b) &lt;!here&gt;" || len(got.Buttons) != len(choices) {
			t.Errorf("it shows as %+v", got)
		}
	}
	if posted := r.slack.Posted(); len(posted) != 2 || !posted[0].Plain {
		t.Errorf("it posted %+v", posted)
	}
}

func TestATakeoverStopsTheSecondCallOfASend(t *testing.T) {
	r, takenOver := newRig(t), errors.New("a person has taken over")
	ctx := remote.WithHalt(t.Context(), func() error { return takenOver })
	r.slack.SetScopes("chat:write files:write files:read")
	r.slack.Inject(refusal("invalid_blocks"))
	for _, p := range []channels.Part{partOf("**Hi**"), filePart("k1")} {
		if _, err := r.adapter.Send(ctx, p); err == nil || !strings.Contains(err.Error(), takenOver.Error()) {
			t.Errorf("%s gives %v", p.Key, err)
		}
	}
	if shown := r.slack.Shown(); len(shown) != 0 {
		t.Errorf("the party sees %+v", shown)
	}
}

func TestAnOperatorsFileNamesThemAndItsMessage(t *testing.T) {
	r, p := newRig(t), filePart("k0")
	r.slack.SetScopes("files:write files:read")
	p.Author = channels.Author{Role: channels.RoleOperator, Name: "<!here> Al"}
	sent, got := r.send(p)
	if got.Text != "*&lt;!here&gt; Al*" || sent.MessageID != "DADA:"+r.slack.Posted()[0].TS {
		t.Errorf("it shows as %+v, and is known as %+v", got, sent)
	}
}

func TestOnlyTheLastStepOfAnUploadCanBeInDoubt(t *testing.T) {
	r := newRig(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the file went to another host")
	}))
	t.Cleanup(elsewhere.Close)
	misdirected := standin.Fault{Status: 200, Body: `{"ok": true, "file_id": "F1", "upload_url": "` + elsewhere.URL + `"}`}
	for _, c := range []struct {
		step  *standin.Faults
		fault standin.Fault
		want  channels.Outcome
	}{
		{&r.slack.BeginFaults, standin.Fault{}, channels.Temporary},
		{&r.slack.BeginFaults, refusal("internal_error"), channels.Temporary},
		{&r.slack.BeginFaults, refusal("missing_scope"), channels.Permanent},
		{&r.slack.BeginFaults, misdirected, channels.Permanent},
		{&r.slack.BytesFaults, standin.Fault{Apply: true}, channels.Temporary},
		{&r.slack.BytesFaults, standin.Fault{Status: 500}, channels.Temporary},
		{&r.slack.BytesFaults, standin.Fault{Status: 413}, channels.Permanent},
		{&r.slack.CompleteFaults, standin.Fault{Status: 429}, channels.Temporary},
		{&r.slack.CompleteFaults, standin.Fault{}, channels.Unknown},
	} {
		c.step.Inject(c.fault)
		_, err := r.adapter.Send(t.Context(), filePart("k0"))
		if err == nil || remote.AsFailure(err).Outcome != c.want {
			t.Errorf("%+v gives %#v, want the outcome %d", c.fault, err, c.want)
		}
	}
	if len(r.slack.Posted()) > 0 {
		t.Errorf("it posted %+v", r.slack.Posted())
	}
}

func TestAFileInDoubtIsFoundByItsIDAfterARestart(t *testing.T) {
	r := newRig(t)
	for key, fault := range map[string]standin.Fault{"shared": {Apply: true}, "lost": {}} {
		r.slack.CompleteFaults.Inject(fault)
		if _, err := r.adapter.Send(t.Context(), filePart(key)); err == nil {
			t.Fatal("the fault had no effect")
		}
	}
	r.restart()
	for key, want := range map[string]struct{ found, waits bool }{
		"shared": {found: true}, "lost": {waits: true}, "unbegun": {},
	} {
		_, found, err := r.adapter.Find(t.Context(), filePart(key))
		if found != want.found || (err != nil) != want.waits || remote.IsPermanent(err) {
			t.Errorf("the %s file: found %t, %v", key, found, err)
		}
	}
	now := time.Now()
	if err := (upload{"F1", stampAt(now)}).doubt(now, now.Add(shareTime+time.Second)); err != nil {
		t.Errorf("a file that never showed is not sent again: %v", err)
	}
	later := now.Add(uploadLife + time.Minute)
	_, err := r.tryRound(later)
	r.Check(err)
	note, err := r.adapter.uploadOf(t.Context(), filePart("lost"))
	if err != nil || !remote.IsPermanent(note.doubt(now, later)) {
		t.Errorf("a day later the note is %+v, %v", note, err)
	}
}

func TestPressesThatAreNoPartysChoiceAreIgnored(t *testing.T) {
	r := newRig(t)
	r.send(partOf("Well?", channels.Choice{Label: "Yes", Token: "t"}, channels.Choice{Label: "Pay", URL: "https://a.b"}))
	for want, body := range map[string][]byte{
		"only leads to a link": r.slack.Press("UADA", "Pay"),
		"a bot pressed":        r.slack.Press(slacktest.BotUser, "Yes"),
		"offers this choice":   r.slack.Press("UADA", "Yes"),
	} {
		if got := r.deliverBody(body); got.Status != channels.Ignored || !strings.Contains(got.Reason, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

package slack

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/slack-go/slack/socketmode"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/remote"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/slacktest"
)

// listening is one run of Socket Mode, whose store can be made to fail.
type listening struct {
	ended   chan error
	details chan string
	failure atomic.Pointer[error]
	failed  chan struct{}
}

func (r *rig) listen(silence time.Duration) *listening {
	r.adapter.AppToken = slacktest.AppToken
	l := &listening{ended: make(chan error, 1), details: make(chan string, 100), failed: make(chan struct{}, 1)}
	host := r.adapter.host
	host.Report = func(_ bool, detail string) { l.details <- detail }
	host.Admit = func(ctx context.Context, ev channels.Event) (channels.Receipt, error) {
		if failure := l.failure.Swap(nil); failure != nil {
			l.failed <- struct{}{}
			return channels.Receipt{}, *failure
		}
		return r.adapter.host.Admit(ctx, ev)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		l.ended <- r.adapter.listenOnSocket(r.t.Context(), host, silence)
	}()
	r.t.Cleanup(func() { <-done })
	return l
}

func (l *listening) awaitDetail(t *testing.T, want string) {
	t.Helper()
	for {
		select {
		case detail := <-l.details:
			if strings.Contains(detail, want) {
				return
			}
		case err := <-l.ended:
			t.Fatalf("the listener ended with %v before it reported %q", err, want)
		}
	}
}

// listened returns a rig whose socket is open, and whose first round of catching up is over.
func listened(t *testing.T, silence time.Duration) (*rig, *listening) {
	t.Parallel()
	r := newRig(t)
	l := r.listen(silence)
	l.awaitDetail(t, "; ca")
	return r, l
}

func (r *rig) push(text string) *slacktest.Envelope {
	m := r.slack.Stamp(slacktest.Message{Channel: slacktest.Room, User: "UADA", Text: "<@UBOT> " + text})
	return r.slack.Sockets.Push(slacktest.Event(m))
}

func TestAnEnvelopeIsAcknowledgedOnlyOnceStoredAndCountsOnce(t *testing.T) {
	r, l := listened(t, maxSilence)
	for _, failure := range []error{errors.New("the disk is full"), channels.Refuse(channels.RateLimited, "later")} {
		l.failure.Store(&failure)
		e := r.push("one")
		<-l.failed
		r.push("two").AwaitAcks(1)
		if e.Acks() != 0 {
			t.Errorf("it was acknowledged after %q", failure)
		}
		e.Retry().Retry().AwaitAcks(2)
		r.wantTurns("one", "two")
	}
}

func TestEnvelopesThatHoldNoMessageAreAcknowledged(t *testing.T) {
	r, _ := listened(t, maxSilence)
	r.slack.Sockets.PushRequest(socketmode.Request{Type: socketmode.RequestTypeSlashCommands}).AwaitAcks(1)
	r.slack.Sockets.Push([]byte(`"text"`)).AwaitAcks(1)
	r.push(strings.Repeat("x", maxFrame)).AwaitAcks(1)
	r.push("after").AwaitAcks(1)
	r.wantTurns("after")
	if kept := r.Count("quarantine"); kept != 1 {
		t.Errorf("quarantine has %d rows, want the oversized envelope", kept)
	}
}

func TestARefreshOpensTheNextSocketWhileTheOldOneIsRead(t *testing.T) {
	r, l := listened(t, maxSilence)
	r.slack.Sockets.Ping()
	r.slack.Sockets.Disconnect("warning")
	r.slack.Sockets.AwaitOpened(2)
	r.push("on the old").AwaitAcks(1)
	r.slack.Sockets.CloseOldest()
	r.push("on the new").AwaitAcks(1)
	r.wantTurns("on the old", "on the new")
	if detail := <-l.details; len(l.ended) > 0 || strings.Contains(detail, "other sockets") {
		t.Errorf("the refresh ended the listener, or counted its own socket: %s", detail)
	}
}

func TestALostSocketSaysWhyAndTheNextRunCatchesUp(t *testing.T) {
	for want, lose := range map[string]func(*slacktest.Sockets){
		"was silent":         (*slacktest.Sockets).Mute,
		"the socket to":      (*slacktest.Sockets).Drop,
		"Socket Mode is off": func(s *slacktest.Sockets) { s.Disconnect("link_disabled") },
		"10 sockets":         func(s *slacktest.Sockets) { s.Disconnect("too_many_websockets") },
	} {
		t.Run(want, func(t *testing.T) {
			r, l := listened(t, time.Second)
			lose(r.slack.Sockets)
			if err := <-l.ended; !strings.Contains(err.Error(), want) || remote.IsPermanent(err) {
				t.Errorf("it ended with %v", err)
			}
			r.write(slacktest.Room, "", "UADA", "<@UBOT> given up")
			retried := r.push("retried")
			r.listen(maxSilence).awaitDetail(t, "; ca")
			retried.AwaitAcks(1)
			r.wantTurns("given up", "retried")
		})
	}
}

func TestHistoryThatFailsLeavesTheSocketOpen(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.round()
	r.slack.HistoryFaults.Inject(standin.Fault{Status: 503})
	r.listen(maxSilence).awaitDetail(t, "catching up fails")
	r.push("still").AwaitAcks(1)
	r.wantTurns("still")
}

func TestASecondProgramOnTheAppIsReported(t *testing.T) {
	r, _ := listened(t, maxSilence)
	_, err := r.adapter.openSocket(t.Context(), maxSilence)
	r.Check(err)
	host := r.adapter.host
	ctx, stop := context.WithCancel(t.Context())
	var first atomic.Pointer[string]
	host.Report = func(_ bool, detail string) { first.CompareAndSwap(nil, &detail); stop() }
	_ = r.adapter.Listen(ctx, host)
	if detail := *first.Load(); !strings.HasSuffix(detail, "share of its events: 2") {
		t.Errorf("the connection says %q", detail)
	}
}

func TestABadAppTokenOrAddressIsExplainedWithoutSecrets(t *testing.T) {
	const cure = "set it to an App-Level Token"
	address := func(url string) *standin.Fault {
		return &standin.Fault{Status: 200, Body: `{"ok": true, "url": "` + url + `?ticket=planted"}`}
	}
	for _, c := range []struct {
		token channels.Secret
		fault *standin.Fault
		want  string
	}{
		{"xapp-planted", nil, cure},
		{slacktest.Token, nil, cure},
		{"xapp-planted", &standin.Fault{Status: 200, Body: `{"ok": false, "error": "xapp-planted"}`}, "open a socket"},
		{slacktest.AppToken, &standin.Fault{Status: 404}, "open a socket"},
		{slacktest.AppToken, address("wss://%zz/"), "no secure websocket address"},
	} {
		s := slacktest.New(t)
		settings := Settings{Token: slacktest.Token, AppToken: c.token, APIURL: s.URL}
		made, err := New(settings, channels.Env{HTTP: httpcall.NewClient(), HookURL: "http://localhost/hooks/it"})
		if err != nil {
			t.Fatal(err)
		}
		if c.fault != nil {
			s.Sockets.Inject(*c.fault)
			s.Sockets.Inject(*c.fault)
		}
		a := made.(*adapter)
		findings, checked := a.Check(t.Context())
		listened := a.Listen(t.Context(), channels.Host{})
		for _, err := range []error{checked, listened} {
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "planted") {
				t.Errorf("got %v, want %q", err, c.want)
			}
		}
		if remote.IsPermanent(listened) != (c.want == cure) || strings.Contains(strings.Join(findings, ""), "public_url") {
			t.Errorf("after %v it would stop wrongly, or asks for an address: %q", listened, findings)
		}
	}
}

package bridge

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/remote"
)

// failing is a carrier whose every call fails alike.
type failing struct {
	Carrier
	failure channels.SendError
	calls   int
}

func (*failing) RouteTo(string, string) []byte { return nil }

func (f *failing) OpenThread(context.Context, string, channels.Opening) (string, error) {
	return "", &f.failure
}

func (f *failing) Send(context.Context, channels.Part) (channels.Sent, error) {
	f.calls++
	return channels.Sent{}, &f.failure
}

func TestAMissingRoomIsAnOutageAndNoDeletedThread(t *testing.T) {
	s := Sender{Carrier: &failing{failure: channels.SendError{Outcome: channels.Permanent, Gone: true}}}
	_, err := s.Send(t.Context(), channels.Part{Route: []byte(`{"title": "Ada"}`)})
	if failure := remote.AsFailure(err); failure.Gone || failure.Outcome != channels.Temporary {
		t.Errorf("it fails with %+v", *failure)
	}
}

func TestOnlyARateLimitHasAnAnswerTriedAgain(t *testing.T) {
	for outcome, want := range map[channels.Outcome]int{channels.Temporary: maxAnswerAttempts, channels.Unknown: 1} {
		carrier := &failing{failure: channels.SendError{Outcome: outcome, RetryAfter: time.Millisecond}}
		err := NewAnswers(carrier, slog.New(slog.DiscardHandler)).deliver(t.Context(), channels.Part{})
		if err == nil || carrier.calls != want {
			t.Errorf("after %v it was sent %d times, with %v", outcome, carrier.calls, err)
		}
	}
}

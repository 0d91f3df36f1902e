package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/backoff"
)

const (
	maxWaitingAnswers = 8
	maxAnswerAttempts = 3
	maxAnswerWait     = time.Minute
	answerTime        = 10 * time.Second
	// answerGap keeps a stranger who repeats a command from using up the channel's rate limit.
	answerGap = time.Second
	keyLength = 20
)

// Answers are what the gateway says in one channel's rooms outside any conversation.
// Nothing stores them, so only a rate limit has one tried again.
type Answers struct {
	carrier Carrier
	waiting chan channels.Part
	log     *slog.Logger
}

// NewAnswers returns an empty queue.
func NewAnswers(carrier Carrier, log *slog.Logger) *Answers {
	return &Answers{carrier, make(chan channels.Part, maxWaitingAnswers), log}
}

// Say queues Markdown for a room, unless too much waits already.
func (a *Answers) Say(in channels.InRoom, text string) {
	p := channels.Part{Key: rand.Text()[:keyLength], Route: a.carrier.RouteTo(in.ID, in.Thread), Text: text}
	p.Author, p.Queued = ledger.System(), time.Now()
	select {
	case a.waiting <- p:
	default:
		a.log.Warn("an answer in a room was dropped, since too many wait")
	}
}

// Run sends until ctx ends.
func (a *Answers) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case p := <-a.waiting:
			if err := a.deliver(ctx, p); err != nil {
				a.log.Warn("an answer in a room could not be sent", "error", err)
			}
			backoff.Sleep(ctx, answerGap)
		}
	}
}

// deliver waits out a rate limit, which a busy bridge leaves little of.
func (a *Answers) deliver(ctx context.Context, p channels.Part) error {
	for attempt := 1; ; attempt++ {
		sending, cancel := context.WithTimeout(ctx, answerTime)
		_, err := a.carrier.Send(sending, p)
		cancel()
		failure, classified := errors.AsType[*channels.SendError](err)
		limited := classified && failure.Outcome == channels.Temporary && failure.RetryAfter > 0
		if !limited || attempt == maxAnswerAttempts || !backoff.Sleep(ctx, min(failure.RetryAfter, maxAnswerWait)) {
			return err
		}
	}
}

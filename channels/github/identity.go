package github

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/remote"
)

const (
	// loginPatience is how long after a look-up began deliveries still wait for it.
	loginPatience = time.Second
	loginTimeout  = 10 * time.Second
	// loginRetry is the least time between two look-ups.
	loginRetry = time.Minute
)

// identity knows the bot's login, or learns it when a post first mentions anyone.
type identity struct {
	api *client
	log *slog.Logger

	mu    sync.Mutex
	login string
	// refused says that GitHub will not tell, so that nothing is in doubt.
	refused bool
	retryAt time.Time
	// waiting ends with the latest look-up, or with the patience for it.
	waiting context.Context
}

func (id *identity) mentionedIn(ctx context.Context, p post) mention {
	parts := mailParts{own: p.body}
	if p.title == "" { // only a comment can be sent by mail
		parts = splitMail(p.body)
	}
	inTitle, guessedInTitle := mentionsIn(p.title)
	inBody, guessedInBody := mentionsIn(parts.own)
	inHistory, guessedInHistory := mentionsIn(parts.doubtful)
	names := slices.Concat(inTitle, inBody)
	doubtful := slices.Concat(guessedInTitle, guessedInBody, inHistory, guessedInHistory)
	if len(names)+len(doubtful) == 0 {
		return notMentioned
	}
	select {
	case <-id.learn(ctx):
	case <-ctx.Done():
	}
	id.mu.Lock()
	defer id.mu.Unlock()
	switch {
	case slices.Contains(names, strings.ToLower(id.login)):
		return mentioned
	case slices.Contains(doubtful, strings.ToLower(id.login)):
		return perhapsQuoted
	case id.login == "" && id.api != nil && !id.refused:
		return perhapsMentioned
	}
	return notMentioned
}

// learn starts a look-up if one is due, and returns a channel that closes when waiting is over.
func (id *identity) learn(ctx context.Context) <-chan struct{} {
	id.mu.Lock()
	defer id.mu.Unlock()
	if id.login != "" || id.api == nil {
		over := make(chan struct{})
		close(over)
		return over
	}
	if now := time.Now(); !now.Before(id.retryAt) {
		// The look-up outlives the delivery, so that a slow answer still serves the next one.
		ctx = context.WithoutCancel(ctx)
		waiting, done := context.WithTimeout(ctx, loginPatience)
		id.waiting, id.retryAt = waiting, now.Add(loginRetry)
		go func() {
			defer done()
			id.lookUp(ctx)
		}()
	}
	return id.waiting.Done()
}

func (id *identity) lookUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	self, err := id.api.self(ctx)
	id.mu.Lock()
	defer id.mu.Unlock()
	if err == nil {
		id.login = self.login
		return
	}
	failure := remote.AsFailure(err)
	id.refused = failure.Outcome == channels.Permanent
	id.retryAt = time.Now().Add(max(loginRetry, failure.RetryAfter))
	id.log.Warn("the bot's GitHub login is unknown, so mentions go unnoticed; set login", "error", failure.Reason)
}

package httpapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/lib/backoff"
)

// An address gets guessBurst wrong tokens, and one more each guessEvery. Past
// that its wrong tokens get 429, and all its checks wait guessDelay: right ones
// too, so that hanging up early tells a guesser nothing, yet nobody is locked out.
const (
	guessBurst = 20
	guessEvery = 3 * time.Second
	guessDelay = 50 * time.Millisecond
)

// tokenLookup finds whose a token is. It fails only if the store does.
type tokenLookup[T any] func(ctx context.Context, token string) (T, bool, error)

// authenticate returns the holder of the request's bearer token, which find knows without the store.
func authenticate[T any](s *server, c echo.Context, whose string, find func(token string) (T, bool)) (T, error) {
	return authenticateStored(s, c, whose, func(_ context.Context, token string) (T, bool, error) {
		holder, found := find(token)
		return holder, found, nil
	})
}

// authenticateStored is [authenticate] for a token that may have to be looked up.
func authenticateStored[T any](s *server, c echo.Context, whose string, find tokenLookup[T]) (T, error) {
	scheme, token, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
	refusal := "send Authorization: Bearer with " + whose + " token"
	return checkToken(s, c, token, refusal, func(ctx context.Context, token string) (T, bool, error) {
		holder, found, err := find(ctx, token)
		return holder, found && strings.EqualFold(scheme, "Bearer"), err
	})
}

// checkToken returns a token's holder, and throttles wrong ones.
func checkToken[T any](s *server, c echo.Context, token, refusal string, find tokenLookup[T]) (holder T, err error) {
	from := address(c)
	if s.guesses.Spent(from, time.Now()) {
		backoff.Sleep(c.Request().Context(), guessDelay)
	}
	if found, ok, err := find(c.Request().Context(), strings.TrimSpace(token)); ok || err != nil {
		return found, err
	}
	if token != "" && !s.guesses.Spend(from, time.Now()) {
		return holder, tooManyGuesses()
	}
	return holder, notSignedIn(c, refusal)
}

func tooManyGuesses() *problem {
	return &problem{
		Status: http.StatusTooManyRequests, Code: "rate_limited", Limit: "failed_authentications", retryAfter: guessEvery,
		Detail: "too many wrong tokens came from this address, and this is one; a right one still works",
	}
}

package httpapi

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/signin"
	"chatgateway/sqlstore"
)

// credential is an operator's bearer token or, without one, the pass in the console's cookie.
type credential struct{ token, pass string }

func (s *server) credentialOf(c echo.Context) credential {
	scheme, token, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return credential{token: strings.TrimSpace(token)}
	}
	return credential{pass: s.cookie(c, sessionCookie)}
}

// callerOf knows an operator by the request's credential.
func (s *server) callerOf(c echo.Context) (accounts.Caller, error) {
	pass := s.credentialOf(c).pass
	if pass == "" {
		return s.bearerOf(c)
	}
	if err := s.requireOwnOrigin(c); err != nil {
		return accounts.Caller{}, err
	}
	caller, err := s.Console.SignIn.Resume(c.Request().Context(), pass, time.Now())
	if errors.Is(err, signin.ErrRefused) {
		return caller, notSignedIn(c, "the session has ended; sign in again")
	}
	return caller, err
}

func (s *server) bearerOf(c echo.Context) (accounts.Caller, error) {
	return authenticateStored(s, c, "an operator's", s.Accounts.Holder)
}

// refuseReadOnly is the one place that keeps read-only operators from changes. Any route but a GET is one, unless
// it is listed here for storing nothing, or nothing but the caller's own credentials and marks.
func refuseReadOnly(c echo.Context, caller accounts.Caller) error {
	if !caller.ReadOnly || c.Request().Method == http.MethodGet {
		return nil
	}
	switch c.Request().Method + " " + c.Path() {
	case "POST /v1/markdown",
		"POST /v1/inbox/:id/read", "POST /v1/inbox/:id/unread", "POST /v1/inbox/:id/archive", "POST /v1/inbox/archive",
		"PUT /v1/account/password", "POST /v1/account/tokens", "DELETE /v1/account/tokens/:id":
		return nil
	}
	const detail = "your account is read-only, so it can change nothing; an owner can lift that"
	return &problem{Status: http.StatusForbidden, Code: "read_only", Detail: detail}
}

// whileEntitled returns a context for a stream or a long poll. It ends when the gateway stops or
// reloads, when the caller's credential does, and when their channels change.
func (s *server) whileEntitled(c *call) (context.Context, context.CancelFunc) {
	ctx, cancel := s.untilStopping(c.ctx)
	watcher, shown, was := s.Accounts.Watch(), s.credentialOf(c), c.caller
	go func() {
		defer cancel()
		defer watcher.Close()
		for s.stillHolds(ctx, shown, was) && watcher.Wait(ctx, sqlstore.Forever) {
		}
	}()
	return ctx, cancel
}

func (s *server) stillHolds(ctx context.Context, shown credential, was accounts.Caller) bool {
	var now accounts.Caller
	var err error
	if shown.pass != "" {
		now, err = s.Console.SignIn.Resume(ctx, shown.pass, time.Now())
	} else {
		now, _, err = s.Accounts.Holder(ctx, shown.token)
	}
	sameChannels := slices.Equal(now.Channels, was.Channels) && (now.Channels == nil) == (was.Channels == nil)
	return err == nil && now.ID == was.ID && sameChannels
}

// authenticateAgain is for after a wait, during which the caller's rights may have changed.
func (s *server) authenticateAgain(c *call) error {
	caller, err := s.callerOf(c)
	c.caller, c.operator = caller, accounts.OperatorOf(caller.Member)
	return err
}

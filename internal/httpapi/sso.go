package httpapi

import (
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/lib/payload"
	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/signin"
	"chatgateway/internal/operator/sso"
)

// An address may have the provider asked this often: twice for each sign-in.
const (
	ssoBurst = 60
	ssoEvery = time.Second
)

var errDenied = errors.New("the provider gave no code")

func (s *server) mayAskProvider(c echo.Context) error {
	if s.Console.SSO == nil {
		const detail = "single sign-on is not set up; add oidc to the configuration"
		return &problem{Status: http.StatusNotFound, Code: "not_found", Detail: detail}
	}
	if !s.ssoCalls.Spend(address(c), time.Now()) {
		return &problem{
			Status: http.StatusTooManyRequests, Code: "rate_limited", Limit: "single_sign_ons", retryAfter: ssoEvery,
			Detail: "too many attempts at single sign-on came from this address; try again shortly",
		}
	}
	return nil
}

func (s *server) beginSSO(c echo.Context) error {
	var r withInvitation
	if err := fromSignInPage(s, c, &r); err != nil {
		return err
	}
	if err := s.mayAskProvider(c); err != nil {
		return err
	}
	attempt := sso.NewAttempt("", time.Now())
	if r.Invitation != "" {
		attempt.Invitation = accounts.InvitationOf(r.Invitation)
	}
	url, err := s.Console.SSO.Address(c.Request().Context(), attempt)
	if err != nil {
		s.logOf(c).Warn("single sign-on could not begin", "error", err)
		return err
	}
	s.setCookie(c, attemptCookie, attempt.Seal(s.Console.SignIn.Signer()), sso.AttemptLife)
	return answer(c, http.StatusOK, struct {
		URL string `json:"url"`
	}{url})
}

// endSSO always leads to the console. It passes on a word of its own, and nothing that the provider said.
func (s *server) endSSO(c echo.Context) error {
	const console = "../../console#sso="
	caller, err := s.returnFromProvider(c)
	s.Console.SignIn.Count(bySSO, err == nil)
	if err != nil {
		return c.Redirect(http.StatusFound, console+ssoFailure(err))
	}
	s.beginSession(c, caller, bySSO)
	return c.Redirect(http.StatusFound, console+"done")
}

func (s *server) returnFromProvider(c echo.Context) (caller accounts.Caller, err error) {
	sealed := s.cookie(c, attemptCookie)
	attempt, err := sso.OpenAttempt(s.Console.SignIn.Signer(), sealed, c.QueryParam("state"), time.Now())
	if err != nil {
		return caller, err
	}
	s.clearCookie(c, attemptCookie)
	if err := s.mayAskProvider(c); err != nil {
		return caller, err
	}
	log := s.logOf(c).With("address", c.RealIP())
	if c.QueryParam("code") == "" {
		log.Info("the provider refused a single sign-on", "error", payload.Clip(c.QueryParam("error"), maxQuoted))
		return caller, errDenied
	}
	ctx := c.Request().Context()
	who, err := s.Console.SSO.Identify(ctx, attempt, c.QueryParam("code"))
	if err == nil {
		err = s.Console.SignIn.Spend(ctx, attempt.State, attempt.Expires, time.Now())
	}
	if err == nil {
		caller, err = s.Accounts.Recognize(ctx, who, attempt.Invitation)
	}
	if err != nil {
		log.Warn("a single sign-on was refused", "error", err, "subject", who.Subject, "email_verified", who.Email != "")
	}
	return caller, err
}

// ssoFailure returns the word by which the console explains a failure.
func ssoFailure(err error) string {
	switch {
	case errors.Is(err, sso.ErrNoAttempt), errors.Is(err, signin.ErrRefused):
		return "expired"
	case errors.Is(err, errDenied):
		return "denied"
	case errors.Is(err, accounts.ErrStranger):
		return "unknown"
	case errors.Is(err, accounts.ErrTaken):
		return "taken"
	case errors.Is(err, accounts.ErrNoInvitation):
		return "uninvited"
	}
	return "failed"
}

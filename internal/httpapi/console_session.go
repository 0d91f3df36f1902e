package httpapi

import (
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/signin"
)

// maxCredentials bounds what a stranger may have parsed, or hashed.
const maxCredentials = 16 << 10

type teamMember struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type consoleSession struct {
	Operator  teamMember   `json:"operator"`
	Roles     []string     `json:"roles"`
	ReadOnly  bool         `json:"read_only"`
	Team      []teamMember `json:"team"`
	PublicURL string       `json:"public_url"`
}

func (s *server) session(c *call) error { return s.answerSession(c, c.caller) }

func (s *server) answerSession(c echo.Context, caller accounts.Caller) error {
	all, err := s.Accounts.Directory(c.Request().Context())
	if err != nil {
		return err
	}
	view := consoleSession{
		Operator:  teamMember{caller.ID, caller.Name},
		Roles:     append([]string{}, caller.Roles...),
		ReadOnly:  caller.ReadOnly,
		PublicURL: s.Console.PublicURL,
	}
	for _, member := range all {
		view.Team = append(view.Team, teamMember{member.ID, member.Name})
	}
	return answer(c, http.StatusOK, view)
}

// requireOwnOrigin refuses a change that a page of another origin asks for. SameSite alone would trust sibling hosts.
func (s *server) requireOwnOrigin(c echo.Context) error {
	var protection http.CrossOriginProtection
	if protection.Check(c.Request()) != nil && c.Request().Header.Get("Origin") != s.Console.PublicURL {
		return &problem{
			Status: http.StatusForbidden, Code: "cross_origin",
			Detail: "a session works only from the console's own pages; elsewhere, send a bearer token",
		}
	}
	return nil
}

func notSignedIn(c echo.Context, detail string) *problem {
	c.Response().Header().Set("WWW-Authenticate", "Bearer")
	return &problem{Status: http.StatusUnauthorized, Code: "unauthorized", Detail: detail}
}

// fromSignInPage reads the body of a route that needs no operator, and is only for the console's own origin.
func fromSignInPage[T any](s *server, c echo.Context, body *T) error {
	if err := s.requireOwnOrigin(c); err != nil {
		return err
	}
	if err := s.refuseUnknown(c); err != nil {
		return err
	}
	return decodeUpTo(s, c, maxCredentials, body)
}

// The ways of signing in.
const (
	byToken      = "token"
	byLink       = "link"
	byPassword   = "password"
	byInvitation = "invitation"
	bySSO        = "sso"
)

type credentials struct {
	Token      string `json:"token"`
	Link       string `json:"link"`
	Login      string `json:"login"`
	Invitation string `json:"invitation"`
	Password   string `json:"password"`
}

func (c credentials) way() string {
	switch {
	case c.Link != "":
		return byLink
	case c.Invitation != "":
		return byInvitation
	case c.Login != "" || c.Password != "":
		return byPassword
	}
	return byToken
}

func (s *server) signIn(c echo.Context) error {
	var given credentials
	if err := fromSignInPage(s, c, &given); err != nil {
		return err
	}
	way := given.way()
	caller, err := s.holderOf(c, given)
	s.Console.SignIn.Count(way, err == nil)
	switch {
	case errors.Is(err, signin.ErrRefused):
		return notSignedIn(c, "this link has been used or has expired; get another with `gateway link`, or use your token")
	case errors.Is(err, accounts.ErrWrongLogin), errors.Is(err, accounts.ErrNoInvitation):
		return notSignedIn(c, err.Error())
	case err != nil:
		return err
	}
	s.beginSession(c, caller, way)
	if way == byPassword || way == byInvitation {
		s.setCookie(c, deviceCookie, s.Accounts.Device(caller.Member), deviceLife)
	}
	return s.answerSession(c, caller)
}

func (s *server) holderOf(c echo.Context, given credentials) (accounts.Caller, error) {
	ctx := c.Request().Context()
	switch given.way() {
	case byLink:
		return s.Console.SignIn.Redeem(ctx, given.Link, time.Now())
	case byInvitation:
		return s.Accounts.Accept(ctx, accounts.InvitationOf(given.Invitation), given.Password)
	case byPassword:
		return s.Accounts.SignIn(ctx, accounts.Attempt{
			Login: given.Login, Password: given.Password, From: address(c), Device: s.cookie(c, deviceCookie),
		})
	}
	return checkToken(s, c, given.Token, "no operator has this token", s.Accounts.Holder)
}

func (s *server) beginSession(c echo.Context, caller accounts.Caller, way string) {
	s.setCookie(c, sessionCookie, s.Console.SignIn.Begin(caller, time.Now()), signin.SessionLife)
	s.Log.Info("an operator signed in", "operator", caller.ID, "way", way, "address", c.RealIP())
}

func (s *server) signOut(c echo.Context) error {
	if err := s.requireOwnOrigin(c); err != nil {
		return err
	}
	if err := s.refuseUnknown(c); err != nil {
		return err
	}
	if err := s.Console.SignIn.End(c.Request().Context(), s.cookie(c, sessionCookie), time.Now()); err != nil {
		return err
	}
	s.clearCookie(c, sessionCookie)
	return c.NoContent(http.StatusNoContent)
}

// signInLink takes no cookie, or a session could renew itself for ever, and off the record.
func (s *server) signInLink(c echo.Context) error {
	caller, err := s.bearerOf(c)
	if err != nil {
		return err
	}
	if err := s.refuseUnknown(c); err != nil {
		return err
	}
	return answer(c, http.StatusCreated, s.Console.SignIn.Link(caller, time.Now()))
}

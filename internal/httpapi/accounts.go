package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/sso"
)

func (s *server) routeAccounts(e *echo.Echo, operator operatorRoute) {
	const get, post, remove = http.MethodGet, http.MethodPost, http.MethodDelete
	operator(get, "/operators", func(c *call) error { return ok(onePage(s.Accounts.List(c.ctx, c.caller)))(c) })
	operator(post, "/operators", s.invite)
	operator(http.MethodPatch, "/operators/:id", s.changeOperator)
	operator(remove, "/operators/:id", func(c *call) error {
		return c.noContent(s.Accounts.Remove(c.ctx, c.caller, c.id))
	})
	operator(post, "/operators/:id/invitation", func(c *call) error {
		return made(s.Accounts.Reinvite(c.ctx, c.caller, c.id))(c)
	})
	operator(get, "/account-changes", func(c *call) error { return ok(s.Accounts.Changes(c.ctx, c.caller, c.page))(c) })

	operator(get, "/account", func(c *call) error { return ok(s.Accounts.Own(c.ctx, c.caller))(c) })
	operator(http.MethodPut, "/account/password", s.changePassword)
	operator(get, "/account/tokens", func(c *call) error { return ok(onePage(s.Accounts.OwnTokens(c.ctx, c.caller)))(c) })
	operator(post, "/account/tokens", s.makeToken)
	operator(remove, "/account/tokens/:id", func(c *call) error {
		return c.noContent(s.Accounts.RevokeToken(c.ctx, c.caller, c.id))
	})

	e.GET("/v1/sign-in-methods", s.signInMethods)
	e.POST("/v1/invitation", s.readInvitation)
	e.POST("/v1/sso", s.beginSSO)
	e.GET(sso.CallbackPath, s.endSSO)
}

func accountErrors() []knownError {
	return []knownError{
		{accounts.ErrTaken, http.StatusConflict, "taken", ""},
		{accounts.ErrConfigured, http.StatusConflict, "configured", ""},
		{accounts.ErrLastOwner, http.StatusConflict, "last_owner", ""},
		{accounts.ErrNoPassword, http.StatusConflict, "wrong_state", ""},
		{accounts.ErrBeyond, http.StatusForbidden, "forbidden", ""},
		{accounts.ErrWrongPassword, http.StatusForbidden, "wrong_password", ""},
		{accounts.ErrEnded, http.StatusUnauthorized, "unauthorized", ""},
		{accounts.ErrNoInvitation, http.StatusNotFound, "not_found", ""},
		{sso.ErrProvider, http.StatusBadGateway, "provider_unavailable",
			"the provider of single sign-on cannot be used just now; try again, or have the owner read the log"},
	}
}

// made answers 201 with a result, or passes its error on.
func made[T any](result T, err error) func(*call) error {
	return func(c *call) error {
		if err != nil {
			return err
		}
		return answer(c, http.StatusCreated, result)
	}
}

func (s *server) invite(c *call) error {
	var newcomer accounts.Newcomer
	if err := decode(s, c, &newcomer); err != nil {
		return err
	}
	return made(s.Accounts.Invite(c.ctx, c.caller, newcomer))(c)
}

func (s *server) changeOperator(c *call) error {
	var patch accounts.Patch
	if err := decode(s, c, &patch); err != nil {
		return err
	}
	return ok(s.Accounts.Change(c.ctx, c.caller, c.id, patch))(c)
}

func (s *server) changePassword(c *call) error {
	var r struct {
		Current  string `json:"current"`
		Password string `json:"password"`
	}
	if err := decodeUpTo(s, c, maxCredentials, &r); err != nil {
		return err
	}
	caller, err := s.Accounts.ChangePassword(c.ctx, c.caller, r.Current, r.Password)
	if err == nil && s.credentialOf(c).pass != "" {
		s.beginSession(c, caller, byPassword)
	}
	return c.noContent(err)
}

func (s *server) makeToken(c *call) error {
	var r struct {
		Name string `json:"name"`
	}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	return made(s.Accounts.MakeToken(c.ctx, c.caller, r.Name))(c)
}

func (s *server) signInMethods(c echo.Context) error {
	passwords, err := s.Accounts.AnyStored(c.Request().Context())
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, struct {
		Password bool `json:"password"`
		SSO      bool `json:"sso"`
	}{passwords, s.Console.SSO != nil})
}

type withInvitation struct {
	Invitation string `json:"invitation"`
}

// readInvitation is a POST, so that the secret is in no address.
func (s *server) readInvitation(c echo.Context) error {
	var r withInvitation
	if err := fromSignInPage(s, c, &r); err != nil {
		return err
	}
	invited, err := s.Accounts.Invited(c.Request().Context(), accounts.InvitationOf(r.Invitation))
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, teamMember{invited.ID, invited.Name})
}

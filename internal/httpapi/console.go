package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/auth"
	"chatgateway/internal/operator/console"
	"chatgateway/internal/operator/savedreplies"
	"chatgateway/internal/operator/signin"
	"chatgateway/internal/operator/sso"
	"chatgateway/sqlstore"
)

// Console is what the console's routes call.
type Console struct {
	SignIn *signin.Issuer
	// SSO is nil unless single sign-on is set up.
	SSO       *sso.Provider
	Replies   savedreplies.Store
	PublicURL string
	// Watch hears of changes to what the operator may see.
	Watch func(*auth.Operator) *sqlstore.Watcher
}

func (s *server) routeConsole(e *echo.Echo, operator operatorRoute) {
	e.GET("/console", func(c echo.Context) error { return consoleFile(c, console.Page) })
	e.GET("/console/assets/:name", func(c echo.Context) error { return consoleFile(c, c.Param("name")) })
	e.GET("/console/assets/:folder/:name", func(c echo.Context) error {
		return consoleFile(c, c.Param("folder")+"/"+c.Param("name"))
	})
	// Relative, so that they hold behind a proxy that adds a prefix.
	e.GET("/", func(c echo.Context) error { return c.Redirect(http.StatusFound, "console") })
	e.GET("/console/", func(c echo.Context) error { return c.Redirect(http.StatusFound, "../console") })

	e.POST("/v1/session", s.signIn)
	e.DELETE("/v1/session", s.signOut)
	e.POST("/v1/sign-in-links", s.signInLink)
	operator(http.MethodGet, "/session", s.session)
	operator(http.MethodGet, "/stream", s.operatorStream)

	operator(http.MethodGet, "/saved-replies", s.savedReplies)
	operator(http.MethodPost, "/saved-replies", s.addSavedReply)
	operator(http.MethodPut, "/saved-replies/:id", s.rewordSavedReply)
	operator(http.MethodDelete, "/saved-replies/:id", s.deleteSavedReply)
}

func consoleFile(c echo.Context, name string) error {
	c.Response().Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	c.Response().Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	return sendAsset(c, console.Asset(name), "no-cache")
}

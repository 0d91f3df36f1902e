package httpapi

import (
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	sessionCookie = "gateway_session"
	// deviceCookie says that this browser has signed in by password before.
	deviceCookie = "gateway_device"
	deviceLife   = 365 * 24 * time.Hour
	// attemptCookie holds a visit to the provider of single sign-on.
	attemptCookie = "gateway_sso"
)

func (s *server) secure() bool { return strings.HasPrefix(s.Console.PublicURL, "https://") }

func (s *server) cookieName(name string) string {
	if s.secure() {
		return "__Host-" + name // no sibling host can plant one of this name
	}
	return name
}

func (s *server) cookie(c echo.Context, name string) string {
	cookie, err := c.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (s *server) setCookie(c echo.Context, name, value string, life time.Duration) {
	cookie := &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: s.secure(), SameSite: http.SameSiteStrictMode,
	}
	if name == attemptCookie {
		cookie.SameSite = http.SameSiteLaxMode // a strict one is withheld on the way back
	}
	c.SetCookie(cookie)
}

func (s *server) clearCookie(c echo.Context, name string) { s.setCookie(c, name, "", -time.Second) }

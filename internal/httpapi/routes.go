package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// Routes lists the methods and patterns of a handler that [New] returned.
func Routes(handler http.Handler) (routes []string) {
	for _, route := range handler.(*echo.Echo).Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	return routes
}

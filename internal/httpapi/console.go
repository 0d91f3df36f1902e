package httpapi

import "github.com/labstack/echo/v4"

// Console is what the console's routes call.
type Console struct{}

func (s *server) routeConsole(*echo.Echo, operatorRoute) {}

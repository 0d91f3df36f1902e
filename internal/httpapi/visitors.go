package httpapi

import "github.com/labstack/echo/v4"

// Visitors is what the widget's routes call.
type Visitors struct{}

func (s *server) routeVisitors(*echo.Echo) {}

package httpapi

import "net/http"

// Inbox is what the inbox's routes call.
type Inbox struct{}

func (s *server) routeInbox(operator operatorRoute) {
	operator(http.MethodGet, "/inbox", func(c *call) error { return ok(s.Views.Inbox(c.ctx, c.operator, c.page))(c) })
}

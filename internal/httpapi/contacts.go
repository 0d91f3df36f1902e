package httpapi

import (
	"bufio"
	"context"
	"net/http"

	"chatgateway/internal/auth"
	"chatgateway/internal/record/views"
)

func (s *server) routeContacts(operator operatorRoute) {
	const get, post = http.MethodGet, http.MethodPost
	operator(get, "/contacts", s.contacts)
	operator(get, "/contacts/:id", byID(s.Views.Contact))
	operator(http.MethodPatch, "/contacts/:id", changeContact(s, s.Desk.EditContact))
	operator(http.MethodDelete, "/contacts/:id", s.forgetContact)
	operator(post, "/contacts/:id/merge", changeContact(s, s.Desk.MergeContacts))
	operator(post, "/contacts/:id/split", changeContact(s, s.Desk.SplitContact))
	operator(get, "/contacts/:id/export", s.exportContact)
}

func (s *server) contacts(c *call) error {
	return ok(s.Views.Contacts(c.ctx, c.operator, c.filter("q"), c.filter("channel"), c.page))(c)
}

func changeContact[R any](
	s *server, change func(context.Context, *auth.Operator, string, R) (views.ContactDetails, error),
) func(*call) error {
	return func(c *call) error {
		var r R
		if err := decode(s, c, &r); err != nil {
			return err
		}
		return ok(change(c.ctx, c.operator, c.id, r))(c)
	}
}

func (s *server) forgetContact(c *call) error {
	return c.noContent(s.Desk.ForgetContact(c.ctx, c.operator, c.id))
}

// exportContact can report a failure only until its first bytes have left. After that the JSON breaks off.
func (s *server) exportContact(c *call) error {
	held, err := s.Desk.Holdings(c.ctx, c.operator, c.id)
	if err != nil {
		return err
	}
	s.Log.Info("a contact was exported", "contact", held.Contact.ID, "operator", c.operator.ID)
	response := c.Response()
	response.Header().Set("Content-Type", "application/json")
	response.Header().Set("Content-Disposition", `attachment; filename="`+held.Contact.ID+`.json"`)
	out := bufio.NewWriter(patientWriter{flushingWriter{response, http.NewResponseController(response.Writer)}})
	if err := held.Write(c.ctx, out); err != nil {
		return err
	}
	return out.Flush()
}

// patientWriter gives each write its own time.
type patientWriter struct{ to eventWriter }

func (w patientWriter) Write(p []byte) (int, error) { return len(p), writeEvents(w.to, p) }

package githubtest

import (
	"slices"
	"time"

	"chatgateway/internal/testkit/standin"
)

// Shown returns the comments that the gateway posted, oldest first. GitHub has neither files nor buttons.
func (s *Server) Shown() (shown []standin.Shown) {
	for _, c := range s.Posted() {
		shown = append(shown, standin.Shown{Text: c.Text()})
	}
	return shown
}

func changedBody(from string) object { return object{"body": object{"from": from}} }

// Edit changes the comment's body, and announces that.
func (c *Comment) Edit(by User, body string) Delivery {
	c.Thread.s.mu.Lock()
	changes := changedBody(c.Body)
	c.Body, c.editedAt = body, time.Now()
	c.Thread.s.mu.Unlock()
	return c.announce("edited", by, object{"changes": changes})
}

// Delete removes the comment, and announces that.
func (c *Comment) Delete(by User) Delivery {
	t := c.Thread
	t.s.mu.Lock()
	t.comments = slices.DeleteFunc(t.comments, func(other *Comment) bool { return other == c })
	t.s.mu.Unlock()
	return c.announce("deleted", by, object{})
}

// Edit changes the body of the thread's opening, and announces that.
func (t *Thread) Edit(by User, body string) Delivery {
	t.s.mu.Lock()
	changes := changedBody(t.body)
	t.body = body
	t.s.mu.Unlock()
	event, field := t.names()
	return t.deliver(event, "edited", by, object{field: t.payload(), "changes": changes})
}

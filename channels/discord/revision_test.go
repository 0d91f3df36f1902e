package discord

import (
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/testkit/standin/discordtest"
)

func TestADeletionThatCannotBeStoredIsOfferedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, discordtest.Options{})
	dm := r.DM()
	m := r.Say(dm, ada(), "from before")
	r.change(func() { r.values[cursorPrefix+dm] = m.ID })
	r.listen()
	r.drain()
	r.change(func() { r.failures = 2 })
	r.Delete(m)
	same(t, "action", r.event(m.ID).Action, channels.Delete)
}

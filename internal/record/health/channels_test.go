package health

import (
	"testing"

	"chatgateway/channels"
)

func TestALostConnectionIsDownUnlessItOnlyCatchesUp(t *testing.T) {
	c := Channel{Kind: "any", Connection: &Connection{}, Problems: []Problem{{Cause: "connection"}}}
	for catchesUp, want := range map[bool]string{false: Down, true: Degraded} {
		if got := c.judge(channels.Traits{CatchesUp: catchesUp}); got != want {
			t.Errorf("with CatchesUp %v it is %s, want %s", catchesUp, got, want)
		}
	}
}

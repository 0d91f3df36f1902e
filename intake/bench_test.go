package intake_test

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/coretest"
	"chatgateway/internal/dbtest"
)

// BenchmarkAdmit stores 300-byte messages in 10,000 conversations from 64
// senders, synced, with every limit on but high and turns queued for a pull agent.
func BenchmarkAdmit(b *testing.B) {
	const conversations, senders, high = 10_000, 64, 1 << 40
	c := coretest.New(b, dbtest.SQLite(b), func(c *coretest.Core) {
		c.Policy.Limits = channels.Limits{
			EventsPerMinute: high, NewConversationsPerHour: high, MessagesPerPartyPerDay: high, CharsPerMessage: high,
			WaitingPerConversation: high, WaitingPerChannel: high, AgentTurnsPerConversationPerHour: high, AgentTurnsPerDay: high,
		}
	})
	text := strings.Repeat("x", 300)
	run := func(name string, id func(conversation int) string) {
		b.Run(name, func(b *testing.B) {
			b.SetParallelism(max(1, senders/runtime.GOMAXPROCS(0)))
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					n := mathrand.N(conversations)
					if _, err := c.Admit(message(id(n), fmt.Sprint("key-", n), text)); err != nil {
						b.Error(err)
					}
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
		})
	}
	for n := range conversations {
		expect(c, message(fmt.Sprint(n), fmt.Sprint("key-", n), text), "accepted")
	}
	run("new", func(int) string { return rand.Text() })
	run("duplicate", func(n int) string { return fmt.Sprint(n) })
}

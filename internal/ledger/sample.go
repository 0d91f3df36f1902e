package ledger

import (
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// The names of the samples that the gateway takes.
const (
	SampleEvent    = "event"
	SampleBatch    = "batch"
	SampleTurn     = "turn"
	SampleDecision = "decision"
	SampleDelivery = "delivery"
	SampleHandoff  = "handoff"
	SampleRating   = "rating"
	SampleGap      = "gap"
	SampleTool     = "tool"
)

// measure notes an outcome, and how long it took if it began at a known time.
func (c *Conversation) measure(name, outcome string, began stored.Time) {
	s := sqlstore.Sample{Name: name, Channel: c.Channel, Outcome: outcome}
	if began != 0 {
		s.Value = c.tx.Now().Sub(began).Seconds()
	}
	c.tx.sql.Measure(s)
}

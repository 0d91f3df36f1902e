package intake

import (
	"chatgateway/internal/ledger"
)

// readAhead returns the tasks that read, in a statement for each kind of row, what a batch would ask event by event.
func (s *session) readAhead(batch []*ticket) []func() error {
	s.ExpectRows(len(batch))
	if !s.shared {
		return nil // SQLite answers one question as cheaply as many, and a duplicate asks fewer
	}
	var expected ledger.Expected
	var keys, refusalKeys [][]byte
	var parties []string
	for _, t := range batch {
		ev := &t.event
		if t.fault != nil || ev.Ignore != "" || ev.Report != nil {
			continue
		}
		expected.Keys, expected.Refs = append(expected.Keys, ev.Thread.Key), append(expected.Refs, ev.Refs...)
		if ev.Room != nil {
			expected.Refs = append(expected.Refs, ledger.ThreadRef(ev.Room.ID, ev.Room.Thread))
		}
		if ev.MessageID != "" {
			expected.MessageIDs = append(expected.MessageIDs, ev.MessageID)
		}
		for _, k := range s.keys(t.request) {
			keys = append(keys, k.key)
		}
		if key := s.refusalKey(t.request); key != nil {
			refusalKeys = append(refusalKeys, key)
		}
		if s.policy.Limits.MessagesPerPartyPerDay > 0 {
			parties = append(parties, ev.Party.ID)
		}
	}
	return append(s.ReadAhead(s.channel, expected),
		func() error { return s.readReceipts(keys) },
		func() error { return s.readNotQuarantined(refusalKeys) },
		func() error { return s.readParties(parties) })
}

package intake

import (
	"context"

	"chatgateway/internal/ledger"
)

// Open runs a write that may begin a conversation, in turn with the channel's events. It is for the gateway's own desk.
func (g *Gate) Open(ctx context.Context, channel string, write func(*ledger.Tx) error) error {
	return g.underLock(ctx, channel, func(s *session) error {
		s.opened = true
		return write(s.Tx)
	})
}

// ForgetParty deletes what intake keeps of a party outside conversations: refused events, and the day's count.
func (g *Gate) ForgetParty(ctx context.Context, channel, partyID string) error {
	return g.underLock(ctx, channel, func(s *session) error {
		refused, err := s.refusals(`channel = $1 AND party_id = $2`, channel, partyID)
		if err != nil {
			return err
		}
		if err := s.dropRefusals(refused); err != nil {
			return err
		}
		return s.sql.Queue(`DELETE FROM parties WHERE channel = $1 AND party_id = $2`, channel, partyID)
	})
}

package visitor

import (
	"context"
	"net/netip"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

// LeaveAddress has operators' replies mailed to a visitor who waits for a person and may go.
// It sends nothing itself, since the address may be anyone's.
func (c *Channel) LeaveAddress(ctx context.Context, v Visitor, from netip.Addr, address string) error {
	if c.mailChannel == nil {
		return channels.Refuse(channels.Malformed, "this channel mails nothing; its owner must set email_via")
	}
	address = strings.TrimSpace(address)
	route, err := c.mailChannel.Address(address)
	if err != nil {
		return channels.Refuse(channels.Malformed, "%v", err)
	}
	tooEarly := channels.Refuse(channels.Malformed, "there is no conversation yet; ask for a person first")
	return c.changeOwn(ctx, v, from, tooEarly, func(conversation *ledger.Conversation) error {
		return conversation.Mail().LeaveAddress(ledger.PartyAuthor(v.party()), address, route)
	})
}

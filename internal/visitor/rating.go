package visitor

import (
	"context"
	"net/netip"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

// Rating is what a visitor thought of the help.
type Rating struct {
	Score   int    `json:"score"`
	Comment string `json:"comment"`
}

// Rate takes a visitor's rating of their closed conversation.
func (c *Channel) Rate(ctx context.Context, v Visitor, from netip.Addr, r Rating) error {
	if utf8.RuneCountInString(r.Comment) > ledger.MaxComment {
		return channels.Refuse(channels.TooLong, "comment may have %d characters; shorten it", ledger.MaxComment)
	}
	return c.changeOwn(ctx, v, from, ledger.ErrNotAsked, func(conversation *ledger.Conversation) error {
		return conversation.Ratings().Rate(ledger.PartyAuthor(v.party()), r.Score, r.Comment)
	})
}

package desk

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
)

const (
	maxTo    = 500
	maxTitle = 500
	// initiateTimeout bounds a platform's search for the recipient.
	initiateTimeout = 15 * time.Second
)

// The refusals of [Desk.WriteFirst].
var (
	ErrCannotAddress = errors.New("this channel cannot write to someone first; answer in one of its conversations")
	ErrPlatform      = errors.New("nothing was sent, since the platform could not be asked for the recipient")
)

// FirstMessage is for someone who has not written.
type FirstMessage struct {
	Channel, To, Title, PartyID string
	ledger.Message
}

// WriteFirst sends a first message, and returns its conversation and whether it is a repeat.
func (d *Desk) WriteFirst(
	ctx context.Context, o *auth.Operator, f FirstMessage,
) (view views.Conversation, repeat bool, err error) {
	f.ID = cmp.Or(f.ID, rand.Text())
	m, unstage, err := d.stage(ctx, o, f.Message)
	if err != nil {
		return view, false, err
	}
	defer unstage()
	to, err := d.recipient(ctx, o, f)
	if err != nil {
		return view, false, err
	}
	var c *ledger.Conversation
	err = d.Gate.Open(ctx, f.Channel, func(tx *ledger.Tx) (err error) {
		c, repeat, err = tx.WriteFirst(f.Channel, to, m)
		return err
	})
	if err != nil {
		return view, false, err
	}
	view, err = d.Views.Conversation(ctx, o, c.ID.String())
	return view, repeat, err
}

func (d *Desk) recipient(ctx context.Context, o *auth.Operator, f FirstMessage) (none channels.Recipient, err error) {
	first := channels.First{
		Key: hex.EncodeToString(stored.Key(o.ID, f.ID)),
		To:  strings.TrimSpace(payload.Clean(f.To)), Title: payload.Clip(payload.OneLine(f.Title), maxTitle),
		Party: payload.Clean(f.PartyID),
	}
	adapter := d.Adapters[f.Channel]
	addressing := channels.AddressingOf(adapter)
	switch {
	case f.Channel == "":
		return none, fmt.Errorf("%w: channel is missing; /v1/channels lists them", ErrInvalid)
	case adapter == nil || !o.May(f.Channel):
		return none, channels.Refuse(channels.UnknownChannel, "you have no channel with this id; /v1/channels lists yours")
	case addressing == "", d.Ledger.Policy(f.Channel).BridgeOnly:
		return none, ErrCannotAddress
	case d.Ledger.Policy(f.Channel).Suspended:
		return none, ledger.RefuseSuspended()
	case len(first.Party) > maxTo:
		return none, fmt.Errorf("%w: party_id may have %d bytes", ErrInvalid, maxTo)
	case first.To == "" || len(first.To) > maxTo:
		return none, fmt.Errorf("%w: to must be %s", ErrInvalid, addressing)
	}
	ctx, cancel := context.WithTimeout(ctx, initiateTimeout)
	defer cancel()
	to, err := adapter.(channels.Initiator).Initiate(ctx, first)
	if failure, failed := errors.AsType[*channels.SendError](err); failed && failure.Outcome == channels.Permanent {
		return none, fmt.Errorf("%w: %w", ErrInvalid, err)
	} else if failed {
		return none, fmt.Errorf("%w: %w", ErrPlatform, err)
	}
	return to, err
}

// Package visitor is what visitors do: get a token, write, read and ask for a
// person. It also holds the pages and scripts that their browsers run.
package visitor

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"chatgateway/channels"
	kind "chatgateway/channels/widget"
	"chatgateway/intake"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/budget"
	"chatgateway/internal/lib/markup"
	"chatgateway/internal/previews"
	"chatgateway/internal/record/files"
	"chatgateway/sqlstore"
)

// Core is what widgets need of the gateway.
type Core struct {
	Ledger   *ledger.Ledger
	Gate     *intake.Gate
	Files    *files.Store
	Previews *previews.Board
	// Pages bounds the pages that are being made at once.
	Pages *budget.Budget
}

// Channel is one widget channel. It is safe for concurrent use.
type Channel struct {
	id               string
	core             Core
	settings         kind.Settings
	signer           auth.Signer
	markdown         markup.Markdown
	limits           addressLimits
	streams, uploads *openCount
	// origins are the configured ones and the gateway's own.
	origins []string
	// mailChannel is the channel that email_via names, or nil.
	mailChannel channels.Addresser
}

type widgetAdapter interface{ Widget() kind.Settings }

// HasDemo reports whether an adapter is that of a widget with a demo page.
func HasDemo(adapter channels.Adapter) bool {
	widget, ok := adapter.(widgetAdapter)
	return ok && widget.Widget().Demo
}

// Channels returns a channel for each adapter that is a widget's.
func Channels(core Core, adapters map[string]channels.Adapter) map[string]*Channel {
	found := map[string]*Channel{}
	for id, adapter := range adapters {
		widget, ok := adapter.(widgetAdapter)
		if !ok {
			continue
		}
		s := widget.Widget()
		maxStreams := openLimit{"max_streams", *s.MaxStreams}
		found[id] = &Channel{
			id: id, core: core, settings: s, signer: auth.NewSigner(core.Ledger.DB.Secret()), markdown: markup.New(),
			limits:  newAddressLimits(s.PerAddress),
			streams: newOpenCount(maxStreams, openLimit{"per_address.streams", *s.PerAddress.Streams}),
			uploads: newOpenCount(openLimit{}, openLimit{"per_address.uploads_at_once", *s.PerAddress.UploadsAtOnce}),
			origins: append(slices.Clone(s.Origins), originOf(core.Files.PublicURL)),
		}
		found[id].mailChannel, _ = adapters[core.Ledger.Policy(id).EmailVia].(channels.Addresser)
	}
	return found
}

// Allows reports whether pages of an origin may use the channel.
func (c *Channel) Allows(origin string) bool {
	return slices.ContainsFunc(c.origins, func(allowed string) bool {
		scheme, domain, wild := strings.Cut(allowed, "*")
		if !wild {
			return origin == allowed
		}
		return strings.HasPrefix(origin, scheme) && strings.HasSuffix(origin, domain)
	})
}

// originOf returns the origin of a web address, and nothing for any other text.
func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.User != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

func (c *Channel) policy() *channels.Policy { return c.core.Ledger.Policy(c.id) }

// readConversation reads the visitor's conversation, if there is one, without taking the writer.
func (c *Channel) readConversation(ctx context.Context, v Visitor) (found *ledger.Conversation, err error) {
	err = c.core.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		found, err = c.conversation(tx, v)
		return err
	})
	return found, err
}

func (c *Channel) change(
	ctx context.Context, id stored.ConversationID, fn func(*ledger.Tx, *ledger.Conversation) error,
) error {
	return c.core.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		conversation, err := tx.Lock(id)
		if err != nil {
			return err
		}
		return fn(tx, conversation)
	})
}

// changeOwn puts something other than a message on a visitor's record, under the
// same refusals as a message. For a visitor without a conversation it returns absent.
func (c *Channel) changeOwn(
	ctx context.Context, v Visitor, from netip.Addr, absent error, fn func(*ledger.Conversation) error,
) error {
	if c.policy().Suspended {
		return ledger.RefuseSuspended()
	}
	if err := spendAll(from, c.limits.minute, c.limits.day); err != nil {
		return err
	}
	known, err := c.readConversation(ctx, v)
	if err != nil || known == nil {
		return cmp.Or(err, absent)
	}
	return c.change(ctx, known.ID, func(tx *ledger.Tx, conversation *ledger.Conversation) error {
		banned, err := ledger.Banned(tx.SQL(), c.id, conversation.Key, v.ID)
		if err != nil {
			return err
		}
		if banned {
			return ledger.RefuseBanned()
		}
		return fn(conversation)
	})
}

// conversation returns nil for a visitor who has not written yet.
func (c *Channel) conversation(tx *sqlstore.Tx, v Visitor) (*ledger.Conversation, error) {
	found, err := ledger.ScanConversation(tx.QueryRow(
		`SELECT `+ledger.ConversationColumns+` FROM conversations c WHERE c.channel = $1 AND c.key = $2`, c.id, v.ID))
	if errors.Is(err, stored.ErrNotFound) {
		return nil, nil
	}
	return found, err
}

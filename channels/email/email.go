// Package email is the channel for a mailbox: mail comes in over IMAP or from a
// relay's webhook, and replies go out over SMTP.
package email

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/sync/semaphore"

	"chatgateway/channels"
	"chatgateway/webhooks"
)

const (
	maxMessage = 25 << 20
	// messagesPerSender is low, because it is what ends a loop with a responder
	// that does not mark its mail and opens a new thread each time.
	messagesPerSender = 30
	// parsedAtOnce bounds what a relay's mails take while they are parsed, which even for a small one can be megabytes.
	parsedAtOnce = 2
)

type adapter struct {
	self   identity
	reader reader
	// These four are nil unless configured.
	relay  *webhooks.Scheme
	smtp   *endpoint
	imap   *mailbox
	tokens *tokenSource

	sentCheck sentCheck
	store     grantStore
	parsing   *semaphore.Weighted
}

// New returns the adapter of an email channel.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	var f faults
	a := &adapter{self: s.identity(&f), parsing: semaphore.NewWeighted(parsedAtOnce)}
	a.reader = reader{self: a.self, operators: env.Staff(), admitted: s.admitted(&f)}
	if len(s.Secrets) > 0 {
		var err error
		if a.relay, err = webhooks.SecretURL(channels.Reveal(s.Secrets)...); err != nil {
			f.add("secrets", err.Error())
		}
	} else if s.IMAP == nil {
		f.add("imap", "is missing, so no mail could arrive; set it, or set secrets for a relay to post with")
	}
	a.tokens = s.OAuth2.source(env.HTTP, &a.store, &f)
	if s.SMTP != nil {
		a.smtp = s.SMTP.endpoint(smtpProtocol(), a.self, a.tokens, &f)
	}
	if s.IMAP != nil {
		a.imap = s.IMAP.mailbox(a.self, a.tokens, &f)
	}
	if len(f) > 0 {
		return nil, errors.Join(f...)
	}
	return a, nil
}

func (a *adapter) Traits() channels.Traits {
	traits := channels.Traits{
		MaxBody:  maxMessage,
		MaxSends: sendsAtOnce,
		NoHook:   a.relay == nil,
		Forms:    channels.Forms{MaxFile: maxSentFile, FilesWithText: true},
		Defaults: func(p *channels.Policy) { p.Limits.MessagesPerPartyPerDay = messagesPerSender },
	}
	if a.smtp != nil {
		traits.Outlet = channels.Pushed
	}
	return traits
}

// Receive takes a raw message from a relay. The secret vouches for the relay, not for the sender.
func (a *adapter) Receive(ctx context.Context, r channels.Request) (channels.Inbound, error) {
	if a.relay == nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature,
			"the channel takes no mail from a relay; give it secrets")
	}
	if _, err := a.relay.Verify(webhooks.Request{PathSecret: r.PathSecret}, r.At); err != nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature, "%v", err)
	}
	if err := a.parsing.Acquire(ctx, 1); err != nil {
		return channels.Inbound{}, err
	}
	defer a.parsing.Release(1)
	l, err := parse(r.Body)
	var ev channels.Event
	if err == nil {
		ev, err = a.reader.received(l)
	}
	if err != nil {
		return channels.Inbound{}, channels.Refuse(channels.Malformed, "%v; post the raw message as message/rfc822", err)
	}
	return channels.Inbound{Event: ev}, nil
}

// Simulate posts a saved message, or writes one in the thread that the sample names.
func (a *adapter) Simulate(s channels.Sample) (channels.Request, error) {
	if a.relay == nil {
		return channels.Request{}, errors.New("the channel has no secrets, so it takes mail over IMAP only; " +
			"write to its address instead")
	}
	body := s.Body
	if body == nil {
		// The domain cannot exist, so the answer reaches nobody.
		body = fmt.Appendf(nil, "From: Test <test@example.invalid>\r\nTo: %s\r\nSubject: Test\r\n"+
			"Message-ID: <%s@example.invalid>\r\nReferences: <%s@example.invalid>\r\n"+
			"Content-Type: text/plain; charset=utf-8\r\n\r\n%s\r\n",
			a.self.address, digest("message", s.ID), digest("thread", s.Conversation),
			strings.ReplaceAll(s.Text, "\n", "\r\n"))
	}
	secret := a.relay.Sign(s.ID, body, s.At).PathSecret
	header := http.Header{"Content-Type": {"message/rfc822"}}
	return channels.Request{Header: header, Body: body, PathSecret: secret, At: s.At}, nil
}

package visitor

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

const (
	maxMessageID = 200
	// retryLookBack is how many entries back a repeated id is spared the address's limits.
	retryLookBack = 200
)

// Message is what a visitor sends.
type Message struct {
	// ID makes a repeat harmless. It is the visitor's own, and may be empty.
	ID   string `json:"id"`
	Text string `json:"text"`
	// Choice stands for the text, if the visitor pressed one.
	Choice *channels.Press `json:"choice"`
	// Page is the address that the visitor writes from. One outside the channel's origins is dropped.
	Page string `json:"page"`
	// Missing names the files that the visitor attached and their browser could not send.
	Missing []string              `json:"missing"`
	Files   []channels.Attachment `json:"-"`
}

// attachments returns the files, and a trace of each that is missing.
func (m Message) attachments() []channels.Attachment {
	all := slices.Clone(m.Files)
	for _, name := range m.Missing {
		all = append(all, channels.Attachment{Name: content.FileName(name), Error: "the visitor's browser could not send it"})
	}
	return all
}

// Say stores a visitor's message.
func (c *Channel) Say(ctx context.Context, v Visitor, from netip.Addr, m Message) (channels.Receipt, error) {
	switch {
	case len(m.Files) > 0 && !*c.settings.Uploads:
		return channels.Receipt{}, channels.Refuse(channels.Malformed, "this channel takes no files; send text only")
	case len(m.Files)+len(m.Missing) == 0 && strings.TrimSpace(m.Text) == "" && m.Choice == nil:
		return channels.Receipt{}, channels.Refuse(channels.Malformed, "the message is empty; give it a text or a file")
	}
	return c.admit(ctx, v, from, channels.Say, m)
}

// AskForPerson requests a person. The message's text, if any, is the reason.
func (c *Channel) AskForPerson(ctx context.Context, v Visitor, from netip.Addr, m Message) (channels.Receipt, error) {
	m.Choice = nil
	return c.admit(ctx, v, from, channels.Ask, m)
}

func (c *Channel) admit(
	ctx context.Context, v Visitor, from netip.Addr, action channels.Action, m Message,
) (channels.Receipt, error) {
	if len(m.ID) > maxMessageID {
		return channels.Receipt{}, channels.Refuse(channels.Malformed, "the id may have %d bytes; shorten it", maxMessageID)
	}
	if len(m.Missing) > maxFiles {
		return channels.Receipt{}, channels.Refuse(channels.Malformed, "missing may name %d files; name fewer", maxFiles)
	}
	profile, err := v.profile()
	if err != nil {
		return channels.Receipt{}, err
	}
	if err := c.spendLimits(ctx, v, from, m); err != nil {
		return channels.Receipt{}, err
	}
	thread := channels.Thread{Key: v.ID, Metadata: profile}
	if origin := originOf(m.Page); origin != "" && c.Allows(origin) {
		thread.URL = m.Page
	}
	receipt, err := c.core.Gate.Admit(ctx, c.id, channels.Event{
		Action: action, ID: m.ID, Scope: v.ID, Attended: true,
		Thread: thread, Party: v.party(), Text: m.Text, Attachments: m.attachments(), Choice: m.Choice,
	})
	if err == nil && receipt.Seq == 1 {
		// If this fails the visitor sends again, and the repeat wakes them.
		err = c.core.Ledger.Write(ctx, func(tx *ledger.Tx) error {
			tx.SQL().Wake(ledger.TopicOpened(c.id, v.ID))
			return nil
		})
	}
	receipt.Reason = "" // it is for operators
	return receipt, err
}

// spendLimits counts a message against its address, unless it is a retry.
func (c *Channel) spendLimits(ctx context.Context, v Visitor, from netip.Addr, m Message) error {
	var opened, repeat bool
	err := c.core.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		conversation, err := c.conversation(tx, v)
		opened = conversation != nil
		if !opened || m.ID == "" {
			return err
		}
		ids, err := c.messageIDs(tx, conversation.ID, conversation.HeadSeq-retryLookBack, conversation.HeadSeq)
		for _, id := range ids {
			repeat = repeat || id == m.ID
		}
		return err
	})
	if err != nil || repeat {
		return err
	}
	due := []allowance{c.limits.minute, c.limits.day}
	if !opened {
		due = append(due, c.limits.conversations)
	}
	if len(m.Files) > 0 {
		due = append(due, c.limits.uploads)
	}
	return spendAll(from, due...)
}

package ledger

import (
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/work"
)

// ActionEmail is the action of the record of an address that a party left.
const ActionEmail = "email"

// maxAddresses lets a party mend a typing mistake, but not try a list.
const maxAddresses = 3

// MailCopies are the replies that follow a party by mail.
type MailCopies struct{ *Conversation }

// Mail returns the conversation's [MailCopies].
func (c *Conversation) Mail() MailCopies { return MailCopies{c} }

// Address returns the address that the party has left, if any.
func (c MailCopies) Address() string {
	if c.work.Mailbox == nil {
		return ""
	}
	return c.work.Mailbox.Address
}

// LeaveAddress notes where the party wants operators' replies, on a record
// that operators see. It fails with a [*channels.Refusal] unless they wait for a person.
func (c MailCopies) LeaveAddress(by channels.Author, address string, route []byte) error {
	var before work.Mailbox
	if c.work.Mailbox != nil {
		before = *c.work.Mailbox
	}
	switch {
	case before.Address == address:
		return nil
	case c.Handoff.State == handoff.Agent:
		return channels.Refuse(channels.Malformed,
			"an address is taken only from someone who waits for a person; ask for one first")
	case before.Given >= maxAddresses:
		return channels.Refuse(channels.Malformed,
			"a conversation takes %d addresses; write yours in a message instead", maxAddresses)
	}
	c.work.Mailbox = &work.Mailbox{Address: address, Route: route, Given: before.Given + 1}
	waiting, err := c.unseenCopies(c.HeadSeq)
	for _, d := range waiting {
		d.Route = route
		err = firstError(err, d.save)
	}
	if err != nil {
		return err
	}
	text := "Replies that they have not seen are mailed to " + address + ". The address is not verified."
	return c.Record(by, text, Facts{Action: ActionEmail})
}

// CameByMail notes that the party's next message answers a copy, along route.
// An address that has been replaced cannot win the copies back this way.
func (c MailCopies) CameByMail(from string, route []byte) {
	if box := c.work.Mailbox; box != nil && strings.EqualFold(from, box.Address) && len(route) > 0 {
		box.Route, box.Wrote = route, c.HeadSeq+1
	}
}

// mailLink is the [follower] that mails a party's replies.
type mailLink struct {
	*Conversation
	target string
}

func (mailLink) afterEntry(*Entry) error { return nil }

// afterDelivery queues a copy of a reply that has just become readable.
// It waits, so that [MailCopies.Seen] can spare it.
func (c mailLink) afterDelivery(d *Delivery) error {
	box := c.work.Mailbox
	if box == nil || d.Kind != KindReply || d.State != Sent {
		return nil
	}
	answersMail := box.AnswersMail(d.Role, d.Answers, c.work.LastAsk)
	if d.Role != channels.RoleOperator && !answersMail {
		return nil
	}
	mail := &Delivery{Seq: d.Seq, Target: c.target, Kind: KindCopy, Role: d.Role, State: Pending}
	mail.Route = box.Route
	if !answersMail {
		mail.NotBefore = c.tx.Now().Add(c.Policy.EmailAfter)
	}
	return c.enqueue(mail)
}

// SeenSeq returns the last entry that the party has had on their screen.
func (c MailCopies) SeenSeq() int64 { return c.work.Seen }

// Seen notes how far the party has read, and withdraws the waiting copies of those replies.
func (c MailCopies) Seen(seq int64) error {
	seq = min(seq, c.HeadSeq)
	if seq > c.work.Seen {
		c.work.Seen = seq
		c.tx.sql.Wake(TopicConversation(c.ID)) // for the party's other screens; no list changes
	}
	waiting, err := c.unseenCopies(seq)
	for _, d := range waiting {
		if err == nil && d.State == Pending && !d.InDoubt {
			err = d.end(Withdrawn, "the party has seen it")
		}
	}
	return err
}

// unseenCopies returns the open copies up to seq that go only because the party has not seen them.
// The newest is first, so that a head which ends promotes none of the others.
func (c MailCopies) unseenCopies(seq int64) ([]*Delivery, error) {
	waiting, err := c.deliveries(isOpen+` AND d.kind = 'copy' AND d.seq <= $2 ORDER BY d.id DESC`, seq)
	return slices.DeleteFunc(waiting, func(d *Delivery) bool { return d.NotBefore == 0 }), err
}

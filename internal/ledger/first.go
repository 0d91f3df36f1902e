package ledger

import (
	"chatgateway/channels"
)

// WriteFirst sends an operator's message to someone who has not written, or into the conversation
// that they already have there. The writer holds it. The caller holds the channel's intake lock.
func (tx *Tx) WriteFirst(channel string, to channels.Recipient, m Message) (c *Conversation, repeat bool, err error) {
	sentAs := "first/" + m.By.ID + "/" + m.ID
	earlier, err := tx.Find(channel, "", []string{sentAs})
	if err != nil {
		return nil, false, err
	}
	c, err = tx.conversationWith(channel, to)
	if err != nil {
		return nil, false, err
	}
	if earlier != nil && earlier.ID != c.ID {
		return nil, false, ErrIDReused
	}
	// Its writer has not looked at the conversation, so it answers nothing that waits there.
	m.opens, m.SeenSeq = &to, new(int64(0))
	_, repeat, err = c.Operator().Writes(m)
	tx.sql.Wake(TopicOpened(channel, c.Key))
	return c, repeat, firstError(err, func() error { return c.Name(channel, append([]string{sentAs}, to.Refs...)) })
}

func (tx *Tx) conversationWith(channel string, to channels.Recipient) (*Conversation, error) {
	c, err := tx.Find(channel, to.Thread.Key, to.Refs)
	switch {
	case err != nil:
		return nil, err
	case c == nil:
		return tx.Create(channel, to.Thread, to.Party)
	}
	return tx.Lock(c.ID)
}

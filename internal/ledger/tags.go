package ledger

import (
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/lib/label"
	"chatgateway/sqlstore"
)

// maxTags is how many one conversation may have.
const maxTags = 20

// Tags sort conversations by what they are about.
type Tags struct{ *Conversation }

// Tags returns the conversation's [Tags].
func (c *Conversation) Tags() Tags { return Tags{c} }

// List returns them in order.
func (c Tags) List() []string { return append([]string{}, c.work.Tags...) }

// Add tags the conversation, on record. A repeat changes nothing.
func (c Tags) Add(by channels.Author, written string) error {
	tag, err := label.Parse(written)
	at, has := slices.BinarySearch(c.work.Tags, tag)
	switch {
	case err != nil:
		return channels.Refuse(channels.Malformed, "a tag %v", err)
	case has:
		return nil
	case len(c.work.Tags) >= maxTags:
		return channels.Refuse(channels.Malformed, "a conversation may have %d tags; remove one first", maxTags)
	}
	c.work.Tags = slices.Insert(c.work.Tags, at, tag)
	err = c.tx.sql.Queue(`INSERT INTO tags (conversation_id, tag, channel, queue, activity_at) VALUES ($1, $2, $3, '', 0)`,
		c.ID, tag, c.Channel)
	if err != nil {
		return err
	}
	return c.Record(by, "", Facts{Action: "tag", Tag: tag})
}

// Remove takes a tag off, on record. A repeat changes nothing.
func (c Tags) Remove(by channels.Author, written string) error {
	tag, _ := label.Parse(written) // what is no tag is not there
	at, has := slices.BinarySearch(c.work.Tags, tag)
	if !has {
		return nil
	}
	c.work.Tags = slices.Delete(c.work.Tags, at, at+1)
	if err := c.tx.sql.Queue(`DELETE FROM tags WHERE conversation_id = $1 AND tag = $2`, c.ID, tag); err != nil {
		return err
	}
	return c.Record(by, "", Facts{Action: "untag", Tag: tag})
}

// follow keeps the rows at the conversation's place in the queues.
func (c Tags) follow() error {
	if len(c.work.Tags) == 0 {
		return nil
	}
	return c.tx.sql.Queue(`UPDATE tags SET queue = $2, activity_at = $3 WHERE conversation_id = $1`,
		int64(c.ID), c.queue(), int64(c.ActivityAt))
}

func (c Tags) reread() (err error) {
	c.work.Tags, err = sqlstore.Query(c.tx.sql, sqlstore.Column[string],
		`SELECT tag FROM tags WHERE conversation_id = $1`, c.ID)
	slices.Sort(c.work.Tags)
	return err
}

// Tag adds an agent's tags. Those that the conversation has no room for are left out, so that the reply still counts.
func (t *Turn) Tag(tags []string) error {
	c := t.Conversation
	for _, tag := range tags {
		if len(c.work.Tags) == maxTags {
			break
		}
		if err := c.Tags().Add(t.author(), tag); err != nil {
			return err
		}
	}
	return nil
}

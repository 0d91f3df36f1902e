package ledger

import (
	"cmp"
	"encoding/json"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

// QueueClosed stands in the queue column of a closed conversation.
const QueueClosed = "closed"

// Conversation is a conversation's row. One from [Tx.Lock] may be changed
// through its methods until the transaction ends.
type Conversation struct {
	ID         stored.ConversationID
	Channel    string
	Key        string
	PartyID    string
	CreatedAt  stored.Time
	ActivityAt stored.Time
	Handoff    handoff.Handoff
	// Assignee is the id of the operator who should come, if any.
	Assignee     string
	SnoozedUntil stored.Time
	HeadSeq      int64
	HeadHash     []byte
	Policy       *channels.Policy

	work    work.State
	timerAt stored.Time
	// damaged says that work could not be decoded.
	damaged bool

	tx        *Tx
	saved     storedForm
	line      line
	forgotten bool
	// changed says that those who watch the conversation have something new to see.
	changed bool
}

// storedForm is enough of the row as it was read to tell whether it changed.
type storedForm struct {
	headSeq      int64
	handoff      handoff.Handoff
	work         string
	assignee     string
	snoozedUntil stored.Time
}

func (c *Conversation) form(work string) storedForm {
	return storedForm{c.HeadSeq, c.Handoff, work, c.Assignee, c.SnoozedUntil}
}

// ConversationColumns are what [ScanConversation] reads, from a table named c.
const ConversationColumns = `c.id, c.channel, c.key, c.party_id, c.created_at, c.activity_at, c.queue, c.version,
	c.operator, c.reason, c.handoff_at, c.head_seq, c.head_hash, c.work, c.timer_at,
	c.assignee, c.snoozed_until`

// ScanConversation reads [ConversationColumns], then any further columns into more.
func ScanConversation(row sqlstore.Row, more ...any) (*Conversation, error) {
	var c Conversation
	var queue string
	var since stored.Time
	h := &c.Handoff
	err := row.Scan(append([]any{
		(*int64)(&c.ID), &c.Channel, &c.Key, &c.PartyID, (*int64)(&c.CreatedAt), (*int64)(&c.ActivityAt), &queue, &h.Version,
		&h.Operator, &h.Reason, (*int64)(&since), &c.HeadSeq, &c.HeadHash, &c.saved.work, (*int64)(&c.timerAt),
		&c.Assignee, (*int64)(&c.SnoozedUntil),
	}, more...)...)
	if err != nil {
		return nil, stored.Found(err)
	}
	h.State, h.Since = handoff.State(queue), since.Std()
	if queue == QueueClosed {
		h.State, h.Closed = handoff.Agent, true
	}
	c.saved = c.form(c.saved.work)
	if json.Unmarshal([]byte(c.saved.work), &c.work) != nil {
		c.work, c.damaged = work.State{}, true
	}
	return &c, nil
}

// LiveTurn returns the queued or running turn, if there is one.
func (c *Conversation) LiveTurn() stored.TurnID { return c.work.Turn }

// SummarySeq returns the entry that whoever takes over reads first, or 0.
func (c *Conversation) SummarySeq() int64 { return c.work.Summary }

// HolderName names whoever holds the conversation.
func (c *Conversation) HolderName() string { return cmp.Or(c.work.HolderName, c.Handoff.Operator) }

func (c *Conversation) queue() string {
	if c.Handoff.Closed {
		return QueueClosed
	}
	return string(c.Handoff.State)
}

// save writes the row if it changed, after deriving what follows from its state.
func (c *Conversation) save() error {
	defer func() {
		if c.changed {
			c.tx.sql.Wake(TopicConversation(c.ID))
			c.tx.sql.Wake(TopicChannel(c.Channel))
		}
	}()
	if c.forgotten {
		return nil
	}
	if err := firstError(settlePlaceholders(c), c.Assignment().afterReopening, c.Held().unlist); err != nil {
		return err
	}
	c.work.TrackWaiting(c.Waiting() && c.SnoozedUntil == 0, c.tx.Now())
	timerAt := c.timers().next()
	encoded, err := json.Marshal(&c.work)
	if err != nil || (c.saved == c.form(string(encoded)) && timerAt == c.timerAt) {
		return err
	}
	if timerAt != 0 && timerAt != c.timerAt {
		c.tx.sql.Wake(TopicTimers)
	}
	return firstError(c.update(string(encoded), timerAt), c.updateTriage)
}

func (c *Conversation) updateTriage() error {
	if c.HeadSeq != c.saved.headSeq || c.Handoff != c.saved.handoff {
		if err := c.Tags().follow(); err != nil {
			return err
		}
	}
	if c.Assignee == c.saved.assignee && c.SnoozedUntil == c.saved.snoozedUntil {
		return nil
	}
	return c.tx.sql.Queue(`UPDATE conversations SET assignee = $2, snoozed_until = $3 WHERE id = $1`,
		c.ID, c.Assignee, c.SnoozedUntil)
}

// A conversation that is saved is locked, so its row exists. It is updated by an INSERT because those of a batch
// can go as one statement, and an UPDATE from arrays would leave PostgreSQL's planner free to scan the table.
// Each form sets only the columns that changed, since each costs time and may touch an index.
const (
	saveWork = `INSERT INTO conversations (id, channel, key, party_id, created_at, activity_at,
		queue, version, operator, reason, handoff_at, head_seq, head_hash, work, timer_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
		ON CONFLICT (id) DO UPDATE SET work = excluded.work`
	andHead    = `, activity_at = excluded.activity_at, head_seq = excluded.head_seq, head_hash = excluded.head_hash`
	andTimer   = `, timer_at = excluded.timer_at`
	andHandoff = `, queue = excluded.queue, version = excluded.version,
		operator = excluded.operator, reason = excluded.reason, handoff_at = excluded.handoff_at`
)

func (c *Conversation) update(encoded string, timerAt stored.Time) error {
	h, appended := c.Handoff, c.HeadSeq != c.saved.headSeq
	query := saveWork + andTimer
	switch {
	case h != c.saved.handoff || (appended && timerAt != c.timerAt):
		query = saveWork + andHead + andTimer + andHandoff
	case appended:
		query = saveWork + andHead
	}
	return c.tx.sql.QueueRow(query, int64(c.ID), c.Channel, c.Key, c.PartyID, int64(c.CreatedAt), int64(c.ActivityAt),
		c.queue(), h.Version, h.Operator, h.Reason, h.Since.UnixMicro(), c.HeadSeq, c.HeadHash, encoded, int64(timerAt))
}

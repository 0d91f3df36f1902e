package ledger

import "chatgateway/internal/ledger/stored"

// Passage is a piece of the owner's documents that a turn's agent was given.
type Passage struct {
	Path    string `json:"path"`
	Title   string `json:"title"`
	Heading string `json:"heading"`
	URL     string `json:"url"`
	// Text is its start.
	Text string `json:"text"`
	// Used says that the reply named it.
	Used bool `json:"used"`
}

// KeepPassages notes what the running attempt was given.
func (t *Turn) KeepPassages(passages []Passage) error {
	t.Passages = passages
	return t.save()
}

// UsePassages marks those at the given places.
func (t *Turn) UsePassages(places []int) error {
	if len(places) == 0 {
		return nil
	}
	for _, place := range places {
		if place < len(t.Passages) {
			t.Passages[place].Used = true
		}
	}
	return t.save()
}

// NoteGap records that the agent's knowledge had no answer to the turn's messages. A repeat changes nothing.
func (t *Turn) NoteGap() error {
	c := t.Conversation
	added, err := c.tx.sql.Exec(`INSERT INTO gaps (conversation_id, channel, after_seq, last_seq, at)
		VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, c.ID, c.Channel, t.Messages.After, t.Messages.Last, c.tx.Now())
	if added > 0 {
		c.measure(SampleGap, "", 0)
	}
	return err
}

// DropGap takes one turn off the list of gaps.
func (tx *Tx) DropGap(id int64) error {
	return tx.sql.Queue(`DELETE FROM gaps WHERE id = $1`, id)
}

// SumUpGaps counts a channel's gaps from before a time that no summary has counted yet.
func (tx *Tx) SumUpGaps(channel string, before stored.Time) (int64, error) {
	return tx.sql.Exec(`UPDATE gaps SET summed_up = TRUE WHERE channel = $1 AND at < $2 AND NOT summed_up`,
		channel, before)
}

package ledger

// PassageBits is how many of a [Passage]'s low bits hold the seq.
const PassageBits = 32

// Passage returns the row of the text index for an entry, or with seq 0 for the
// conversation's key, title and party. A conversation's rows thus form one run.
func Passage(id ConversationID, seq int64) int64 { return int64(id)<<PassageBits | seq }

// forgetWords takes the conversation out of the text index.
func (c *Conversation) forgetWords() error {
	indexed, err := c.tx.Exec(`DELETE FROM summaries WHERE conversation_id = $1`, c.ID)
	if err == nil && indexed > 0 {
		_, err = c.tx.Exec(`DELETE FROM search_words WHERE rowid >= $1 AND rowid < $2`, Passage(c.ID, 0), Passage(c.ID+1, 0))
	}
	return err
}

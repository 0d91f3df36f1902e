package ledger

// SaveValue sets one of a channel's durable values. An empty one is removed.
func (tx *Tx) SaveValue(channel, name, value string) (err error) {
	if value == "" {
		err = tx.sql.Queue(`DELETE FROM channel_values WHERE channel = $1 AND name = $2`, channel, name)
		return err
	}
	return tx.sql.Queue(`INSERT INTO channel_values (channel, name, value) VALUES ($1, $2, $3)
		ON CONFLICT (channel, name) DO UPDATE SET value = excluded.value WHERE channel_values.value <> excluded.value`,
		channel, name, value)
}

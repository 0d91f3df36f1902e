package views

import (
	"context"
	"fmt"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// Queues counts the conversations that wait for the operator.
type Queues struct {
	Requested int64 `json:"requested"`
	Mine      int64 `json:"mine"`
	Drafts    int64 `json:"drafts"`
	// Assigned counts the open ones that are assigned to the operator. Snoozed ones count only as that.
	Assigned int64 `json:"assigned"`
	Snoozed  int64 `json:"snoozed"`
	// YourTurn counts those of Mine whose party waits for the operator.
	YourTurn int64 `json:"your_turn"`
	// DeadTurns counts the conversations with a stranded turn, up to maxDeadTurns.
	DeadTurns int `json:"dead_turns"`
}

const maxDeadTurns = 1000

// Queues counts within the operator's channels, or within the one asked for.
func (r *Reader) Queues(ctx context.Context, o *auth.Operator, channel string) (Queues, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) (all Queues, err error) {
		names, err := r.chosenChannels(tx, o, channel)
		if err != nil {
			return all, err
		}
		for _, name := range names {
			if err := all.add(tx, o, name); err != nil {
				return all, fmt.Errorf("count the queues of %s: %w", name, err)
			}
		}
		dead, err := newestStranded(tx, turnsOf(o, channel).where(`t.id > 0`), maxDeadTurns)
		if err != nil {
			return all, fmt.Errorf("count dead turns: %w", err)
		}
		all.DeadTurns = len(dead)
		q := &query{text: `SELECT COUNT(DISTINCT d.conversation_id) FROM deliveries d WHERE`}
		q.where(ledger.IsDraft).within(o, "d.channel", channel)
		q.where(`EXISTS (SELECT 1 FROM conversations c WHERE c.id = d.conversation_id AND c.snoozed_until = 0)`)
		err = tx.QueryRow(q.text, q.args...).Scan(&all.Drafts)
		return all, err
	})
}

func (all *Queues) add(tx *sqlstore.Tx, o *auth.Operator, channel string) error {
	var requested, assigned, snoozed int64
	err := tx.QueryRow(`SELECT
		(SELECT COUNT(*) FROM conversations WHERE channel = $1 AND queue = 'requested' AND snoozed_until = 0),
		(SELECT COUNT(*) FROM conversations WHERE channel = $1 AND queue IN ('agent', 'requested', 'person')
			AND assignee = $2 AND assignee <> '' AND snoozed_until = 0),
		(SELECT COUNT(*) FROM conversations WHERE channel = $1 AND snoozed_until > 0)`, channel, o.ID).
		Scan(&requested, &assigned, &snoozed)
	if err != nil {
		return err
	}
	all.Requested, all.Assigned, all.Snoozed = all.Requested+requested, all.Assigned+assigned, all.Snoozed+snoozed
	return tx.Each(func(row sqlstore.Row) error {
		c, err := ledger.ScanConversation(row)
		all.Mine++
		if err == nil && c.Waiting() {
			all.YourTurn++
		}
		return err
	}, `SELECT `+ledger.ConversationColumns+` FROM conversations c
		WHERE c.channel = $1 AND c.queue = 'person' AND c.operator = $2 AND c.snoozed_until = 0`, channel, o.ID)
}

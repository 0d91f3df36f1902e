package ledger

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chatgateway/sqlstore"
)

// Tables are those that only the ledger and its alerts may change.
func Tables() []string {
	return []string{
		"alerts", "away", "bans", "blobs", "channel_values", "chunks", "conversation_details", "conversations",
		"deliveries", "entries", "files", "forgotten", "gaps", "held_messages", "inbox", "message_ids",
		"outages", "ratings", "refs", "stalled_turns", "tags", "tallies", "turns", "waiting_counts",
	}
}

var changedTable = regexp.MustCompile(`(?i)\b(?:INTO|UPDATE(?:\s+OR\s+\w+)?|DELETE\s+FROM|TRUNCATE)\s+"?(\w+)`)

// SQL returns the transaction for other packages, which may read any table and change only their own.
func (tx *Tx) SQL() *sqlstore.Tx { return tx.sql.Guarded(tx.ledger.guard.check) }

// tableGuard remembers what it said of each statement.
type tableGuard struct{ verdicts sync.Map }

func (g *tableGuard) check(statement string) error {
	verdict, known := g.verdicts.Load(statement)
	if !known {
		verdict = refuseChange(statement)
		g.verdicts.Store(statement, verdict)
	}
	refusal, _ := verdict.(error)
	return refusal
}

func refuseChange(statement string) error {
	for _, match := range changedTable.FindAllStringSubmatch(statement, -1) {
		if slices.Contains(Tables(), strings.ToLower(match[1])) {
			return fmt.Errorf("only the ledger may change the table %s", match[1])
		}
	}
	return nil
}

package archive

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Selection narrows an export. Its zero value takes everything.
type Selection struct {
	Channels      []string
	Conversations []stored.ConversationID
	Since         time.Time
	// Exported, if set, hears of each conversation that had an entry to write.
	Exported func(id stored.ConversationID, channel string)
}

func (s Selection) takes(c *ledger.Conversation) bool {
	onChannel := len(s.Channels) == 0 || slices.Contains(s.Channels, c.Channel)
	return onChannel && !c.ActivityAt.Std().Before(s.Since)
}

// walk visits the conversations that are named, or else all, in order of id.
func (s Selection) walk(ctx context.Context, db *sqlstore.DB, visit visitor) error {
	if len(s.Conversations) == 0 {
		return walk(ctx, db, 0, visit)
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(s.Conversations))) {
		err := walk(ctx, db, id-1, func(tx *sqlstore.Tx, c *ledger.Conversation) error {
			if c.ID != id {
				return errStopWalk
			}
			return cmp.Or(visit(tx, c), errStopWalk)
		})
		if err != nil && !errors.Is(err, errStopWalk) {
			return err
		}
	}
	return nil
}

// line is an exported entry. It holds all that its hash covers.
type line struct {
	ConversationID string          `json:"conversation_id"`
	Channel        string          `json:"channel"`
	Conversation   string          `json:"conversation"`
	Seq            int64           `json:"seq"`
	At             time.Time       `json:"at"`
	Kind           string          `json:"kind"`
	Author         channels.Author `json:"author"`
	Text           string          `json:"text"`
	Facts          json.RawMessage `json:"facts"`
	Delivery       string          `json:"delivery,omitempty"`
	Hash           string          `json:"hash"`
	Salt           string          `json:"salt,omitempty"`

	decoded *ledger.Facts
}

var errStopWalk = errors.New("the selected conversation is done")

// Export streams entries as "jsonl" or "csv", a conversation at a time, and returns how many.
func Export(
	ctx context.Context, db *sqlstore.DB, to io.Writer, format string, only Selection, progress Progress,
) (entries int64, err error) {
	out := bufio.NewWriterSize(to, 64<<10)
	write, flush, err := encoder(out, format)
	if err != nil {
		return 0, err
	}
	total, err := countConversations(ctx, db)
	if err != nil {
		return 0, err
	}
	advance := progress("Exporting", total)
	err = only.walk(ctx, db, func(tx *sqlstore.Tx, c *ledger.Conversation) error {
		advance(1)
		if !only.takes(c) {
			return nil
		}
		before := entries
		err := eachLine(tx, c, func(l *line) error {
			if l.At.Before(only.Since) {
				return nil
			}
			entries++
			return write(l)
		})
		if entries > before && only.Exported != nil {
			only.Exported(c.ID, c.Channel)
		}
		return err
	})
	return entries, errors.Join(err, flush(), out.Flush())
}

func eachLine(tx *sqlstore.Tx, c *ledger.Conversation, visit func(*line) error) error {
	deliveries := map[int64]string{}
	err := tx.Each(func(row sqlstore.Row) error {
		var seq int64
		var state string
		err := row.Scan(&seq, &state)
		deliveries[seq] = state
		return err
	}, `SELECT seq, state FROM deliveries WHERE conversation_id = $1 AND kind IN ('reply', 'notice')`, c.ID)
	if err != nil {
		return err
	}
	return ledger.EachEntry(tx, c.ID, 0, math.MaxInt64, func(e *ledger.StoredEntry) error {
		facts := json.RawMessage(e.RawFacts)
		if !json.Valid(facts) {
			facts, _ = json.Marshal(e.RawFacts) // a string cannot fail
		}
		return visit(&line{
			c.ID.String(), c.Channel, c.Key, e.Seq, e.At.Std(), e.Kind, e.Author, e.Text,
			facts, deliveries[e.Seq], hex.EncodeToString(e.Hash), hex.EncodeToString(e.Salt), &e.Facts,
		})
	})
}

func encoder(out io.Writer, format string) (write func(*line) error, flush func() error, err error) {
	switch format {
	case "jsonl":
		lines := json.NewEncoder(out)
		lines.SetEscapeHTML(false)
		return func(l *line) error { return lines.Encode(l) }, func() error { return nil }, nil
	case "csv":
		rows := csv.NewWriter(out)
		write = func(l *line) error { return rows.Write(l.cells()) }
		flush = func() error {
			rows.Flush()
			return rows.Error()
		}
		return write, flush, rows.Write(strings.Fields(csvHeader))
	}
	return nil, nil, fmt.Errorf("the format is %q; use jsonl or csv", format)
}

const csvHeader = `conversation_id channel conversation seq at kind
	role author_id author_name text
	action decision delivery hash`

func (l *line) cells() []string {
	cells := []string{
		l.ConversationID, l.Channel, l.Conversation, strconv.FormatInt(l.Seq, 10), l.At.Format(time.RFC3339Nano), l.Kind,
		string(l.Author.Role), l.Author.ID, l.Author.Name, l.Text,
		l.decoded.Action, string(l.decoded.Decision), l.Delivery, l.Hash,
	}
	for i, cell := range cells {
		cells[i] = escapeFormula(cell)
	}
	return cells
}

// escapeFormula puts an apostrophe before what a spreadsheet would run as a formula.
func escapeFormula(cell string) string {
	bare := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if strings.IndexAny(bare, "=+-@＝＋－＠") == 0 || strings.IndexAny(cell, "\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}

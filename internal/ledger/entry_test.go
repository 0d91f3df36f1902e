package ledger_test

import (
	"bytes"
	"encoding/hex"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// The digests were computed apart from this code, from the encoding in docs/reference/record.md.
func TestTheEncodingOfAnEntryIsPinned(t *testing.T) {
	first := ledger.Hash(nil, 7, &ledger.Entry{
		Seq:    1,
		At:     1_800_000_000_000_000,
		Kind:   "message",
		Author: channels.Author{Role: "party", ID: "u1", Name: "Zoë"},
		Text:   "Hello",
	}, "{}")
	second := ledger.Hash(first, 7, &ledger.Entry{
		Seq: 2, At: 1_800_000_000_000_001, Kind: "message", Author: channels.Author{Role: "agent", ID: "bot"},
	}, `{"decision":"deliver"}`)
	for want, got := range map[string][]byte{
		"e407605db8873ac8afeb87f075bddd67022d94eb10df5a42f0bd84bab3436bac": first,
		"868806e2f14f7b32b4d62b0b05431d0ad3fd1582c81f65e6d9c361d543bdfe6b": second,
	} {
		if hex.EncodeToString(got) != want {
			t.Errorf("got %x, want %s", got, want)
		}
	}
}

func TestStoredEntriesChainToTheHead(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := coretest.New(t, database, nil)
		c.Say("a", "broken \xff\x00 text")
		c.Answer("Hi \x00")
		_, _, err := c.Desk.Write(t.Context(), c.Owner, "conv_1", ledger.Message{Written: ledger.Text("Mine")})
		c.Check(err)
		c.Check(c.DB.Read(t.Context(), func(tx *sqlstore.Tx) error {
			var previous, head []byte
			seqs, err := sqlstore.Query(tx, func(row sqlstore.Row) (int64, error) {
				var e ledger.Entry
				var facts string
				err := row.Scan(&e.Seq, &e.At, &e.Kind, &e.Author.Role, &e.Author.ID, &e.Author.Name, &facts, &e.Text,
					&e.Hash, &e.Salt)
				if previous = ledger.Hash(previous, 1, &e, facts); !bytes.Equal(previous, e.Hash) {
					t.Errorf("entry %d does not match its hash", e.Seq)
				}
				return e.Seq, err
			}, `SELECT seq, at, kind, role, author_id, author_name, facts, text, hash, salt FROM entries ORDER BY seq`)
			c.Check(err)
			err = tx.QueryRow(`SELECT head_hash FROM conversations`).Scan(&head)
			if len(seqs) != 4 || seqs[3] != 4 || !bytes.Equal(head, previous) {
				t.Errorf("entries %v do not end at the head", seqs)
			}
			return err
		}))
	})
}

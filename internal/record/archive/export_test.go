package archive_test

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func exported(c *coretest.Core, format string, only archive.Selection) string {
	var out strings.Builder
	_, err := archive.Export(c.T.Context(), c.DB, &out, format, only, archive.Silent)
	c.Check(err)
	return out.String()
}

// It follows docs/reference/record.md, and uses none of the code that made the hashes.
func TestAnExportHoldsAllThatItsHashesCover(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := history(t, database)
		ev := coretest.Message("", "c", "<b>&\u2028")
		ev.Metadata = []byte(`{"tag": "<i>",  "n": 1.50}`)
		_, err := c.Admit(ev)
		c.Check(err)
		lines, heads := strings.Split(strings.TrimSpace(exported(c, "jsonl", archive.Selection{})), "\n"), map[string][]byte{}
		for _, text := range lines {
			line := gjson.Parse(text)
			get := func(path string) string { return line.Get(path).String() }
			id := strings.TrimPrefix(get("conversation_id"), "conv_")
			var covered []byte
			salt, _ := hex.DecodeString(get("salt"))
			for _, field := range []string{
				"chatgateway/entry/2", string(heads[id]), id, get("seq"), fmt.Sprint(line.Get("at").Time().UnixMicro()),
				get("kind"), get("author.role"), get("author.id"), get("author.name"), line.Get("facts").Raw, get("text"),
				string(salt),
			} {
				covered = append(binary.BigEndian.AppendUint32(covered, uint32(len(field))), field...)
			}
			sum := sha256.Sum256(covered)
			heads[id] = sum[:]
			if hex.EncodeToString(sum[:]) != get("hash") {
				t.Errorf("the hash does not follow from %s", text)
			}
		}
		if len(lines) != 10 || gjson.Get(lines[1], "delivery").Str != "sent" {
			t.Errorf("got %q", lines)
		}
	})
}

func TestAnExportIsNarrowedAndRunsNoFormula(t *testing.T) {
	c := history(t, dbtest.SQLite(t))
	c.Advance(time.Minute)
	texts := []string{"=1+1", "+1", "-1", "@x", "  =1", "\t1", "\u200b=1", "＝1", "a=1", "two\n\"lines\", quoted"}
	for _, text := range texts {
		c.Say("c", text)
	}
	rows, err := csv.NewReader(strings.NewReader(exported(c, "csv", archive.Selection{Since: c.Now()}))).ReadAll()
	if c.Check(err); len(rows) != len(texts)+1 || rows[0][9] != "text" {
		t.Fatalf("got %q", rows)
	}
	for i, want := range texts {
		if i < 8 {
			want = "'" + want
		}
		if got := rows[i+1][9]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	type ids = []stored.ConversationID
	for only, want := range map[*archive.Selection]int{
		{Conversations: ids{2}}: 3, {Conversations: ids{9}}: 0, {Conversations: ids{3, 9, 2, 1, 2}}: 19,
		{Channels: []string{"other"}}: 0, {Channels: []string{coretest.Channel, "other"}}: 19,
	} {
		if got := strings.Count(exported(c, "jsonl", *only), "\n"); got != want {
			t.Errorf("%+v gave %d lines, want %d", only, got, want)
		}
	}
}

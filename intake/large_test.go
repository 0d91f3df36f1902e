package intake_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/sqlstore"
)

// largeMessage has a file of three chunks, and two that only together are too large for one transaction.
func largeMessage(id string) channels.Event {
	ev := coretest.Message(id, "ada", "See these")
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{2*ledger.ChunkBytes + 1, ledger.ChunkBytes - 1, 2} {
		data := make([]byte, size)
		_, _ = random.Read(data)
		ev.Attachments = append(ev.Attachments, channels.Attachment{Name: "a.bin", Data: data})
	}
	return ev
}

func expectFiles(c *coretest.Core, conversation string, want []channels.Attachment) {
	c.T.Helper()
	entries, err := c.Views.Entries(c.T.Context(), c.Owner, conversation, views.EntryFilter{}, views.Page{Limit: 1})
	c.Check(err)
	c.Check(c.DB.Read(c.T.Context(), func(tx *sqlstore.Tx) error {
		for i, file := range want {
			got, err := ledger.ReadFile(tx, stored.ParseID[stored.FileID](entries.Items[0].Attachments[i].ID))
			if err != nil || !bytes.Equal(got, file.Data) {
				c.T.Errorf("file %d came back as %d other bytes: %v", i, len(got), err)
			}
		}
		return nil
	}))
}

// expectChunks first lets the background delete what nothing owns.
func expectChunks(c *coretest.Core, want int) {
	c.T.Helper()
	c.Advance(0)
	if got := c.Count("chunks"); got != want || want == 0 && c.Count("blobs") > 0 {
		c.T.Errorf("%d chunks are stored in %d blobs, want %d", got, c.Count("blobs"), want)
	}
}

func TestLargeFilesAreStoredOnceInChunksAndGoWithTheirConversation(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		ev := largeMessage("1")
		receipt, err := c.Admit(ev)
		c.Check(err)
		if again, err := c.Admit(ev); err != nil || !again.Duplicate {
			t.Fatalf("the repeat got %+v, %v", again, err)
		}
		c.Advance(2 * time.Hour)
		expectChunks(c, 4)
		expectFiles(c, receipt.ConversationID, ev.Attachments)
		c.Check(c.Gate.Forget(t.Context(), coretest.Channel, receipt.ConversationID))
		expectChunks(c, 0)
	})
}

func TestALargeRefusedMessageIsKeptInChunksUntilItIsReleasedOrDiscarded(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		c.Policy.Limits.CharsPerMessage = 1
		c.Restart()
		for _, id := range []string{"1", "1", "2"} {
			_, err := c.Admit(largeMessage(id))
			if _, refused := errors.AsType[*channels.Refusal](err); !refused {
				t.Fatalf("got %v, want a refusal", err)
			}
		}
		c.Advance(2 * time.Hour)
		expectChunks(c, 10)
		receipt, err := c.Gate.Release(t.Context(), coretest.Channel, "qua_1", "lead")
		c.Check(err)
		c.Check(c.Gate.Discard(t.Context(), coretest.Channel, "qua_2", "lead"))
		expectChunks(c, 4)
		expectFiles(c, receipt.ConversationID, largeMessage("1").Attachments)
	})
}

func TestChunksThatACrashLeftAreDeletedAfterAnHour(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		blob, err := c.Ledger.StageBlob(t.Context(), []byte("secret"))
		c.Check(err)
		c.Restart()
		expectChunks(c, 1)
		c.Skip(time.Hour)
		if c.Ledger.Write(t.Context(), func(tx *ledger.Tx) error { return tx.KeepBlob(blob) }) == nil {
			t.Error("a blob that may be half deleted was kept")
		}
		expectChunks(c, 0)
	})
}

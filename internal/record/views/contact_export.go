package views

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/files"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

// Holdings is all that is stored of a contact, but for the entries, which [Holdings.Write] reads as it goes.
type Holdings struct {
	Contact    ContactDetails `json:"contact"`
	ExportedAt time.Time      `json:"exported_at"`
	Quarantine []Quarantined  `json:"quarantine"`
	Bans       []heldBan      `json:"bans"`
	// Threads are their own conversations, and others' in which they wrote.
	Threads []Thread `json:"-"`

	reader *Reader
}

type heldBan struct {
	Channel string    `json:"channel"`
	PartyID string    `json:"party_id"`
	Since   time.Time `json:"since"`
}

// Thread is a conversation that holds something of a party's.
type Thread struct {
	ID    stored.ConversationID
	Party contacts.Party
	// Guest says that it is another party's.
	Guest bool
}

// Holdings finds what is stored of a contact on the operator's channels. It first indexes
// everything, however long that takes, so that no thread is missed.
func (r *Reader) Holdings(ctx context.Context, o *auth.Operator, id string) (Holdings, error) {
	if err := search.Fill(ctx, r.Ledger.DB, nil); err != nil {
		return Holdings{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (h Holdings, err error) {
		h = Holdings{ExportedAt: tx.Now().UTC(), Quarantine: []Quarantined{}, Bans: []heldBan{}, reader: r}
		h.Contact, err = ContactOf(tx, o, stored.ParseID[stored.ContactID](id))
		for _, p := range h.Contact.Parties {
			if err == nil {
				err = h.add(tx, p)
			}
		}
		slices.SortFunc(h.Threads, func(a, b Thread) int { return cmp.Compare(a.ID, b.ID) })
		return h, err
	})
}

func (h *Holdings) add(tx *sqlstore.Tx, p contacts.Party) error {
	own, others, err := p.Conversations(tx)
	if err != nil {
		return err
	}
	for i, id := range slices.Concat(own, others) {
		h.Threads = append(h.Threads, Thread{id, p, i >= len(own)})
	}
	refused, err := sqlstore.Query(tx, scanQuarantined, selectQuarantined+` channel = $1 AND party_id = $2`,
		p.Channel, p.ID)
	if err != nil {
		return err
	}
	h.Quarantine = append(h.Quarantine, refused...)
	var since stored.Time
	err = tx.QueryRow(`SELECT created_at FROM bans WHERE channel = $1 AND scope = 'party' AND subject = $2`,
		p.Channel, p.ID).Scan(&since)
	if err == nil {
		h.Bans = append(h.Bans, heldBan{p.Channel, p.ID, since.Std()})
	}
	return stored.Optional(err)
}

// exportedThread is the head of a conversation. Of another party's it says only where it is.
type exportedThread struct {
	ID      string `json:"id"`
	Channel string `json:"channel"`
	URL     string `json:"url"`
	Guest   bool   `json:"guest"`
	*ownThread
}

type ownThread struct {
	Key        string          `json:"key"`
	Title      string          `json:"title"`
	Metadata   json.RawMessage `json:"metadata"`
	Party      channels.Party  `json:"party"`
	Opening    string          `json:"opening,omitempty"`
	AgentState string          `json:"agent_state,omitempty"`
	Tags       []string        `json:"tags"`
	CreatedAt  time.Time       `json:"created_at"`
}

type exportedFile struct {
	ledger.File
	Data []byte `json:"data,omitempty"`
}

// Write writes one JSON object, a page of entries and a file at a time.
func (h Holdings) Write(ctx context.Context, to io.Writer) error {
	out := &jsonStream{to: to}
	out.open(h, "conversations")
	for _, t := range h.Threads {
		if err := h.writeThread(ctx, out, t); err != nil {
			return fmt.Errorf("export %s: %w", t.ID, err)
		}
	}
	out.close()
	return out.err
}

func (h Holdings) writeThread(ctx context.Context, out *jsonStream, t Thread) error {
	head, err := read(ctx, h.reader, func(tx *sqlstore.Tx) (exportedThread, error) { return h.headOf(tx, t) })
	if errors.Is(err, stored.ErrNotFound) {
		return nil // it was forgotten meanwhile
	} else if err != nil {
		return err
	}
	out.open(head, "entries")
	for after := int64(0); out.err == nil; {
		page, err := h.entriesAfter(ctx, t.ID, after)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			break
		}
		after = page[len(page)-1].Seq
		for _, e := range slices.DeleteFunc(page, t.isOthers) {
			if err := h.writeEntry(ctx, out, e); err != nil {
				return err
			}
		}
	}
	out.close()
	return out.err
}

// isOthers reports an entry that is no part of what is held of the thread's party.
func (t Thread) isOthers(e Entry) bool {
	if e.Author.Role != channels.RoleParty {
		return t.Guest
	}
	return e.Author.ID != t.Party.ID
}

func (h Holdings) headOf(tx *sqlstore.Tx, t Thread) (head exportedThread, err error) {
	c, err := h.reader.conversationRow(tx, t.ID)
	if err != nil {
		return head, err
	}
	d, err := ReadDetails(tx, c)
	head = exportedThread{ID: c.ID.String(), Channel: c.Channel, URL: d.URL, Guest: t.Guest}
	if !t.Guest {
		head.ownThread = &ownThread{
			c.Key, d.Title, d.Metadata, d.Party, d.Opening, d.AgentState, c.Tags().List(), c.CreatedAt.Std(),
		}
	}
	return head, err
}

func (h Holdings) entriesAfter(ctx context.Context, id stored.ConversationID, after int64) ([]Entry, error) {
	return read(ctx, h.reader, func(tx *sqlstore.Tx) ([]Entry, error) {
		const pageEntries = 200
		q := &query{selectEntries, []any{id, after, int64(math.MaxInt64)}}
		return fetchLarge(tx, q, `e.seq`, &Page{Limit: pageEntries}, scanEntry)
	})
}

func (h Holdings) writeEntry(ctx context.Context, out *jsonStream, e Entry) error {
	attachments := e.Attachments
	e.Attachments = nil
	out.open(e, "attachments")
	for _, attachment := range attachments {
		if attachment.ID == "" {
			out.item(attachment)
			continue
		}
		file, err := h.reader.Files.Read(ctx, attachment)
		switch {
		case err == nil:
			out.item(exportedFile{attachment, file.Data})
			file.Close()
		case errors.Is(err, files.ErrGone), errors.Is(err, stored.ErrNotFound):
			attachment.Error = "the file is no longer to be had"
			out.item(attachment)
		default:
			return err
		}
	}
	out.close()
	return out.err
}

package ledger

import (
	"errors"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

const (
	// A batch ends at either bound, so that its buttons and remarks are not far from what they are about.
	batchEntries = 50
	batchBytes   = 6000
	// briefMessages is how many earlier messages a new thread gets.
	briefMessages = 10
)

// Report is a batch with all that is needed to word it. It is read anew at each attempt, so nothing erased is in it.
type Report struct {
	work.Batch
	// Thread is the platform's id, unless the batch makes it.
	Thread       string
	Conversation stored.ConversationID
	Channel      string
	Title, URL   string
	Party        channels.Party
	// Summary and Earlier are set in a batch that opens or briefs.
	Summary string
	Earlier []Entry
	News    []Entry
	// Quoted has the text of each entry that a remark is about.
	Quoted map[int64]string
}

// report returns nil for a delivery whose thread is no longer the conversation's.
func (d *Delivery) report() (r *Report, err error) {
	m, linked := d.mirror()
	if !linked {
		return nil, nil
	}
	if d.Batch == nil {
		if d.Batch, err = m.nextBatch(); err != nil {
			return nil, err
		}
	}
	r = &Report{Batch: *d.Batch, Thread: m.thread().ID, Conversation: m.ID, Channel: m.Channel}
	r.Party.ID, r.Quoted = m.PartyID, map[int64]string{}
	err = m.tx.sql.QueryRow(`SELECT title, url, party_name, party_verified FROM conversation_details
		WHERE conversation_id = $1`, m.ID).Scan(&r.Title, &r.URL, &r.Party.Name, &r.Party.Verified)
	return r, firstError(stored.Optional(err),
		func() error { return m.readEarlier(r) },
		func() error { return m.readNews(r) })
}

var errBatchFull = errors.New("the batch is full")

// nextBatch takes what the thread is owed. It ends at a draft or at files, so that buttons and files follow their text.
func (m Mirror) nextBatch() (*work.Batch, error) {
	t := m.thread()
	if t.ID == "" {
		return &work.Batch{Room: m.room(), Opens: true, After: m.HeadSeq, Through: m.HeadSeq}, nil
	}
	drafts, err := m.deliveries(isOpen + ` AND d.state = 'draft' ORDER BY d.id`)
	if err != nil {
		return nil, err
	}
	b := &work.Batch{Room: m.room(), Briefs: !t.Briefed, After: t.Copied, Version: m.Handoff.Version}
	if b.Briefs && len(drafts) > 0 {
		b.After = min(b.After, drafts[0].Seq-1)
	}
	b.Through = b.After
	var entries, bytes int
	err = EachEntry(m.tx.sql, m.ID, b.After, m.HeadSeq, func(e *StoredEntry) error {
		b.Through = e.Seq
		if !m.shows(&e.Entry) {
			return nil
		}
		if i := slices.IndexFunc(drafts, func(d *Delivery) bool { return d.Seq == e.Seq }); i >= 0 {
			b.Draft = drafts[i].ID
		}
		entries, bytes = entries+1, bytes+len(e.Text)
		if b.Draft != 0 || len(e.Facts.Attachments) > 0 || entries == batchEntries || bytes >= batchBytes {
			return errBatchFull
		}
		return nil
	})
	if err != nil && !errors.Is(err, errBatchFull) {
		return nil, err
	}
	b.Remarks = t.TakeRemarks(b.Through)
	refused := slices.ContainsFunc(b.Remarks, func(r work.Remark) bool { return r.Held })
	b.Buttons = work.ButtonsFor(m.Handoff, b.Draft != 0, refused)
	return b, nil
}

// readEarlier adds the summary, and the last messages as the party has them now.
func (m Mirror) readEarlier(r *Report) error {
	if !r.Opens && !r.Briefs {
		return nil
	}
	if seq := m.work.Summary; seq != 0 && seq <= r.After {
		summary, err := m.entry(seq)
		if err != nil {
			return err
		}
		r.Summary = summary.Text
	}
	seqs, err := sqlstore.Query(m.tx.sql, sqlstore.Column[int64], `SELECT e.seq FROM entries e
		WHERE e.conversation_id = $1 AND e.seq <= $2 AND e.kind = 'message' AND NOT EXISTS (SELECT 1 FROM deliveries d
			WHERE d.conversation_id = e.conversation_id AND d.seq = e.seq AND d.kind = 'reply'
			AND d.state IN ('draft', 'withdrawn', 'failed'))
		ORDER BY e.seq DESC LIMIT $3`, m.ID, r.After, briefMessages)
	if err != nil {
		return err
	}
	for _, seq := range slices.Backward(seqs) {
		e, err := m.entry(seq)
		if err != nil {
			return err
		}
		latest, err := LatestRevision(m.tx.sql, m.ID, seq)
		if err != nil {
			return err
		}
		if latest != nil {
			e.Text = latest.Text
		}
		if latest == nil || latest.Kind != EntryDeletion {
			r.Earlier = append(r.Earlier, e.Entry)
		}
	}
	return nil
}

func (m Mirror) readNews(r *Report) error {
	for _, remark := range r.Remarks {
		if remark.About == 0 {
			continue
		}
		about, err := m.entry(remark.About)
		if err != nil {
			return err
		}
		r.Quoted[remark.About] = about.Text
	}
	remade := r.Briefs && m.thread().Remakes > 0
	return EachEntry(m.tx.sql, m.ID, r.After, r.Through, func(e *StoredEntry) error {
		// The replies that were written in a deleted thread went with it.
		if m.shows(&e.Entry) || (remade && e.Kind == EntryMessage && e.Facts.Via == m.Bridge.ID) {
			r.News = append(r.News, e.Entry)
		}
		return nil
	})
}

package search

import (
	"maps"
	"reflect"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Audit compares what was derived from one conversation with its record.
type Audit struct {
	stored, expected summary
	partyID          string
	sent             replies
	// replyTimes holds each time at which one reached the party.
	replyTimes []stored.Time
	behind     bool
	// passages is how many rows of the index no entry has accounted for yet.
	passages int64
	// erasing says that the index has yet to follow an erasure.
	erasing bool
	// overlooked says that the feed has gone past the conversation for good without finishing it.
	overlooked bool
}

// StartAudit reads what was derived. [Audit.Observe] must then see every entry.
func StartAudit(tx *sqlstore.Tx, c *ledger.Conversation) (a Audit, err error) {
	a.stored, err = readSummary(tx, c.ID)
	if err != nil {
		return a, err
	}
	a.sent, err = readReplies(tx, c.ID)
	if err != nil {
		return a, err
	}
	a.partyID, a.behind = c.PartyID, a.stored.seq < c.HeadSeq
	a.replyTimes = slices.Collect(maps.Values(a.sent.arrivals))
	var mark stored.Time
	err = tx.QueryRow(`SELECT (SELECT COUNT(*) FROM search_words WHERE rowid > $1 AND rowid < $2),
		(SELECT COALESCE(MAX(at), 0) FROM search_mark)`,
		ledger.SearchRow(c.ID, 0), ledger.SearchRow(c.ID+1, 0)).Scan(&a.passages, &mark)
	a.expected.heading, a.overlooked = a.stored.heading, a.behind && c.ActivityAt < mark.Add(-clockSlip)
	return a, err
}

// Observe takes the next entry.
func (a *Audit) Observe(e *ledger.StoredEntry) {
	if e.Seq > a.stored.seq {
		a.erasing = a.erasing || len(e.Facts.Remains) > 0
		return
	}
	a.expected.seq = e.Seq
	a.expected.observe(e, a.sent)
	if e.Kind == ledger.EntryMessage && e.Author.Role == channels.RoleOperator && e.Facts.Decision == "" {
		a.replyTimes = append(a.replyTimes, e.At)
	}
	if wordsOf(e, a.partyID) != "" {
		a.passages--
	}
}

// MatchesTranscript reports whether the index and the figures are what the record gives.
func (a *Audit) MatchesTranscript() bool {
	expected := a.expected
	expected.observeArrivals(a.sent)
	// Replies arrive outside the record, so the feed may not have heard yet, or have heard of a later one first.
	unheard := a.stored.repliedAt == 0 && (a.stored.awaitsReply || a.behind)
	// A late report may take back an arrival that the feed has counted, and its time is then kept nowhere else.
	takenBack := a.sent.revisedFrom != 0 && a.stored.repliedAt >= a.sent.revisedFrom
	if unheard || takenBack || (a.stored.repliedAt != 0 && slices.Contains(a.replyTimes, a.stored.repliedAt)) {
		expected.repliedAt = a.stored.repliedAt
	}
	expected.awaitsReply = a.stored.awaitsReply
	return (a.passages == 0 || a.erasing) && !a.overlooked && reflect.DeepEqual(a.stored, expected)
}

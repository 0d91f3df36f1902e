package search

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// summary is what a conversation's record came to, up to seq. Each time is the first of its kind.
type summary struct {
	seq     int64
	heading []byte

	// repliedAt is when a reply reached the party. Until then, awaitsReply says that one is on its way.
	askedAt, repliedAt stored.Time
	awaitsReply        bool
	// personAt is the takeover that followed requestedAt.
	requestedAt, personAt stored.Time
	neededPerson          bool
	// operator is the last who replied.
	operator string
}

func (s summary) known() bool      { return s.heading != nil }
func (s summary) agentAlone() bool { return s.repliedAt != 0 && !s.neededPerson }

func (s *summary) observe(e *ledger.StoredEntry, sent replies) {
	switch facts, action := &e.Facts, handoff.Action(e.Facts.Action); {
	case e.Kind == ledger.EntryMessage && e.Author.Role == channels.RoleParty:
		s.askedAt = cmp.Or(s.askedAt, e.At)
	case e.Kind == ledger.EntryMessage:
		s.neededPerson = s.neededPerson || facts.ApprovedBy != ""
		if e.Author.Role == channels.RoleOperator && facts.Decision == "" {
			s.operator = e.Author.ID
		}
		if sent.writtenOnPlatform(e.Seq) {
			s.replied(e.At)
		}
	case e.Kind != ledger.EntryHandoff:
	case action == handoff.Request:
		s.requestedAt, s.neededPerson = cmp.Or(s.requestedAt, e.At), true
	case action == handoff.Takeover:
		s.neededPerson = true
		if s.requestedAt != 0 {
			s.personAt = cmp.Or(s.personAt, e.At)
		}
	case s.personAt == 0:
		s.requestedAt = 0 // the request ended without a person, so the next one starts the clock
	}
}

func (s *summary) replied(at stored.Time) {
	if s.askedAt != 0 && at >= s.askedAt {
		s.repliedAt = stored.Earliest(s.repliedAt, at)
	}
}

// observeArrivals follows the entries up to s.seq.
func (s *summary) observeArrivals(sent replies) {
	for seq, at := range sent.arrivals {
		if seq <= s.seq {
			s.replied(at)
		}
	}
	s.awaitsReply = s.repliedAt == 0 && sent.onTheWay
}

func readSummary(tx *sqlstore.Tx, id stored.ConversationID) (s summary, err error) {
	err = tx.QueryRow(`SELECT seq, heading, asked_at, replied_at, requested_at, person_at, needed_person, awaits_reply,
			operator
		FROM summaries WHERE conversation_id = $1`, id).
		Scan(&s.seq, &s.heading, &s.askedAt, &s.repliedAt, &s.requestedAt, &s.personAt, &s.neededPerson, &s.awaitsReply,
			&s.operator)
	return s, stored.Optional(err)
}

// saveSummary reports false, and changes nothing, if the row is no longer as it was read.
func (u update) saveSummary(tx *sqlstore.Tx) (bool, error) {
	s, expected := u.after, u.before.seq
	if !u.before.known() {
		expected = -1
	}
	changed, err := tx.Exec(`INSERT INTO summaries
			(conversation_id, channel, created_at, seq, heading,
			asked_at, replied_at, requested_at, person_at, needed_person, awaits_reply, operator)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $14) ON CONFLICT (conversation_id) DO UPDATE SET
			seq = $4, heading = $5, asked_at = $6, replied_at = $7, requested_at = $8, person_at = $9, needed_person = $10,
			awaits_reply = $11, operator = $14
		WHERE summaries.seq = $12 AND summaries.replied_at = $13`,
		u.id, u.channel, u.createdAt, s.seq, s.heading, s.askedAt, s.repliedAt, s.requestedAt, s.personAt, s.neededPerson,
		s.awaitsReply, expected, u.before.repliedAt, s.operator)
	return changed > 0, err
}

// Day returns the number under which daily_counts keeps t's date.
func Day(t time.Time) int64 { return stored.TimeOf(t).Day() }

type channelDay struct {
	channel string
	day     int64
}

type dayChange struct{ conversations, agentAlone int64 }

// dailyCounts gathers a batch's changes, so that each row is written once.
type dailyCounts map[channelDay]dayChange

func (counts dailyCounts) add(u update) {
	key := channelDay{u.channel, u.createdAt.Day()}
	change := counts[key]
	if !u.before.known() {
		change.conversations++
	}
	if u.before.agentAlone() {
		change.agentAlone--
	}
	if u.after.agentAlone() {
		change.agentAlone++
	}
	counts[key] = change
	if change == (dayChange{}) {
		delete(counts, key)
	}
}

func (counts dailyCounts) save(tx *sqlstore.Tx) error {
	lockOrder := func(a, b channelDay) int { return cmp.Or(cmp.Compare(a.channel, b.channel), cmp.Compare(a.day, b.day)) }
	for _, key := range slices.SortedFunc(maps.Keys(counts), lockOrder) {
		_, err := tx.Exec(`INSERT INTO daily_counts (channel, day, conversations, agent_alone) VALUES ($1, $2, $3, $4)
			ON CONFLICT (channel, day) DO UPDATE SET conversations = daily_counts.conversations + excluded.conversations,
				agent_alone = daily_counts.agent_alone + excluded.agent_alone`,
			key.channel, key.day, counts[key].conversations, counts[key].agentAlone)
		if err != nil {
			return err
		}
	}
	return nil
}

package intake

import (
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	day = 24 * time.Hour
	// backlogRetry is the wait suggested when only the agent's progress makes room.
	backlogRetry = 30 * time.Second
)

// spend counts the event against every limit, or refuses it and counts nothing.
// c is nil if the event would open a conversation.
func (s *session) spend(ev *channels.Event, c *ledger.Conversation) error {
	now, limits := s.Now(), s.policy.Limits
	events := s.counts.Events.At(now, time.Minute)
	if events.Full(limits.EventsPerMinute) {
		return overLimit("events_per_minute", limits.EventsPerMinute, events.Count, events.Since.Add(time.Minute).Sub(now))
	}
	opened := s.counts.Conversations.At(now, time.Hour)
	if c == nil && opened.Full(limits.NewConversationsPerHour) {
		wait := opened.Since.Add(time.Hour).Sub(now)
		return overLimit("new_conversations_per_hour", limits.NewConversationsPerHour, opened.Count, wait)
	}
	if ev.Action == channels.Say && ev.Aside == "" {
		if err := s.checkBacklog(c); err != nil {
			return err
		}
	}
	if err := s.spendPartyMessage(ev.Party.ID); err != nil {
		return err
	}
	s.counts.Events = events.Plus()
	if c == nil {
		s.counts.Conversations = opened.Plus()
	}
	return nil
}

// spendPartyMessage checks and counts, so it comes after every other check.
func (s *session) spendPartyMessage(party string) error {
	now, limit := s.Now(), s.policy.Limits.MessagesPerPartyPerDay
	if limit == 0 {
		return nil
	}
	if _, known := s.partyCounts[party]; !known {
		if err := s.readParties([]string{party}); err != nil {
			return err
		}
	}
	today := s.partyCounts[party].At(now, day)
	if today.Full(limit) {
		return overLimit("messages_per_party_per_day", limit, today.Count, today.Since.Add(day).Sub(now))
	}
	s.partyCounts[party], s.countedParties[party] = today.Plus(), true
	return nil
}

func (s *session) saveParties() error {
	for party := range s.countedParties {
		counted := s.partyCounts[party]
		err := s.sql.QueueRow(`INSERT INTO parties (channel, party_id, since, messages) VALUES ($1, $2, $3, $4)
			ON CONFLICT (channel, party_id) DO UPDATE SET since = excluded.since, messages = excluded.messages`,
			s.channel, party, int64(counted.Since), counted.Count)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) readParties(ids []string) error {
	for _, id := range ids {
		s.partyCounts[id] = stored.Window{}
	}
	return sqlstore.EachOf(s.sql, ids, func(row sqlstore.Row) error {
		var id string
		var counted stored.Window
		err := row.Scan(&id, (*int64)(&counted.Since), &counted.Count)
		s.partyCounts[id] = counted
		return err
	}, `SELECT party_id, since, messages FROM parties WHERE party_id = $1 AND channel = $2`, s.channel)
}

func (s *session) checkBacklog(c *ledger.Conversation) error {
	limits := s.policy.Limits
	if limit := limits.WaitingPerConversation; c != nil && limit > 0 && c.Unanswered() >= limit {
		return overLimit("waiting_per_conversation", limit, c.Unanswered(), backlogRetry)
	}
	if limits.WaitingPerChannel == 0 {
		return nil
	}
	waiting, err := s.Waiting(s.channel)
	if err == nil && waiting >= limits.WaitingPerChannel {
		return overLimit("waiting_per_channel", limits.WaitingPerChannel, waiting, backlogRetry)
	}
	return err
}

func overLimit(name string, limit, counted int64, retryAfter time.Duration) *channels.Refusal {
	const detail = "the channel's %s of %d is reached; try again later, or have its owner raise it"
	refusal := channels.Refuse(channels.RateLimited, detail, name, limit)
	refusal.Limit, refusal.LimitValue, refusal.Actual, refusal.RetryAfter = name, limit, counted+1, retryAfter
	return refusal
}

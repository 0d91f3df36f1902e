package intake

import (
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

// asSoleParty returns a request under the id by which its conversation knows its one party, so that
// their contact, their limits and their ban follow them through a change of id.
func (s *session) asSoleParty(r *request) (*request, error) {
	if !r.event.SoleParty {
		return r, nil
	}
	c, err := s.conversation(&r.event)
	if err != nil || c == nil {
		return r, err
	}
	known := *r
	known.event.Party.ID = c.PartyID
	return &known, nil
}

// withQuote adds the message that an event replies to, from the conversation's record.
func (s *session) withQuote(r *request, c *ledger.Conversation) (*request, error) {
	if r.event.RepliesTo == "" {
		return r, nil
	}
	found, err := s.EntryOf(s.channel, r.event.RepliesTo)
	if err != nil || found.Conversation != c.ID {
		return r, err
	}
	var quote channels.Excerpt
	err = s.sql.QueryRow(`SELECT e.author_name, `+ledger.LatestText+` FROM entries e
		WHERE e.conversation_id = $1 AND e.seq = $2`, c.ID, found.Seq).Scan(&quote.Author, &quote.Text)
	if err != nil || quote.Text == "" {
		return r, err
	}
	quote.Kind = channels.Quote
	quoting := *r
	quoting.event.Context = cleanContext(slices.Insert(slices.Clone(r.event.Context), 0, quote))
	return &quoting, nil
}

// partySays appends a party's message, with what it means for writing to them.
func partySays(c *ledger.Conversation, arrival ledger.Arrival, aside string) (*ledger.Entry, error) {
	if aside != "" {
		ev := *arrival.Event
		ev.Aside, ev.Doubtful = aside, false
		arrival.Event = &ev
	}
	entry, err := c.Inbound().PartySays(arrival)
	if err != nil {
		return nil, err
	}
	return entry, c.Reach().Consent(arrival.Event)
}

package intake

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

var bareNumber = regexp.MustCompile(`\A\s*(\d{1,2})[.)]?\s*\z`)

// readPress turns a press, or a number in answer to a list, into the party's message. It returns a copy, since the
// transaction may run again, and nil for a press of something that is not on offer.
func (s *session) readPress(r *request) (*request, error) {
	ev := &r.event
	pressed := ev.Pressed != "" || ev.Choice != nil
	if !pressed && !mayBeNumber(ev) {
		return r, nil
	}
	c, chosen, err := s.chosen(ev)
	switch {
	case err != nil:
		return nil, err
	case chosen == nil && ev.Choice != nil && ev.Text != "" && !ev.Attended:
		said := *r // its sender may mean something else by that field
		said.event.Choice = nil
		return &said, nil
	case chosen == nil && pressed:
		return nil, nil
	case chosen == nil:
		return r, nil
	}
	read := *r
	read.event, read.rates = withChoice(*ev, c, chosen, pressed), chosen.Rates
	return &read, nil
}

func mayBeNumber(ev *channels.Event) bool {
	const longest = 16
	// A mail always brings itself along.
	isFile := func(a channels.Attachment) bool { return a.ContentType != "message/rfc822" }
	hasFiles := slices.ContainsFunc(ev.Attachments, isFile)
	plain := ev.Action == channels.Say && ev.Operator == nil && ev.Aside == "" && !hasFiles
	return plain && len(ev.Text) <= longest && bareNumber.MatchString(ev.Text)
}

func (s *session) chosen(ev *channels.Event) (c *ledger.Conversation, chosen *ledger.Chosen, err error) {
	if ev.Pressed != "" {
		return s.Pressed(s.channel, ev.Pressed)
	}
	c, err = s.conversation(ev)
	switch {
	case err != nil || c == nil:
	case ev.Choice != nil:
		chosen, err = c.Offers().Named(*ev.Choice)
	default:
		number, _ := strconv.Atoi(bareNumber.FindStringSubmatch(ev.Text)[1]) // two digits
		chosen, err = c.Offers().Numbered(s.channel, ev.Party.ID, number)
	}
	return c, chosen, err
}

func withChoice(ev channels.Event, c *ledger.Conversation, chosen *ledger.Chosen, pressed bool) channels.Event {
	ev.Text, ev.Choice = chosen.Label, &chosen.Press
	if pressed { // a number that is typed again is another message
		once := fmt.Sprintf("press/%s/%d/%q/%q", c.ID, chosen.Seq, chosen.ID, ev.Party.ID)
		ev.Twins = append(slices.Clip(ev.Twins), once)
	}
	if ev.Pressed != "" {
		ev.Thread = channels.Thread{Key: c.Key}
	}
	if pressed && len(ev.Route) == 0 {
		ev.Route, ev.Place = chosen.Route, chosen.Place
	}
	return ev
}

// refusePress answers a press of something that is not on offer. Only a sender who is shown a refusal gets one.
func (s *session) refusePress(r *request) (receipt, error) {
	const why = "no reply that the party has seen offers this choice"
	if r.event.Attended || r.event.Choice != nil {
		return receipt{}, channels.Refuse(channels.Malformed, "%s; send the id and the seq that came with it", why)
	}
	return s.ignore(r, why)
}

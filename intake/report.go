package intake

import (
	"chatgateway/channels"
)

// admitReport applies a report of delivery. It needs no receipt, since a repeat changes nothing.
func (s *session) admitReport(r *request) (receipt, error) {
	c, err := s.TakeReport(s.channel, *r.event.Report)
	if err != nil {
		return receipt{}, err
	}
	if c == nil {
		const why = "it reports on a message that the gateway has not sent"
		return receipt{Receipt: channels.Receipt{Status: channels.Ignored, Reason: why}}, nil
	}
	taken := channels.Receipt{Status: channels.Accepted, ConversationID: c.ID.String()}
	return receipt{Receipt: taken}, c.Name(s.channel, r.event.Names)
}

package turns

import (
	"context"

	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/previews"
)

// Preview shows the whole answer so far, or with an empty text takes it away. It writes nothing to the record.
func (l Lease) Preview(ctx context.Context, text string) error {
	t, err := l.heldTurn(ctx)
	if err != nil {
		return err
	}
	// What an agent posts itself says nothing of its next answer.
	l.service.previews.Offer(previews.StampOf(t), text, new(agents.Previewer).Following())
	return nil
}

// toolsFor returns what the gateway does for a kind while it answers a turn. written gets its latest text.
func (s *Service) toolsFor(q *queue, turn agents.Turn, a attemptID, written *string) agents.Gateway {
	conversation := stored.ParseID[stored.ConversationID](turn.Conversation.ID)
	stamp := previews.Stamp{Conversation: conversation, Turn: a.turn, Epoch: a.epoch}
	follow := q.previewer.Following()
	showable := func(text string) string {
		text, _ = turn.WithoutCitations(text)
		return follow(text)
	}
	return agents.Gateway{
		Show: func(text string) {
			*written = text
			s.previews.Offer(stamp, text, showable)
		},
		ReadFile: s.readFile,
		UseTool:  Lease{service: s, attemptID: a}.useTool,
	}
}

func (s *Service) readFile(ctx context.Context, file agents.Attachment) ([]byte, func(), error) {
	f, err := s.files.Read(ctx, ledger.File(file))
	return f.Data, f.Close, err
}

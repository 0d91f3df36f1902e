package turns

import (
	"context"
	"errors"

	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/previews"
	"chatgateway/sqlstore"
)

// Preview shows the whole answer so far, or with an empty text takes it away. It writes nothing to the record.
func (l Lease) Preview(ctx context.Context, text string) error {
	return l.service.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		t, err := ledger.ReadTurn(tx, l.turn)
		if errors.Is(err, stored.ErrNotFound) {
			return ErrCancelled // its conversation was forgotten
		} else if err != nil {
			return err
		}
		switch l.standing(t, stored.TimeOf(tx.Now())) {
		case leased:
			// What an agent posts itself says nothing of its next answer.
			l.service.previews.Offer(previews.StampOf(t), text, new(agents.Previewer).Following())
			return nil
		case fenced:
			return ErrCancelled
		default:
			return ErrLeaseLost
		}
	})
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
	}
}

func (s *Service) readFile(ctx context.Context, file agents.Attachment) ([]byte, func(), error) {
	f, err := s.files.Read(ctx, ledger.File(file))
	return f.Data, f.Close, err
}

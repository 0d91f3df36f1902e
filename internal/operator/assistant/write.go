package assistant

import (
	"context"
	"errors"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
)

type writeRequest struct {
	Conversation string `json:"conversation_id"`
	Text         string `json:"text" jsonschema:"Markdown"`
	ID           string `json:"idempotency_key" jsonschema:"a new random string; the same again repeats nothing"`
}

type replyRequest struct {
	writeRequest
	SeenSeq *int64 `json:"seen_seq,omitempty" jsonschema:"the last seq that you read; later messages stay unanswered"`
}

type written struct {
	Entry        entry        `json:"entry"`
	Repeat       bool         `json:"repeat,omitempty" jsonschema:"it had been written before"`
	Conversation conversation `json:"conversation"`
}

func (a Assistant) note(ctx context.Context, r writeRequest) (written, error) {
	return a.write(ctx, r, ledger.Message{Note: true})
}

func (a Assistant) draft(ctx context.Context, r writeRequest) (written, error) {
	return a.write(ctx, r, ledger.Message{Draft: true})
}

func (a Assistant) reply(ctx context.Context, r replyRequest) (written, error) {
	return a.write(ctx, r.writeRequest, ledger.Message{SeenSeq: r.SeenSeq})
}

func (a Assistant) write(ctx context.Context, r writeRequest, m ledger.Message) (written, error) {
	if r.ID == "" {
		return written{}, channels.Refuse(channels.Malformed, "idempotency_key is empty; send a new random string")
	}
	m.ID, m.Written = r.ID, ledger.Text(r.Text)
	e, repeat, err := a.Desk.Write(ctx, a.Operator, r.Conversation, m)
	if err != nil {
		return written{}, withoutConfirm(err)
	}
	c, err := a.Views.Conversation(ctx, a.Operator, r.Conversation)
	return written{entryOf(e), repeat, conversationOf(c)}, err
}

type handBackRequest struct {
	Conversation string `json:"conversation_id"`
	Version      int64  `json:"handoff_version" jsonschema:"as you last read it, so that a later takeover stands"`
}

func (a Assistant) handBack(ctx context.Context, r handBackRequest) (conversation, error) {
	c, err := a.Views.Conversation(ctx, a.Operator, r.Conversation)
	if err != nil || c.Handoff.State == handoff.Agent {
		return conversationOf(c), err
	}
	action := handoff.Handback
	if c.Handoff.State == handoff.Requested {
		action = handoff.Dismiss
	}
	request := desk.HandoffRequest{Expectation: ledger.Expectation{Version: &r.Version}}
	c, err = a.Desk.Change(ctx, a.Operator, c.ID, action, request)
	return conversationOf(c), withoutConfirm(err)
}

// withoutConfirm rewords the refusals whose cure is to overrule a colleague, which is for a person to do.
func withoutConfirm(err error) error {
	if errors.Is(err, handoff.ErrConfirmationRequired) || errors.Is(err, handoff.ErrNotHolder) {
		return channels.Refuse("not_holder", "another operator holds the conversation; leave them a note or a draft")
	}
	return err
}

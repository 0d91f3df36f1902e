package turns

import (
	"context"
	"errors"

	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/worker"
)

// useTool runs a tool behind the fence. The call is stored before it starts, under the lock that a takeover needs.
func (l Lease) useTool(ctx context.Context, call agents.ToolCall) (agents.ToolResult, error) {
	use := ledger.ToolUse{Name: call.Name, Changes: call.Changes, Epoch: l.epoch}
	var past ledger.PastCall
	var seq int64
	err := l.act(ctx, func(t *ledger.Turn, standing standing) (err error) {
		if standing != leased {
			return errCancelled
		}
		if call.Changes {
			if past, err = t.ToolCalls().Unanswered(call.Name); err != nil || past.Seq != 0 {
				return err
			}
		}
		seq, err = t.ToolCalls().Note(use, call.Arguments, 0)
		return err
	})
	if err != nil {
		return agents.ToolResult{}, err
	}
	if past.Seq != 0 {
		return agents.NotRepeated(past.Arguments, past.Result), nil
	}
	result := call.Run()
	use.Failed = result.Failed
	return result, worker.Persist(ctx, recordTime, func(ctx context.Context) error {
		err := l.act(ctx, func(t *ledger.Turn, _ standing) error {
			_, err := t.ToolCalls().Note(use, result.Text, seq)
			return err
		})
		if errors.Is(err, ErrCancelled) {
			return nil // the conversation was forgotten
		}
		return err
	})
}

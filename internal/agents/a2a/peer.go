package a2a

import (
	"cmp"
	"context"
	"time"

	"chatgateway/internal/agents"
)

const (
	// firstPause and longestPause lie between two looks at a task that runs.
	firstPause   = 50 * time.Millisecond
	longestPause = time.Second
	// cancelTime is how long the agent gets to hear that a task is no longer wanted.
	cancelTime = 2 * time.Second
)

// peer is an agent, as its card says to call it.
type peer struct {
	offer
	service *agents.Service
}

type call struct {
	JSONRPC string `json:"jsonrpc"`
	ID      int    `json:"id"`
	Method  string `json:"method"`
	Params  params `json:"params"`
}

type params struct {
	Tenant        string        `json:"tenant,omitempty"`
	Task          string        `json:"id,omitempty"`
	Message       *message      `json:"message,omitempty"`
	Configuration configuration `json:"configuration,omitzero"`
}

// send gives the agent a message, and follows the work until it ends or waits for the party.
// A task that is left running, as after a takeover, is cancelled.
func (p peer) send(ctx context.Context, m message, w *work) error {
	method, request := p.dialect.stream, params{Message: &m}
	if !p.streams {
		method, request.Configuration = p.dialect.send, p.dialect.atOnce
	}
	err := p.read(ctx, method, request, w)
	for pause := firstPause; w.running() && !w.tooLong(); pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(pause):
			err = p.read(ctx, p.dialect.get, params{Task: w.task}, w)
		}
		if err != nil {
			break
		}
	}
	if w.running() || ctx.Err() != nil && m.TaskID != "" && w.state == "" {
		p.cancel(ctx, cmp.Or(w.task, m.TaskID))
	}
	return err
}

// read makes one call, and adds what it answers to the work.
func (p peer) read(ctx context.Context, method string, request params, w *work) error {
	body, err := p.post(ctx, method, request)
	if err != nil {
		return err
	}
	defer body.Close()
	for answer, err := range body.Documents() {
		if err != nil {
			return err
		}
		if report := answer.Get("error"); report.IsObject() {
			return p.service.Reported(report)
		}
		if err := w.add(answer.Get("result")); err != nil || w.settled() {
			return err
		}
	}
	if w.task == "" {
		return body.BrokeOff()
	}
	return nil
}

func (p peer) post(ctx context.Context, method string, request params) (*agents.Body, error) {
	request.Tenant = p.tenant
	return p.service.Post(ctx, p.url, call{"2.0", 1, method, request})
}

// cancel may fail unseen, since nobody waits for the task any more.
func (p peer) cancel(ctx context.Context, task string) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTime)
	defer stop()
	if body, err := p.post(ctx, p.dialect.cancel, params{Task: task}); err == nil {
		body.Close()
	}
}

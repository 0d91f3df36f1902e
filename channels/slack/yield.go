package slack

import (
	"context"
	"time"

	"chatgateway/internal/remote"

	"chatgateway/channels"
)

// Catching up takes a while, and an outage in front of the gateway goes unnoticed. So a
// thread is also read out of turn, wherever a missed answer of an operator's would matter.
const (
	// behindFor is how long after its start a gateway that does not catch up itself counts as behind.
	behindFor = 10 * time.Minute
	yieldTime = 5 * time.Second
)

// isBehindIn reports whether a thread may hold what was written while the gateway was down.
func (a *adapter) isBehindIn(thread route) bool {
	older := parseStamp(thread.Thread) < stampAt(a.started)
	return older && !a.caughtUp.Load() && time.Since(a.started) < behindFor
}

// yieldToOperator fails if the thread has an operator's answer that the gateway may not have
// known when it let this attempt begin. The next attempt is judged with it.
func (a *adapter) yieldToOperator(ctx context.Context, to route) error {
	if a.host.Admit == nil || len(a.operators.All()) == 0 || to.Thread == "" || isDM(to.Channel) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, yieldTime)
	defer cancel()
	answered, err := a.readOutOfTurn(ctx, to, "")
	if err != nil && !remote.IsPermanent(err) && a.isBehindIn(to) {
		return channels.Fail(channels.Temporary, "an operator may have answered while the gateway was down: %v", err)
	}
	if known, _ := a.lastAnswers.Get(to); answered == 0 || answered == known {
		return nil
	}
	a.lastAnswers.Add(to, answered)
	return channels.Fail(channels.Temporary, "an operator has written in the thread")
}

// readWhatCameBefore keeps a thread in order when its next message comes before catching up has reached it.
func (a *adapter) readWhatCameBefore(ctx context.Context, m message) {
	if a.host.Admit == nil || !m.isReply() || !a.isBehindIn(m.route()) {
		return
	}
	if read, _ := a.readAtReceipt.ContainsOrAdd(m.route(), true); !read {
		_, _ = a.readOutOfTurn(ctx, m.route(), m.ts) // catching up will try again
	}
}

func (a *adapter) readOutOfTurn(ctx context.Context, thread route, before string) (answered stamp, err error) {
	stored, err := loadCursors(ctx, a.host)
	if err != nil || stored.mark == 0 {
		return 0, err
	}
	me, err := a.whoAmI(ctx)
	if err != nil {
		return 0, err
	}
	r := reader{adapter: a, host: a.host, ask: a.ask, me: me, cursors: stored, since: stored.since(time.Now())}
	return r.readThread(ctx, thread, before)
}

package app

import (
	"context"
	"io"
	"net/http"

	"chatgateway/internal/auth"
	"chatgateway/internal/httpapi"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/operator/gaps"
	"chatgateway/internal/operator/savedreplies"
	"chatgateway/internal/visitor"
	"chatgateway/sqlstore"
)

// routes returns the HTTP surface. Its long polls and streams end with stopping.
func (w *wiring) routes(stopping context.Context) http.Handler {
	return httpapi.New(httpapi.Services{
		// For platforms and visitors.
		Adapters: w.adapters,
		Gate:     w.gate,
		Visitors: w.visitors(),
		Files:    w.files,

		// For agents.
		PullAgents: w.agentTokens(),
		Turns:      w.turns,
		Knowledge:  w.knowledge,

		// For operators.
		Accounts: w.accounts,
		Views:    w.views,
		Health:   w.health,
		Desk:     w.desk,
		Inbox:    w.inbox,
		Gaps:     gaps.Store{Ledger: w.ledger},
		Console:  w.console(),
		Probes:   w.probes(),

		// For every request.
		TrustedProxies: w.cfg.TrustedProxies,
		Memory:         w.memory,
		Stopping:       stopping,
		Log:            w.log,
	})
}

func (w *wiring) visitors() map[string]*visitor.Channel {
	core := visitor.Core{Ledger: w.ledger, Gate: w.gate, Files: w.files, Previews: w.previews, Pages: w.memory.Pages}
	return visitor.Channels(core, w.adapters)
}

func (w *wiring) agentTokens() auth.Tokens[string] {
	tokens := auth.Tokens[string]{}
	for id, a := range w.cfg.Agents {
		tokens.Add(a.Token, id)
	}
	return tokens
}

func (w *wiring) console() httpapi.Console {
	return httpapi.Console{
		SignIn:    w.signIn,
		SSO:       w.provider(),
		Replies:   savedreplies.Store{DB: w.db},
		PublicURL: w.cfg.PublicURL,
		Watch:     w.watchFor,
	}
}

func (w *wiring) watchFor(o *auth.Operator) *sqlstore.Watcher {
	topics := []string{alerts.TopicInbox(o.ID), ledger.TopicOperators}
	for channel := range w.cfg.Channels {
		if o.May(channel) {
			topics = append(topics, ledger.TopicChannel(channel))
		}
	}
	return w.db.Watch(topics...)
}

func (w *wiring) probes() httpapi.Probes {
	scrapers := auth.Tokens[*auth.Operator]{}
	scrapers.Add(w.cfg.MetricsToken, &auth.Operator{})
	return httpapi.Probes{
		Ready:    w.db.Ready,
		Scrapers: scrapers,
		Forged:   w.ledger.NoteForged,
		Metrics: func(ctx context.Context, out io.Writer, visible func(string) bool) error {
			return w.metrics.Write(ctx, out, w.health, w.knowledge, visible)
		},
		Refused: func(channel, code string) {
			w.metrics.Observe(sqlstore.Sample{Name: ledger.SampleEvent, Channel: channel, Outcome: code})
		},
	}
}

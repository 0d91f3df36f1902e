package app

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"chatgateway/internal/config"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/turns"
)

func (w *wiring) knowledgeEnv() knowledge.Env {
	return knowledge.Env{DB: w.db, Beside: w.onlooking, HTTP: w.client, Log: w.log, Now: time.Now}
}

func (w *wiring) sweepKnowledge(ctx context.Context) error {
	return w.knowledge.Sweep(ctx, w.knowledgeEnv())
}

// reportReading tells operators when a base begins to fail, and ends that alert when it is read again.
func (w *wiring) reportReading() func(context.Context, knowledge.Status) {
	var last knowledge.Status
	return func(ctx context.Context, status knowledge.Status) {
		if status.State == last.State || ctx.Err() != nil {
			return
		}
		level := slog.LevelInfo
		if status.State == knowledge.Failed {
			level = slog.LevelWarn
		}
		w.log.Log(ctx, level, "read a knowledge base", "knowledge", status.ID, "state", status.State, "error", status.Error,
			"documents", status.Documents, "skipped", status.SkippedCount)
		alert := alerts.Alert{
			Kind: alerts.KnowledgeFailed, Severity: alerts.Warning, Fold: status.ID,
			Subject: "The knowledge base " + status.ID + " cannot be read", Body: status.Error,
		}
		err := w.ledger.Write(ctx, func(tx *ledger.Tx) error {
			if status.State == knowledge.Failed {
				return tx.Alerts().Raise("", alert)
			}
			return tx.Alerts().End("", alert)
		})
		if err == nil {
			last = status
		}
	}
}

// Onlooker is what a command has of a gateway, which may be serving or may never have run. It changes nothing.
type Onlooker struct {
	// Knowledge has read nothing yet.
	Knowledge knowledge.Library
	// Turns is nil if no gateway has used the database.
	Turns *turns.Service
	Close func() error
}

// Look opens a configuration's database for reading.
func Look(ctx context.Context, cfg *config.Config, client *http.Client) (Onlooker, error) {
	log := slog.New(slog.DiscardHandler)
	db, err := openUsed(ctx, string(cfg.Database))
	if db == nil {
		env := knowledge.Env{Beside: true, HTTP: client, Log: log, Now: time.Now}
		return Onlooker{Knowledge: knowledge.NewLibrary(cfg.Knowledge, env), Close: func() error { return nil }}, err
	}
	p := newProcess(cfg, client, log)
	p.use(db)
	p.onlooking = true
	w := wire(p, cfg)
	return Onlooker{w.knowledge, w.turns, db.Close}, nil
}

package app

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/config"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/worker"
	"chatgateway/internal/operator/gaps"
	"chatgateway/internal/operator/notify"
	"chatgateway/internal/outbox"
	"chatgateway/internal/record/search"
)

const (
	sweepEvery = time.Hour
	tendEvery  = time.Minute
)

// loop is background work that runs until its context ends.
type loop struct {
	// lease, if set, keeps the loop to one gateway at a time. Gateways of other versions know it by this name.
	lease string
	run   func(context.Context)
}

// runLoops runs every loop until ctx ends. Calls outside may go on until calls does.
func (w *wiring) runLoops(ctx, calls context.Context) {
	var running sync.WaitGroup
	for _, l := range w.loops(calls) {
		if l.lease == "" {
			running.Go(func() { l.run(ctx) })
		} else {
			running.Go(func() { w.db.Hold(ctx, l.lease, l.run) })
		}
	}
	running.Wait()
}

// loops lists all that the gateway does unasked.
func (w *wiring) loops(calls context.Context) []loop {
	loops := []loop{
		{run: func(ctx context.Context) { w.turns.Run(ctx, calls, &w.pools) }},
		{run: func(ctx context.Context) { w.outbox.Run(ctx, calls, &w.pools) }},
		{run: w.reconcile},
		{run: w.onTopic(ledger.TopicOperators, "read the operators", w.followOperators)},
		{lease: "timers", run: w.onTopic(ledger.TopicTimers, "run timers", w.ledger.RunDueTimer)},
		{lease: "sweep", run: w.hourly("apply retention", w.gate.Sweep)},
		{lease: "previews/sweep", run: w.hourly("delete old previews", w.previews.Sweep)},
		{lease: "presence/sweep", run: w.hourly("delete old signs of presence", w.desk.SweepPresence)},
		{lease: "blobs", run: w.onTopic(ledger.TopicBlobs, "delete files", w.ledger.DeleteDroppedBlob)},
		{lease: "mended", run: w.onTopic(ledger.TopicMended, "end alerts", w.ledger.EndMendedAlerts)},
		{lease: "alerts/notify", run: w.notify},
		{lease: "alerts/sweep", run: w.hourly("delete old alerts", w.inbox.Sweep)},
		{lease: "search", run: w.indexText},
		{lease: "search/recheck", run: w.hourly("check the text index", w.recheckText)},
		{lease: "gaps", run: w.hourly("sum up gaps", gaps.Store{Ledger: w.ledger}.SumUp)},
		{lease: "knowledge/sweep", run: w.hourly("delete unused pages and vectors", w.sweepKnowledge)},
	}
	for _, base := range w.knowledge {
		loops = append(loops, loop{run: func(ctx context.Context) { base.Run(ctx, w.reportReading()) }})
	}
	for id, c := range w.cfg.Channels {
		loops = append(loops, w.channelLoops(id, c)...)
	}
	return loops
}

// channelLoops lists what a channel's adapter asks for by its optional interfaces.
func (w *wiring) channelLoops(id string, c *config.Channel) (loops []loop) {
	if keeper, ok := c.Adapter.(channels.Keeper); ok {
		loops = append(loops, loop{lease: "tend/" + id, run: func(ctx context.Context) {
			worker.Every(ctx, w.log.With("channel", id), "tend a channel", tendEvery, keeper.Tend)
		}})
	}
	if c.Policy.Suspended {
		return loops
	}
	if answers := w.answers[id]; answers != nil {
		loops = append(loops, loop{run: answers.Run})
	}
	if listener, ok := c.Adapter.(channels.Listener); ok {
		loops = append(loops, loop{run: w.runner(id, listener).Run})
	}
	if typer, ok := c.Adapter.(channels.Typer); ok {
		loops = append(loops, loop{lease: "typing/" + id, run: func(ctx context.Context) {
			outbox.ShowTyping(ctx, w.db, id, typer, w.log)
		}})
	}
	return loops
}

// onTopic repeats step whenever the topic is announced, or the wait that step asked for is over.
func (w *wiring) onTopic(topic, doing string, step func(context.Context) (time.Duration, error)) func(context.Context) {
	return func(ctx context.Context) { worker.Loop(ctx, w.log, doing, w.db.Watch(topic), step) }
}

func (w *wiring) hourly(doing string, step func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) { worker.Every(ctx, w.log, doing, sweepEvery, step) }
}

func (w *wiring) notify(ctx context.Context) {
	n := &notify.Notifier{Inbox: w.inbox, Targets: w.cfg.Notify, PublicURL: w.cfg.PublicURL, HTTP: w.client, Log: w.log}
	n.Run(ctx)
}

func (w *wiring) indexText(ctx context.Context) {
	search.Run(ctx, w.db, slices.Collect(maps.Keys(w.cfg.Channels)), w.log)
}

func (w *wiring) recheckText(ctx context.Context) error { return search.Recheck(ctx, w.db) }

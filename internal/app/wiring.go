package app

import (
	"maps"
	"slices"
	"sync"

	"chatgateway/channels"
	"chatgateway/intake"
	"chatgateway/internal/agents"
	"chatgateway/internal/bridge"
	"chatgateway/internal/config"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/markup"
	"chatgateway/internal/listeners"
	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/operator/inbox"
	"chatgateway/internal/operator/signin"
	"chatgateway/internal/outbox"
	"chatgateway/internal/record/files"
	"chatgateway/internal/record/health"
	"chatgateway/internal/record/views"
	"chatgateway/internal/turns"
	"chatgateway/internal/visitor"
	"chatgateway/sqlstore"
)

// wiring is every part of the gateway, built from one configuration that never changes. The parts
// are listed as an event meets them. routes.go puts HTTP in front, and background.go sets them to work.
type wiring struct {
	*process
	cfg *config.Config
	// db is the store as all but the ledger get it.
	db *sqlstore.DB
	// telling is held while the adapters learn of the operators.
	telling sync.Mutex

	adapters  map[string]channels.Adapter // speak each channel's platform
	gate      *intake.Gate                // admits an event once, or refuses it
	ledger    *ledger.Ledger              // stores it, and decides who answers
	turns     *turns.Service              // asks an agent
	knowledge knowledge.Library           // gives it the owner's documents
	outbox    *outbox.Outbox              // sends the reply
	answers   map[string]*bridge.Answers  // speak in a room outside any conversation

	files  *files.Store    // serves attachments
	views  *views.Reader   // shows operators the record
	health *health.Monitor // and what is wrong
	desk   *desk.Desk      // lets them act on it
	inbox  *inbox.Inbox    // tells them when they are needed
	signIn *signin.Issuer  // lets them into the console

	accounts *accounts.Service // knows who they are
}

// wire builds the parts, each from those above it. It starts nothing.
func wire(p *process, cfg *config.Config) *wiring {
	w := &wiring{process: p, cfg: cfg}
	w.adapters = mapValues(cfg.Channels, func(c *config.Channel) channels.Adapter { return c.Adapter })
	kinds := mapValues(cfg.Channels, func(c *config.Channel) string { return c.Kind })

	// What is stored.
	w.ledger = Ledger(p.store, cfg)
	w.db = w.ledger.DB
	w.files = &files.Store{DB: w.db, PublicURL: cfg.PublicURL, Adapters: w.adapters, Contents: p.downloads}

	// The way of an event: in, to an agent, and out.
	w.gate = intake.NewOn(w.ledger)
	w.answerInRooms()
	w.turns = turns.New(w.ledger, cfg.Agents, kinds, w.files, p.previews, p.log)
	w.knowledge = knowledge.NewLibrary(cfg.Knowledge, w.knowledgeEnv())
	w.turns.Knowledge = w.knowledge
	w.outbox = outbox.New(w.ledger, w.senders(), w.files, p.log)

	// What operators use.
	w.views = &views.Reader{Ledger: w.ledger, Files: w.files, Previews: p.previews, Markdown: markup.New()}
	w.health = &health.Monitor{
		Ledger:     w.ledger,
		Kinds:      kinds,
		Traits:     mapValues(w.adapters, channels.Adapter.Traits),
		Addressing: mapValues(cfg.Channels, addressingOf),
		AgentKinds: mapValues(cfg.Agents, func(a *agents.Agent) string { return a.Kind }),
		AgentBases: mapValues(cfg.Agents, func(a *agents.Agent) []string { return a.Knowledge }),
		Demos:      mapValues(w.adapters, visitor.HasDemo),
	}
	for _, target := range cfg.Notify {
		w.health.Notified = append(w.health.Notified, target.Operator)
	}
	w.desk = &desk.Desk{Ledger: w.ledger, Gate: w.gate, Views: w.views, Adapters: w.adapters}
	w.inbox = &inbox.Inbox{Ledger: w.ledger, Retention: cfg.AlertRetention}
	w.signIn = signin.New(w.ledger, cfg.PublicURL)
	w.accounts = accounts.New(w.ledger, w.accountSettings())

	w.hostAdapters()
	return w
}

// Ledger returns a database under a configuration's rules.
func Ledger(db *sqlstore.DB, cfg *config.Config) *ledger.Ledger {
	rules := ledger.Rules{
		Policies:      mapValues(cfg.Channels, func(c *config.Channel) *channels.Policy { return &c.Policy }),
		Subscriptions: slices.Collect(maps.Keys(cfg.Subscriptions)),
		Operators:     configuredOperators(cfg),
		Bridges:       bridgesOf(cfg),
	}
	return ledger.New(db, rules)
}

// senders returns the sender of each target of deliveries. A suspended channel has none, so its deliveries wait.
func (w *wiring) senders() map[string]outbox.Sender {
	senders := map[string]outbox.Sender{}
	for id, c := range w.cfg.Channels {
		if c.Policy.Suspended {
			continue
		}
		senders[ledger.ChannelTarget(id)] = outbox.Nowhere{}
		if c.Policy.Outlet == channels.Pushed {
			senders[ledger.ChannelTarget(id)] = c.Adapter
		}
	}
	for id, s := range w.cfg.Subscriptions {
		senders[ledger.SubscriptionTarget(id)] = outbox.Subscription{URL: string(s.URL), Scheme: s.Scheme, HTTP: w.client}
	}
	w.addBridges(senders)
	return senders
}

// hostAdapters gives the adapters that ask for it their way back into the gateway.
func (w *wiring) hostAdapters() {
	for id, adapter := range w.adapters {
		if hosted, ok := adapter.(channels.Hosted); ok {
			hosted.SetHost(w.runner(id, nil).Host())
		}
	}
}

func (w *wiring) runner(channel string, listener channels.Listener) *listeners.Runner {
	return &listeners.Runner{Ledger: w.ledger, Gate: w.gate, Channel: channel, Listener: listener, Log: w.log}
}

func mapValues[From, To any](from map[string]From, convert func(From) To) map[string]To {
	to := make(map[string]To, len(from))
	for id, value := range from {
		to[id] = convert(value)
	}
	return to
}

// Package httpapi is the gateway's HTTP surface. It translates requests and
// answers, and holds no SQL and no policy.
package httpapi

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/intake"
	"chatgateway/internal/auth"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/lib/budget"
	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/operator/gaps"
	"chatgateway/internal/operator/inbox"
	"chatgateway/internal/record/files"
	"chatgateway/internal/record/health"
	"chatgateway/internal/record/views"
	"chatgateway/internal/turns"
	"chatgateway/internal/visitor"
)

// Services are what the routes call.
type Services struct {
	Adapters map[string]channels.Adapter
	Gate     *intake.Gate
	Turns    *turns.Service
	Desk     *desk.Desk
	Views    *views.Reader
	Health   *health.Monitor
	Files    *files.Store
	Accounts *accounts.Service
	// PullAgents maps tokens to agents' ids.
	PullAgents auth.Tokens[string]
	Inbox      *inbox.Inbox
	Knowledge  knowledge.Library
	Gaps       gaps.Store
	// Visitors are the widget channels, by id.
	Visitors map[string]*visitor.Channel
	Console  Console
	Probes   Probes
	// Memory outlives a reload.
	Memory budget.Memory
	// Stopping ends when the gateway begins to stop or has reloaded, which ends long polls.
	Stopping       context.Context
	TrustedProxies []netip.Prefix
	Log            *slog.Logger
}

type server struct {
	Services
	health      healthReport
	forgeries   forgeries
	guesses     *auth.Throttle
	maxBody     map[string]int64
	forgeLog    *auth.Throttle
	ssoCalls    *auth.Throttle
	toolSchemas *mcp.SchemaCache
}

// New returns the handler of every route.
func New(services Services) http.Handler {
	s := &server{
		Services: services, maxBody: map[string]int64{},
		guesses: auth.NewThrottle(guessBurst, guessEvery), forgeLog: auth.NewThrottle(3, time.Minute),
		ssoCalls: auth.NewThrottle(ssoBurst, ssoEvery), toolSchemas: mcp.NewSchemaCache(),
	}
	for id, adapter := range s.Adapters {
		s.maxBody[id] = cmp.Or(adapter.Traits().MaxBody, defaultMaxBody)
	}
	e := echo.New()
	e.HTTPErrorHandler = s.answerError
	e.IPExtractor = clientAddress(services.TrustedProxies)
	e.Use(trackMemory, s.guard)
	s.route(e)
	return e
}

// operatorRoute adds a route under /v1 that needs an operator.
type operatorRoute func(method, path string, handle func(*call) error)

func (s *server) route(e *echo.Echo) {
	s.routeProbes(e)
	e.GET("/openapi.json", serveOpenAPI)
	e.GET("/files/:token", s.file)

	e.GET("/hooks/:channel", s.handshake)
	e.POST("/hooks/:channel", s.hook)
	e.POST("/hooks/:channel/*", s.hook)

	e.POST("/mcp", s.serveMCP)

	e.POST("/v1/agent/claim", s.claim)
	e.POST("/v1/turns/:id/reply", s.withLease(s.reply))
	e.POST("/v1/turns/:id/preview", s.withLease(s.showPreview))
	e.POST("/v1/turns/:id/renew", s.withLease(s.renew))
	e.POST("/v1/turns/:id/release", s.withLease(s.release))
	e.POST("/v1/turns/:id/fail", s.withLease(s.fail))

	operator := func(method, path string, handle func(*call) error) {
		e.Add(method, "/v1"+path, s.asOperator(handle))
	}
	const get, post, remove = http.MethodGet, http.MethodPost, http.MethodDelete
	operator(get, "/conversations", s.conversations)
	operator(get, "/conversations/:id", s.conversation)
	operator(remove, "/conversations/:id", s.forget)
	operator(get, "/conversations/:id/entries", s.entries)
	operator(remove, "/conversations/:id/entries/:seq", s.eraseEntry)
	operator(get, "/conversations/:id/preview", s.preview)
	operator(post, "/markdown", s.markdown)
	operator(get, "/conversations/:id/turns", s.conversationTurns)
	operator(get, "/conversations/:id/takeovers", s.takeovers)
	for _, action := range []handoff.Action{handoff.Takeover, handoff.Handback, handoff.Dismiss, handoff.Close} {
		operator(post, "/conversations/:id/"+string(action), s.change(action))
	}
	operator(post, "/conversations/:id/reopen", byID(s.Desk.Reopen))
	operator(post, "/conversations/:id/messages", s.message)
	operator(post, "/conversations/:id/ban", s.ban(s.Desk.Ban))
	operator(remove, "/conversations/:id/ban", s.ban(s.Desk.Unban))
	operator(post, "/conversations/:id/release", byID(s.Desk.ReleaseHeld))
	operator(get, "/held", s.held)
	operator(get, "/bans", s.bans)
	operator(remove, "/bans/:id", s.lift)
	operator(get, "/deliveries", listWork(s.Views.Deliveries))
	operator(post, "/deliveries/:id/approve", s.approve)
	operator(post, "/deliveries/:id/withdraw", byID(s.Desk.Withdraw))
	operator(post, "/deliveries/:id/retry", s.retryDelivery)
	operator(get, "/turns", listWork(s.Views.Turns))
	operator(post, "/turns/:id/retry", byID(s.Desk.RetryTurn))
	operator(post, "/turns/retry", inBulk(s, "retried", s.Views.StrandedTurns, s.Desk.RetryTurn))
	operator(post, "/deliveries/retry", inBulk(s, "retried", s.Views.StoppedDeliveries, s.Desk.RetryAsItWas))
	operator(get, "/agents", s.agents)
	operator(get, "/channels", s.channels)
	operator(get, "/channels/:id/events", s.events)

	s.routeTriage(operator)
	s.routeContacts(operator)
	s.routeQuarantine(operator)
	s.routeInbox(operator)
	s.routeKnowledge(e, operator)
	s.routeVisitors(e)
	s.routeConsole(e, operator)
	s.routeAccounts(e, operator)
}

// untilStopping returns a context that also ends when the gateway stops or reloads.
func (s *server) untilStopping(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	unregister := context.AfterFunc(s.Stopping, cancel)
	return ctx, func() {
		unregister()
		cancel()
	}
}

// clientAddress believes X-Forwarded-For from the listed proxies and from nobody else.
func clientAddress(proxies []netip.Prefix) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, p := range proxies {
		masked := p.Masked().Addr()
		network := &net.IPNet{IP: masked.AsSlice(), Mask: net.CIDRMask(p.Bits(), masked.BitLen())}
		trust = append(trust, echo.TrustIPRange(network))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

func address(c echo.Context) netip.Addr {
	addr, _ := netip.ParseAddr(c.RealIP()) // clients without one share the zero address
	return addr
}

package a2a

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
)

const (
	cardPath = "/.well-known/agent-card.json"
	jsonRPC  = "JSONRPC"
)

// offer is the way to call an agent that its card names.
type offer struct {
	url     *url.URL
	dialect dialect
	tenant  string
	streams bool
}

// connect reads the card anew for each turn, so that an agent can be upgraded without a restart here.
func (a *agent) connect(ctx context.Context) (peer, error) {
	card, err := agents.FirstDocument(a.service.Get(ctx, a.card))
	if err != nil {
		return peer{}, agents.Explain(err, explainCard)
	}
	way, err := offerOf(card, a.card)
	if err != nil {
		return peer{}, err
	}
	service := a.service
	if way.url.Scheme != a.card.Scheme || way.url.Host != a.card.Host {
		service = service.WithoutCredentials()
	}
	return peer{way, service.With("A2A-Version", way.dialect.version)}, nil
}

// offerOf picks the newest version that a card offers over JSON-RPC.
func offerOf(card gjson.Result, cardURL *url.URL) (offer, error) {
	way, address := offer{dialect: olderDialect(), streams: card.Get("capabilities.streaming").Bool()}, ""
	if cmp.Or(card.Get("preferredTransport").Str, jsonRPC) == jsonRPC {
		address = card.Get("url").Str
	}
	address = cmp.Or(address, card.Get(`additionalInterfaces.#(transport=="JSONRPC").url`).Str)
	for _, listed := range card.Get(`supportedInterfaces.#(protocolBinding=="JSONRPC")#`).Array() {
		version := listed.Get("protocolVersion").Str
		if strings.HasPrefix(version, "1") {
			way.dialect, way.tenant, address = currentDialect(), listed.Get("tenant").Str, listed.Get("url").Str
			break
		}
		if strings.HasPrefix(version, "0.3") {
			address = listed.Get("url").Str
		}
	}
	var err error
	if way.url, err = cardURL.Parse(address); err != nil || address == "" {
		const reason = "the agent's card names no JSON-RPC address for A2A 1.0 or 0.3; " +
			"check that url leads to its card, and switch that transport on"
		return way, &agents.Failure{Reason: reason, Permanent: true}
	}
	if isListeningAddress(way.url.Hostname(), cardURL.Hostname()) {
		way.url.Scheme, way.url.Host = cardURL.Scheme, cardURL.Host
	}
	return way, nil
}

// isListeningAddress reports a host that means something only on the agent's own machine, as in a container's card.
func isListeningAddress(host, configured string) bool {
	address, _ := netip.ParseAddr(host)
	return host != configured && (host == "localhost" || address.IsLoopback() || address.IsUnspecified())
}

func explainCard(r *agents.Refusal) *agents.Failure {
	switch {
	case r.Unauthorized():
		return r.GiveUp("its card needs the right api_key or headers")
	case r.Permanent:
		return r.GiveUp("url must be the agent's card, or the address under which " + cardPath + " lies")
	default:
		return r.Unexplained()
	}
}

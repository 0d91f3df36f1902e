package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
)

const defaultWorkMemoryMiB = 512

// file is the top level as it is written.
type file struct {
	Listen         string          `yaml:"listen"`
	PublicURL      string          `yaml:"public_url" validate:"omitempty,http_url"`
	Database       channels.Secret `yaml:"database" validate:"required"`
	TrustedProxies []string        `yaml:"trusted_proxies"`
	MetricsToken   channels.Secret `yaml:"metrics_token"`
	WorkMemoryMiB  int64           `yaml:"work_memory_mib" validate:"min=64,max=1048576"`
	TLS            *node           `yaml:"tls" validate:"-"`
	OIDC           *node           `yaml:"oidc" validate:"-"`
	Operators      *node           `yaml:"operators" validate:"-"`
	Knowledge      *node           `yaml:"knowledge" validate:"-"`
	Agents         *node           `yaml:"agents" validate:"-"`
	Channels       *node           `yaml:"channels" validate:"-"`
	Bridges        *node           `yaml:"bridges" validate:"-"`
	Hours          *node           `yaml:"hours" validate:"-"`
	Subscriptions  *node           `yaml:"subscriptions" validate:"-"`
	Notify         *node           `yaml:"notify" validate:"-"`
	AlertRetention time.Duration   `yaml:"alert_retention"`
}

func defaultFile() file {
	return file{
		Listen: "127.0.0.1:8080", Database: "data/gateway.db", WorkMemoryMiB: defaultWorkMemoryMiB,
		AlertRetention: defaultAlertRetention,
	}
}

// builder makes a [Config] of a file's tree, section by section, and gathers every fault on the way.
type builder struct {
	*Loader
	*decoder
	config Config
	// The ids as written, so that a fault in one thing does not make faults of the references to it.
	channelIDs, agentIDs, knowledgeIDs []string
	// tokens maps each bearer token to the key that has it.
	tokens map[channels.Secret]string
	// accounts maps each kind and user id to the operator who has it.
	accounts map[[2]string]string
	// emails maps each folded address to the operator who has it.
	emails map[string]string
}

func newBuilder(l *Loader, dir string) *builder {
	return &builder{
		Loader:   l,
		decoder:  newDecoder(dir, l.LookUp),
		tokens:   map[channels.Secret]string{},
		accounts: map[[2]string]string{},
		emails:   map[string]string{},
	}
}

func (b *builder) build(root *node) {
	f := defaultFile()
	b.section(root, "", &f)
	b.server(root, f)
	if f.Channels != nil {
		b.channelIDs = f.Channels.keys
	}
	if f.Agents != nil {
		b.agentIDs = f.Agents.keys
	}
	if f.Knowledge != nil {
		b.knowledgeIDs = f.Knowledge.keys
	}
	if len(b.channelIDs) == 0 {
		b.fault(root.lineOf("channels"), "channels", "no channel is configured, so nothing could arrive; add one")
	}
	c := &b.config
	c.OIDC, c.Kinds = b.oidc(f.OIDC), sortedKeys(b.Channels)
	c.Operators = each(b, f.Operators, "operators", b.operator)
	c.Knowledge = each(b, f.Knowledge, "knowledge", b.knowledge)
	c.Agents = each(b, f.Agents, "agents", b.agent)
	c.Bridges = each(b, f.Bridges, "bridges", b.bridge)
	c.Channels = each(b, f.Channels, "channels", b.channel)
	b.checkBridges(f.Bridges)
	b.checkEmailVia(f.Channels)
	c.Subscriptions = each(b, f.Subscriptions, "subscriptions", b.subscription)
	c.Notify = each(b, f.Notify, "notify", b.notifyTarget)
	c.AlertRetention = f.AlertRetention
	if f.Hours != nil {
		hours := b.hours(f.Hours)
		for _, channel := range c.Channels {
			channel.Policy.NextOpen = hours.nextOpen
		}
		for _, target := range c.Notify {
			target.NextOpen = hours.nextOpen
		}
	}
}

// each builds the entries of a mapping by id, leaving out those that build returns nil for.
func each[T any](b *builder, n *node, path string, build func(id string, n *node, path string) *T) map[string]*T {
	built := map[string]*T{}
	if n == nil || !b.isMapping(n, path) {
		return built
	}
	for i, id := range n.keys {
		if !auth.IsID(id) {
			b.fault(n.items[i].line, join(path, id), "an id is %s", auth.IDRule)
		}
		if item := build(id, n.items[i], join(path, id)); item != nil {
			built[id] = item
		}
	}
	return built
}

// known reports each name that is not among the ids of what it refers to.
func (b *builder) known(n *node, path, key string, names, ids []string) {
	var problems []string
	for _, name := range names {
		if !slices.Contains(ids, name) {
			problems = append(problems, fmt.Sprintf("%q is unknown; %s", name, suggest(name, ids)))
		}
	}
	if len(problems) > 0 {
		b.faultAt(n, path, key, "%s", strings.Join(problems, " Also, "))
	}
}

// claimToken sees that no two holders share a bearer token.
func (b *builder) claimToken(n *node, path string, token channels.Secret) {
	if other, taken := b.tokens[token]; taken && token != "" {
		b.faultAt(n, path, "token", "is also the token of %s; give each its own", other)
	}
	b.tokens[token] = path
}

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

package config

import (
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

// ChannelKind makes the adapters of one kind of channel.
type ChannelKind struct {
	// start returns a pointer to fresh settings, and the constructor that reads them.
	start func() (settings any, build func(channels.Env) (channels.Adapter, error))
}

// ChannelOf returns the kind that a constructor makes.
func ChannelOf[S any](construct func(S, channels.Env) (channels.Adapter, error)) ChannelKind {
	return ChannelKind{bind(construct)}
}

// AgentKind makes the callers of one kind of pushed agent.
type AgentKind struct {
	start func() (settings any, build func(agents.Env) (agents.Caller, error))
	// CancelGrace is the kind's default for that setting.
	CancelGrace   time.Duration
	readsPassages bool
}

// WithKnowledge returns the kind as one that reads a turn's passages.
func (k AgentKind) WithKnowledge() AgentKind {
	k.readsPassages = true
	return k
}

// AgentOf returns the kind that a constructor makes.
func AgentOf[S any](construct func(S, agents.Env) (agents.Caller, error), cancelGrace time.Duration) AgentKind {
	return AgentKind{start: bind(construct), CancelGrace: cancelGrace}
}

func bind[S, E, T any](construct func(S, E) (T, error)) func() (any, func(E) (T, error)) {
	return func() (any, func(E) (T, error)) {
		settings := new(S)
		return settings, func(env E) (T, error) { return construct(*settings, env) }
	}
}

type kindKey struct {
	Kind string `yaml:"kind"`
}

// kind returns the section's kind if it is one of those given.
func (b *builder) kind(n *node, path string, kinds []string) (string, bool) {
	var k kindKey
	b.fields(n, path, false, &k)
	if k.Kind == "" {
		b.fault(n.line, join(path, "kind"), "is missing; use one of: %s", strings.Join(kinds, ", "))
	}
	b.known(n, path, "kind", []string{k.Kind}, kinds)
	return k.Kind, slices.Contains(kinds, k.Kind)

}

package metrics

import (
	"context"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"chatgateway/internal/auth"
	"chatgateway/internal/record/health"
)

// readHealth gives what the API does. If the store cannot be read, store_up says so.
func readHealth(ctx context.Context, monitor *health.Monitor, visible func(channel string) bool) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	channelHealth := gauge(registry, "channel_health",
		"1 for the channel's health, and 0 for the others.", "channel", "health")
	agentHealth := gauge(registry, "agent_health", "1 for the agent's health, and 0 for the others.", "agent", "health")
	since := gauge(registry, "problem_since_seconds", "When a channel's problem began, as Unix time.", "channel", "cause")
	healths := []string{health.Healthy, health.Degraded, health.Down}

	channels, _ := monitor.Channels(ctx, &auth.Operator{})
	for _, c := range channels {
		setState(channelHealth, c.ID, c.Health, append(healths, health.Suspended, health.Removed))
		for _, problem := range c.Problems {
			since.WithLabelValues(c.ID, problem.Cause).Set(float64(problem.Since.Unix()))
		}
	}
	agents, _ := monitor.Agents(ctx, &auth.Operator{})
	for _, a := range agents {
		if slices.ContainsFunc(a.Channels, visible) {
			setState(agentHealth, a.ID, a.Health, healths)
		}
	}
	return registry
}

func setState(values *prometheus.GaugeVec, id, present string, states []string) {
	for _, state := range states {
		values.WithLabelValues(id, state).Set(0)
	}
	values.WithLabelValues(id, present).Set(1)
}

func gauge(registry *prometheus.Registry, name, help string, labels ...string) *prometheus.GaugeVec {
	values := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "gateway_" + name, Help: help}, labels)
	registry.MustRegister(values)
	return values
}

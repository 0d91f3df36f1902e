package httpapi

import (
	"context"
	"sync"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/record/health"
)

const (
	// Anyone may ask for readiness, so health is read no more often than this.
	healthEvery = time.Second
	// Anyone may forge a request, so a channel's are stored no more often than this.
	forgedEvery = 10 * time.Second
)

// readiness names what is not healthy. The causes are for operators.
type readiness struct {
	Status   string            `json:"status"`
	Channels map[string]string `json:"channels,omitempty"`
	Agents   map[string]string `json:"agents,omitempty"`
}

type healthReport struct {
	mu     sync.Mutex
	readAt time.Time
	last   readiness
}

// readiness leaves out what it cannot read, since a node that can write should take events.
func (h *healthReport) readiness(ctx context.Context, monitor *health.Monitor) readiness {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.readAt) < healthEvery {
		return h.last
	}
	h.readAt, h.last = time.Now(), readiness{"ready", map[string]string{}, map[string]string{}}
	channels, _ := monitor.Channels(ctx, &auth.Operator{})
	for _, c := range channels {
		if c.Health == health.Degraded || c.Health == health.Down {
			h.last.Channels[c.ID] = c.Health
		}
	}
	agents, _ := monitor.Agents(ctx, &auth.Operator{})
	for _, a := range agents {
		if a.Health != health.Healthy {
			h.last.Agents[a.ID] = a.Health
		}
	}
	return h.last
}

// forgeries holds when each channel's wrong signatures were last stored.
type forgeries struct {
	mu      sync.Mutex
	notedAt map[string]time.Time
}

func (f *forgeries) due(channel string, now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.notedAt[channel]) < forgedEvery {
		return false
	}
	if f.notedAt == nil {
		f.notedAt = map[string]time.Time{}
	}
	f.notedAt[channel] = now
	return true
}

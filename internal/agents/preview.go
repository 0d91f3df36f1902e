package agents

import (
	"sync/atomic"

	"chatgateway/internal/agents/modeltext"
	"chatgateway/internal/lib/payload"
)

// Previewer judges one agent's unfinished texts. It is safe for concurrent use.
type Previewer struct {
	// reasonsFirst says that an answer has begun inside reasoning, with nothing to mark that.
	reasonsFirst atomic.Bool
}

// Showable returns as much of an unfinished text as is surely answer.
func (p *Previewer) Showable(text string) string {
	text = payload.Clean(text)
	ended, unopened := modeltext.ReasoningEnd(text)
	if unopened {
		p.reasonsFirst.Store(true)
	}
	if p.reasonsFirst.Load() && !ended {
		return ""
	}
	answer, _, _ := withoutMarkers(modeltext.Beginning(text))
	return answer
}

// Show previews a model's whole text so far. It is cheap, and never waits.
func (t Turn) Show(text string) {
	if t.Gateway.Show != nil {
		t.Gateway.Show(text)
	}
}

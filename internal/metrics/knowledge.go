package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"chatgateway/internal/knowledge"
)

func readKnowledge(library knowledge.Library) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	state := gauge(registry, "knowledge_state", "1 for the base's state, and 0 for the others.", "base", "state")
	passages := gauge(registry, "knowledge_passages", "Passages that can be found.", "base")
	skipped := gauge(registry, "knowledge_skipped", "Files and pages that could not be read.", "base")
	embedding := gauge(registry, "knowledge_embeddings_up", "1 unless the last call for embeddings failed.", "base")
	for _, s := range library.Statuses() {
		setState(state, s.ID, s.State, []string{knowledge.Reading, knowledge.Ready, knowledge.Failed})
		passages.WithLabelValues(s.ID).Set(float64(s.Passages))
		skipped.WithLabelValues(s.ID).Set(float64(s.SkippedCount))
		if s.Embeddings != nil && s.Embeddings.Error == "" {
			embedding.WithLabelValues(s.ID).Set(1)
		} else if s.Embeddings != nil {
			embedding.WithLabelValues(s.ID).Set(0)
		}
	}
	return registry
}

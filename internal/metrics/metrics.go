// Package metrics turns the gateway's samples and queues into Prometheus metrics.
// Its labels are configured channels and agents, and fixed words, so nothing from outside can add a series.
package metrics

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"chatgateway/internal/knowledge"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/signin"
	"chatgateway/internal/record/health"
	"chatgateway/sqlstore"
)

// ContentType is the type of what [Metrics.Write] writes.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Metrics holds one process's counts. They outlive a reload.
type Metrics struct {
	registry  *prometheus.Registry
	observers map[string]func(sqlstore.Sample)
}

// New returns metrics that have seen nothing yet.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector())
	m.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	sizes := prometheus.ExponentialBuckets(1, 2, 9)
	seconds := []float64{.005, .025, .1, .25, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600}
	m.observers = map[string]func(sqlstore.Sample){
		ledger.SampleEvent:    m.counter("events_total", "Events by what became of them.", "outcome"),
		ledger.SampleDecision: m.counter("decisions_total", "Agent messages by what the fence said.", "decision"),
		ledger.SampleHandoff:  m.counter("handoffs_total", "Changes of handoff.", "action"),
		ledger.SampleRating:   m.counter("ratings_total", "Ratings by their first score.", "score"),
		ledger.SampleGap:      m.counter("gaps_total", "Turns that the knowledge had no answer for."),
		ledger.SampleTool:     m.counter("tool_calls_total", "Calls of the owner's tools, at their start and end.", "stage"),
		ledger.SampleTurn:     m.histogram("turn_seconds", "Time from a turn's creation to its end.", seconds, "state"),
		ledger.SampleDelivery: m.histogram("delivery_seconds",
			"Time from a delivery's creation to its end.", seconds, "state"),
		ledger.SampleBatch: m.histogram("batch_size", "Events that shared a commit.", sizes),
		signin.Sample:      m.signIns(),
	}
	return m
}

func (m *Metrics) counter(name, help string, outcome ...string) func(sqlstore.Sample) {
	labels := append([]string{"channel"}, outcome...)
	options := prometheus.CounterOpts{Name: "gateway_" + name, Help: help}
	counts := prometheus.NewCounterVec(options, labels)
	m.registry.MustRegister(counts)
	return func(s sqlstore.Sample) { counts.WithLabelValues([]string{s.Channel, s.Outcome}[:len(labels)]...).Inc() }
}

func (m *Metrics) signIns() func(sqlstore.Sample) {
	options := prometheus.CounterOpts{Name: "gateway_sign_ins_total", Help: "Sign-ins by their way, and whether refused."}
	counts := prometheus.NewCounterVec(options, []string{"outcome"})
	m.registry.MustRegister(counts)
	return func(s sqlstore.Sample) { counts.WithLabelValues(s.Outcome).Inc() }
}

func (m *Metrics) histogram(name, help string, buckets []float64, outcome ...string) func(sqlstore.Sample) {
	labels := append([]string{"channel"}, outcome...)
	options := prometheus.HistogramOpts{Name: "gateway_" + name, Help: help, Buckets: buckets}
	values := prometheus.NewHistogramVec(options, labels)
	m.registry.MustRegister(values)
	return func(s sqlstore.Sample) {
		values.WithLabelValues([]string{s.Channel, s.Outcome}[:len(labels)]...).Observe(s.Value)
	}
}

// Observe takes a sample.
func (m *Metrics) Observe(s sqlstore.Sample) {
	if observe := m.observers[s.Name]; observe != nil {
		observe(s)
	}
}

// Write writes every metric of the process, and of the channels that visible allows.
// If the store cannot be read it says so, and leaves the queues out.
func (m *Metrics) Write(
	ctx context.Context, out io.Writer, monitor *health.Monitor, library knowledge.Library, visible func(string) bool,
) error {
	sources := prometheus.Gatherers{
		m.registry, readQueues(ctx, monitor.Ledger), readHealth(ctx, monitor, visible), readKnowledge(library),
	}
	families, err := sources.Gather()
	if err != nil {
		return fmt.Errorf("gather the metrics: %w", err)
	}
	hiddenLabel := func(label *dto.LabelPair) bool { return label.GetName() == "channel" && !visible(label.GetValue()) }
	hidden := func(metric *dto.Metric) bool { return slices.ContainsFunc(metric.Label, hiddenLabel) }
	for _, family := range families {
		family.Metric = slices.DeleteFunc(family.Metric, hidden)
		if len(family.Metric) == 0 {
			continue
		}
		if _, err := expfmt.MetricFamilyToText(out, family); err != nil {
			return fmt.Errorf("write the metric %s: %w", family.GetName(), err)
		}
	}
	return nil
}

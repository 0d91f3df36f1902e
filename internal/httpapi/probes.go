package httpapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"chatgateway/internal/auth"
	"chatgateway/internal/metrics"
	"chatgateway/internal/operator/accounts"
)

const (
	probeTimeout  = 3 * time.Second
	scrapeTimeout = 8 * time.Second
)

// Probes are what tells how the gateway is.
type Probes struct {
	// Ready fails while the store cannot write.
	Ready func(context.Context) error
	// Metrics writes those of the visible channels.
	Metrics func(ctx context.Context, out io.Writer, visible func(channel string) bool) error
	// Scrapers may read the metrics and nothing else.
	Scrapers auth.Tokens[*auth.Operator]
	// Refused hears of an event that never reached intake.
	Refused func(channel, code string)
	// Forged stores that a channel has had requests with a wrong signature.
	Forged func(ctx context.Context, channel string) error
}

type status struct {
	Status string `json:"status"`
}

func (s *server) routeProbes(e *echo.Echo) {
	methods := []string{http.MethodGet, http.MethodHead}
	e.Match(methods, "/healthz", func(c echo.Context) error { return answer(c, http.StatusOK, status{"ok"}) })
	e.Match(methods, "/readyz", s.ready)
	e.GET("/metrics", s.metrics)
}

func (s *server) ready(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), probeTimeout)
	defer cancel()
	if err := s.Probes.Ready(ctx); err != nil {
		return err
	}
	return answer(c, http.StatusOK, s.health.readiness(ctx, s.Health))
}

func (s *server) metrics(c echo.Context) error {
	reader, err := authenticateStored(s, c, "the metrics_token or an operator's", s.metricsReader)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), scrapeTimeout)
	defer cancel()
	var body bytes.Buffer
	if err := s.Probes.Metrics(ctx, &body, reader.May); err != nil {
		return err
	}
	return send(c, http.StatusOK, metrics.ContentType, body.Bytes())
}

func (s *server) metricsReader(ctx context.Context, token string) (*auth.Operator, bool, error) {
	if scraper, ok := s.Probes.Scrapers.Holder(token); ok {
		return scraper, true, nil
	}
	caller, found, err := s.Accounts.Holder(ctx, token)
	return accounts.OperatorOf(caller.Member), found, err
}

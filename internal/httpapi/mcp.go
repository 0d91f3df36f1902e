package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/assistant"
)

// serveMCP answers one message of an operator's assistant. It keeps no session, so any node can answer the next.
func (s *server) serveMCP(c echo.Context) error {
	r := c.Request()
	if origin := r.Header.Get("Origin"); origin != "" && origin != s.Console.PublicURL {
		const detail = "another site's pages may not call this; connect an assistant directly"
		return &problem{Status: http.StatusForbidden, Code: "cross_origin", Detail: detail}
	}
	caller, err := s.bearerOf(c)
	if err != nil {
		return err
	}
	body, err := s.readBody(c, s.Memory.Bodies, defaultMaxBody)
	if err == nil {
		err = awaitWork(c, s.Memory.Pages, pageCost)
	}
	if err != nil {
		return err
	}
	tools := assistant.Assistant{
		Desk: s.Desk, Views: s.Views, Knowledge: s.Knowledge,
		Operator: accounts.OperatorOf(caller.Member), ReadOnly: caller.ReadOnly,
		Explain: func(err error) error { return errors.New(s.problemOf(err, c).Detail) },
	}
	server := func(*http.Request) *mcp.Server { return tools.Server(s.toolSchemas) }
	// The token guards against a rebound name, and a proxy on this machine passes on a public Host.
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true}
	read := r.Clone(r.Context())
	read.Body = io.NopCloser(bytes.NewReader(body))
	mcp.NewStreamableHTTPHandler(server, options).ServeHTTP(c.Response(), read)
	return nil
}

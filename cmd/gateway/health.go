package main

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/httpcall"
)

// healthCommand is the health check of a container that has no shell and no curl.
func healthCommand(source *configSource) *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use: "health", Short: "Exit with 0 if a running gateway is ready", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if base == "" {
				cfg, err := source.load(app.NewLoader(slog.New(slog.DiscardHandler)))
				if err != nil {
					return err
				}
				base = config.LocalURL(cfg.Listen)
			}
			return callGateway(cmd, httpcall.Request{Method: http.MethodGet, URL: strings.TrimRight(base, "/") + "/readyz"})
		},
	}
	cmd.Flags().StringVar(&base, "url", "", "the gateway's address (default: from listen)")
	return cmd
}

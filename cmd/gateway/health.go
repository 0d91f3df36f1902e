package main

import (
	"net/http"

	"github.com/spf13/cobra"

	"chatgateway/internal/config"
	"chatgateway/internal/lib/httpcall"
)

// healthCommand is the health check of a container that has no shell and no curl.
func healthCommand(source *configSource) *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use: "health", Short: "Exit with 0 if a running gateway is ready", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			cfg := &config.Config{}
			if namedURL(base) == "" {
				if cfg, err = source.loadInUse(); err != nil {
					return err
				}
			}
			return newClient(cfg, base).show(cmd, httpcall.Request{Method: http.MethodGet, URL: "/readyz"})
		},
	}
	cmd.Flags().StringVar(&base, "url", "", urlHelp)
	return cmd
}

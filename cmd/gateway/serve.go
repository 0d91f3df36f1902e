package main

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/lib/connections"
)

func serveCommand(source *configSource) *cobra.Command {
	var level, format string
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the gateway", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log, err := newLogger(cmd.ErrOrStderr(), level, format)
			if err != nil {
				return err
			}
			return serve(cmd, source, log)
		},
	}
	cmd.Flags().StringVar(&level, "log-level", "info", "debug, info, warn or error")
	cmd.Flags().StringVar(&format, "log-format", "text", "text or json")
	return cmd
}

func newLogger(out io.Writer, levelName, format string) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(levelName)) != nil {
		return nil, fmt.Errorf("--log-level is %q; use debug, info, warn or error", levelName)
	}
	switch options := (&slog.HandlerOptions{Level: level}); format {
	case "text":
		return slog.New(slog.NewTextHandler(out, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(out, options)), nil
	}
	return nil, fmt.Errorf("--log-format is %q; use text or json", format)
}

func serve(cmd *cobra.Command, source *configSource, log *slog.Logger) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	app.PaceCollector()
	loader := app.NewLoader(log)
	cfg, err := source.load(loader)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		const cure = "stop what uses that address, or choose another with listen (for the demo: GATEWAY_LISTEN)"
		return fmt.Errorf("%w; %s", err, cure)
	}
	defer listener.Close()
	local := cfg.LocalURL(listener.Addr().String())
	bound := func(cfg *config.Config) *config.Config {
		if cfg.PublicURL == cfg.LocalURL(cfg.Listen) {
			cfg.PublicURL = local // the port may have been 0
		}
		return cfg
	}
	gateway, err := app.Open(cmd.Context(), bound(cfg), loader.HTTP, log)
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // an idle gateway would otherwise keep the garbage of its start for minutes
	log.Info("listening", "url", local, "version", describeVersion(), "channels", slices.Sorted(maps.Keys(cfg.Channels)),
		"max_connections", connections.Cap())
	if source.isDemo() {
		welcomeToDemo(cmd, gateway, local)
	} else {
		welcome(cmd, log, gateway, cfg, source.path)
	}

	served := make(chan error, 1)
	go func() { served <- gateway.Serve(cmd.Context(), listener) }()
	for {
		select {
		case err := <-served:
			if err == nil {
				log.Info("stopped")
			}
			return err
		case <-hangups:
		}
		cfg, err := source.load(loader)
		if err == nil {
			err = gateway.Reload(bound(cfg))
		}
		if err != nil {
			log.Error("the configuration was not reloaded, and the old one stays", "error", err)
		} else {
			log.Info("reloaded", "channels", slices.Sorted(maps.Keys(cfg.Channels)))
		}
	}
}

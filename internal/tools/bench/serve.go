package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/pprof"
	"time"

	"chatgateway/internal/app"
	"chatgateway/webhooks"
)

// serve is the benchmark as its own child: a baseline, or a gateway under the profiler.
func serve(ctx context.Context, role, profiles, database string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	announce := func() { fmt.Fprintf(os.Stderr, "http://%s\n", listener.Addr()) }
	if role == "gateway" {
		return serveProfiled(ctx, listener, profiles, announce)
	}
	open := floor
	switch role {
	case "obvious":
		open = obvious
	case "insert":
		open = func() (sink, error) { return bareInsert(database) }
	}
	store, err := open()
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/hooks/app", hook(standardScheme(), store))
	routes.Handle("/hooks/repo", hook(githubScheme(), store))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	announce()
	if err := http.Serve(listener, routes); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func hook(scheme *webhooks.Scheme, store sink) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := make([]byte, r.ContentLength)
		_, readErr := io.ReadFull(r.Body, body)
		proof, err := scheme.Verify(webhooks.Request{Header: r.Header, Body: body}, time.Now())
		err = errors.Join(readErr, err)
		if err == nil {
			err = store(proof.ID, body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusAccepted)
	}
}

func serveProfiled(ctx context.Context, listener net.Listener, profiles string, announce func()) error {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	app.PaceCollector()
	loader := app.NewLoader(log)
	cfg, err := loader.Load("gateway.yaml")
	if err != nil {
		return err
	}
	profile, err := os.CreateTemp(profiles, time.Now().Format("150405-*.prof"))
	if err != nil {
		return err
	}
	defer profile.Close()
	if err := pprof.StartCPUProfile(profile); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	gateway, err := app.Open(ctx, cfg, loader.HTTP, log)
	if err != nil {
		return err
	}
	announce()
	return gateway.Serve(ctx, listener)
}

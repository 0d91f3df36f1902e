package app

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"chatgateway/internal/httpapi"
	"chatgateway/internal/lib/connections"
)

const (
	maxHeaderBytes = 32 << 10
	headerTimeout  = 5 * time.Second
	// readTimeout covers requests whose body no route reads. A route that does read one sets its own.
	readTimeout = 15 * time.Second
	idleTimeout = 2 * time.Minute
	// An HTTP/2 connection may have this many requests, and this many bytes of them that no route has read yet.
	maxStreams = 32
	maxUnread  = 256 << 10
)

// Serve answers on listener until ctx ends. It then lets what is under way
// finish for a few seconds, and closes the database.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	defer a.endCalls()
	defer context.AfterFunc(ctx, a.stop)()
	capped := connections.Limit(listener, connections.Cap(), a.log)
	server := &http.Server{
		Handler:           http.HandlerFunc(a.route),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		ConnState:         capped.Track,
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: maxStreams, MaxReceiveBufferPerConnection: maxUnread},
		// It tells of clients' failed handshakes, which anyone can cause.
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelDebug),
	}
	var failure error
	a.running.Go(func() {
		defer a.stop()
		if err := a.accept(server, capped); !errors.Is(err, http.ErrServerClosed) {
			failure = err
		}
	})

	<-a.life.Done()
	if server.Shutdown(a.calls) != nil {
		_ = server.Close() // whatever is cut off was not acknowledged
	}
	a.reloading.Lock()
	defer a.reloading.Unlock()
	a.running.Wait()
	return errors.Join(failure, a.store.Close())
}

func (a *App) accept(server *http.Server, listener net.Listener) error {
	if a.current.Load().cfg.Certificate == nil {
		return server.Serve(listener)
	}
	server.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		return a.current.Load().cfg.Certificate, nil
	}}
	return server.ServeTLS(listener, "", "")
}

// route hands a request to the configuration that is now at work.
func (a *App) route(w http.ResponseWriter, r *http.Request) { a.current.Load().handler.ServeHTTP(w, r) }

// Routes lists what the gateway answers, as in "GET /v1/conversations/:id".
func (a *App) Routes() []string { return httpapi.Routes(a.current.Load().handler) }

// Package config loads and validates a configuration file. It knows no kind of
// channel or agent: those are passed in.
package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/auth"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/operator/notify"
	"chatgateway/internal/operator/sso"
	"chatgateway/webhooks"
)

// Config is a valid configuration, with its adapters and callers built.
type Config struct {
	Listen string
	// PublicURL has no trailing slash.
	PublicURL string
	// Database is an absolute path or a URL, which may hold a password.
	Database       channels.Secret
	TrustedProxies []netip.Prefix
	MetricsToken   channels.Secret
	// WorkMemory is how many bytes the bodies, answers and downloads under way may hold.
	WorkMemory int64
	// Certificate is set if the gateway speaks TLS itself.
	Certificate *tls.Certificate

	// OIDC is set if there is single sign-on.
	OIDC *sso.Settings
	// Kinds are those of channel that the loader knows, configured or not.
	Kinds []string

	Operators     map[string]*Operator
	Knowledge     map[string]*knowledge.Settings
	Agents        map[string]*agents.Agent
	Channels      map[string]*Channel
	Bridges       map[string]*Bridge
	Subscriptions map[string]*Subscription
	Notify        map[string]*notify.Target
	// AlertRetention is how long alerts are kept. Zero is for ever.
	AlertRetention time.Duration
}

// Operator is a configured operator.
type Operator struct {
	auth.Operator
	Token channels.Secret
	// Email is how single sign-on first knows them.
	Email string
	// Accounts maps a kind of channel to their user id there.
	Accounts map[string]string
}

// Channel is a configured channel.
type Channel struct {
	Kind    string
	Adapter channels.Adapter
	Policy  channels.Policy
	// Roster is whom the adapter takes for operators. A running gateway keeps it up to date.
	Roster *auth.Roster
}

// Subscription is a program that hears of lifecycle events.
type Subscription struct {
	URL    channels.Secret
	Scheme *webhooks.Scheme
}

// Loader reads configurations.
type Loader struct {
	Channels map[string]ChannelKind
	Agents   map[string]AgentKind
	// LookUp reads the environment.
	LookUp func(string) (string, bool)
	HTTP   *http.Client
	Log    *slog.Logger
}

// Load reads a file. If the file is readable but wrong, the error is a [*Faults].
func (l *Loader) Load(path string) (*Config, error) {
	raw, err := os.ReadFile(path)
	switch {
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("read the configuration: %w; run this as the gateway's user", err)
	case err != nil:
		return nil, fmt.Errorf("read the configuration: %w; `gateway init` writes one", err)
	}
	return l.Parse(path, raw)
}

// Parse reads a configuration as if it were the file at path.
func (l *Loader) Parse(path string, raw []byte) (*Config, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	root, repeats, err := parseTree(payload.Text(raw))
	if fault, ok := errors.AsType[Fault](err); ok {
		return nil, &Faults{path, []Fault{fault}}
	}
	b := newBuilder(l, dir)
	b.faults = repeats
	b.build(root)
	if len(b.faults) > 0 {
		slices.SortStableFunc(b.faults, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
		return nil, &Faults{path, b.faults}
	}
	return &b.config, nil
}

// Package sso asks an OpenID Connect provider who someone is. Whether they may enter is for package accounts.
package sso

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/operator/accounts"
)

// CallbackPath is where the provider sends the browser back to, under the public address.
const CallbackPath = "/v1/sso/callback"

const (
	callTimeout = 10 * time.Second
	maxAnswer   = 1 << 20
	maxQuoted   = 300
)

// ErrProvider says that the provider could not be asked, or that its answer does not hold.
var ErrProvider = errors.New("single sign-on failed")

// Settings are the keys under oidc.
type Settings struct {
	Issuer       string          `yaml:"issuer" validate:"required,http_url"`
	ClientID     string          `yaml:"client_id" validate:"required"`
	ClientSecret channels.Secret `yaml:"client_secret" validate:"required"`
}

// Provider is the configured provider. It is first called when someone signs in, so its outage stops nothing else.
type Provider struct {
	settings   Settings
	callback   string
	client     *http.Client
	discovered atomic.Pointer[oidc.Provider]
}

// New returns the provider of a gateway at publicURL.
func New(settings Settings, publicURL string, client *http.Client) *Provider {
	bounded := *client
	bounded.Timeout, bounded.Transport = callTimeout, boundedTransport{client.Transport}
	return &Provider{settings: settings, callback: publicURL + CallbackPath, client: &bounded}
}

type boundedTransport struct{ inner http.RoundTripper }

func (t boundedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if t.inner == nil {
		t.inner = http.DefaultTransport
	}
	response, err := t.inner.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.settings.Issuer)
	if err != nil {
		return nil, p.failure("read the provider's discovery document; check oidc.issuer", err)
	}
	p.discovered.Store(found)
	return found, nil
}

func (p *Provider) flow(provider *oidc.Provider) *oauth2.Config {
	return &oauth2.Config{
		ClientID: p.settings.ClientID, ClientSecret: string(p.settings.ClientSecret),
		Endpoint: provider.Endpoint(), RedirectURL: p.callback, Scopes: []string{oidc.ScopeOpenID, "email"},
	}
}

// Address returns where the browser goes to begin an attempt.
func (p *Provider) Address(ctx context.Context, a Attempt) (string, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return p.flow(provider).AuthCodeURL(a.State, oidc.Nonce(a.nonce), oauth2.S256ChallengeOption(a.verifier)), nil
}

// Identify trades the code that ends an attempt for an identity.
func (p *Provider) Identify(ctx context.Context, a Attempt, code string) (who accounts.Identity, err error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return who, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := p.flow(provider).Exchange(ctx, code, oauth2.VerifierOption(a.verifier))
	if err != nil {
		return who, p.failure("trade the code; check oidc.client_id and oidc.client_secret", withoutBody(err))
	}
	signed, _ := tokens.Extra("id_token").(string)
	said, err := p.verify(ctx, provider, signed, a.nonce)
	if err != nil {
		return who, p.failure("verify the ID token", err)
	}
	if said.Email == "" {
		said = said.with(userInfo(ctx, provider, tokens))
	}
	issuer := p.settings.Issuer
	return accounts.Identity{Issuer: issuer, Subject: said.Subject, Email: said.verifiedEmail(issuer)}, nil
}

func (p *Provider) verify(ctx context.Context, provider *oidc.Provider, signed, nonce string) (said claims, err error) {
	token, err := provider.Verifier(&oidc.Config{ClientID: p.settings.ClientID}).Verify(ctx, signed)
	if err != nil {
		return said, err
	}
	if err := token.Claims(&said); err != nil {
		return said, err
	}
	return said, said.check(p.settings.ClientID, nonce)
}

// userInfo is where some providers keep the email. Without it, a known identity still signs in.
func userInfo(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token) (said claims) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil || info.Claims(&said) != nil {
		return claims{}
	}
	return said
}

// withoutBody keeps only the status and the standard's code, since the rest may repeat what was sent.
func withoutBody(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return err
	}
	code := refusal.ErrorCode
	if strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") != "" {
		code = ""
	}
	return fmt.Errorf("the provider answered %d %s", refusal.Response.StatusCode, code)
}

func (p *Provider) failure(doing string, cause error) error {
	masked := strings.ReplaceAll(cause.Error(), string(p.settings.ClientSecret), "[secret]")
	return fmt.Errorf("%w: could not %s: %s", ErrProvider, doing, payload.Clip(payload.OneLine(masked), maxQuoted))
}

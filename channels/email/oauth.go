package email

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
)

const (
	tokenTimeout = 10 * time.Second
	// signInMargin is the life that a token must have left for a sign-in, and tendMargin that at which it is renewed.
	signInMargin = 10 * time.Second
	tendMargin   = 5 * time.Minute
)

// tokenSource keeps an access token for both servers.
type tokenSource struct {
	settings OAuth2
	client   *http.Client
	store    *grantStore

	mu    sync.Mutex
	grant grant
	// unsaved is why a rotated refresh token is only in memory.
	unsaved error
}

func (o *OAuth2) source(client *http.Client, store *grantStore, f *faults) *tokenSource {
	if o == nil {
		return nil
	}
	u, err := url.Parse(o.TokenURL)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !httpcall.IsLoopback(u.Hostname())) {
		f.add("oauth2.token_url", "must be the provider's https:// token address")
	}
	if o.ClientID == "" {
		f.add("oauth2.client_id", "is missing; give the id of the application registered with the provider")
	}
	if o.RefreshToken == "" && o.ClientSecret == "" {
		f.add("oauth2.refresh_token", "is missing; set it, or set client_secret to sign in as the application")
	}
	return &tokenSource{settings: *o, client: client, store: store, grant: grant{Refresh: string(o.RefreshToken)}}
}

// refreshes is false where the client's own credentials are all that it takes, so that nothing needs keeping.
func (s *tokenSource) refreshes() bool { return s.settings.RefreshToken != "" }

// login returns the mechanism that signs username in with a live token.
func (s *tokenSource) login(ctx context.Context, username string) (xoauth2, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	needed := time.Now().Add(signInMargin)
	if !s.grant.lastsUntil(needed) {
		if _, err := s.adopt(ctx); err != nil {
			return xoauth2{}, channels.Fail(channels.Temporary, "%v", err)
		}
	}
	if !s.grant.lastsUntil(needed) {
		if err := s.renew(ctx); err != nil {
			return xoauth2{}, err
		}
	}
	return xoauth2{username, channels.Secret(s.grant.Access)}, nil
}

func (s *tokenSource) tend(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, err := s.adopt(ctx)
	if err == nil && !s.grant.lastsUntil(time.Now().Add(tendMargin)) {
		err = s.renew(ctx)
	}
	if s.grant.Obtained.After(stored.Obtained) {
		return errors.Join(err, s.save(ctx))
	}
	return err
}

// adopt takes the stored grant if another gateway, or an earlier run, has a later one.
func (s *tokenSource) adopt(ctx context.Context) (stored grant, err error) {
	if !s.refreshes() {
		return grant{}, nil
	}
	all, err := s.store.grants(ctx)
	stored = s.settings.unseal(all[s.settings.grantName()])
	if stored.Obtained.After(s.grant.Obtained) {
		s.grant = stored
		if stored.Client != digest(string(s.settings.ClientSecret)) {
			s.grant.Access = ""
		}
	}
	return stored, err
}

func (s *tokenSource) renew(ctx context.Context) error {
	// The provider may have retired the old token, so a reload must not cut off its answer.
	ctx = context.WithoutCancel(ctx)
	fresh, err := s.fetch(ctx)
	if err != nil {
		return s.failure(err)
	}
	// Later than the last whatever the clocks say, since that is how gateways tell which to keep.
	now, last := time.Now().Round(0), s.grant
	s.grant = grant{
		Refresh: fresh.RefreshToken, Access: fresh.AccessToken, Client: digest(string(s.settings.ClientSecret)),
		Obtained: slices.MaxFunc([]time.Time{now, last.Obtained.Add(time.Millisecond)}, time.Time.Compare),
		Expires:  now.Add(longestUse),
	}
	if !fresh.Expiry.IsZero() && fresh.Expiry.Before(s.grant.Expires) {
		s.grant.Expires = fresh.Expiry
	}
	if s.refreshes() && s.grant.Refresh != last.Refresh {
		_ = s.save(ctx) // the token works meanwhile, and tend tries again
	}
	return nil
}

func (s *tokenSource) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	s.unsaved = s.store.save(ctx, s.settings.grantName(), s.settings.seal(s.grant))
	return s.unsaved
}

// saveFailure returns why the latest refresh token is not stored, if it is not.
func (s *tokenSource) saveFailure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unsaved
}

// failure stands in for the libraries' errors, which can quote the answer, and with it a token.
func (s *tokenSource) failure(err error) error {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if !refused {
		return channels.Fail(channels.Temporary, "oauth2.token_url could not be reached, or gave no token")
	}
	cure := "check the oauth2 settings"
	switch refusal.ErrorCode {
	case "invalid_grant":
		cure = "the grant has lapsed or was withdrawn, so obtain a new oauth2.refresh_token"
	case "invalid_client", "unauthorized_client":
		cure = "check oauth2.client_id, and that oauth2.client_secret has not expired"
	case "invalid_scope":
		cure = "check oauth2.scopes"
	}
	code := httpcall.Quote(refusal.ErrorCode, string(s.settings.ClientSecret), s.grant.Refresh)
	return channels.Fail(channels.Temporary, "oauth2.token_url answered %d %s; %s",
		refusal.Response.StatusCode, payload.Clip(code, 40), cure)
}

func (s *tokenSource) fetch(ctx context.Context) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, s.client), tokenTimeout)
	defer cancel()
	o := s.settings
	if o.RefreshToken == "" {
		config := clientcredentials.Config{
			ClientID: o.ClientID, ClientSecret: string(o.ClientSecret), TokenURL: o.TokenURL, Scopes: o.Scopes,
		}
		return config.Token(ctx)
	}
	config := oauth2.Config{
		ClientID: o.ClientID, ClientSecret: string(o.ClientSecret), Endpoint: oauth2.Endpoint{TokenURL: o.TokenURL},
	}
	return config.TokenSource(ctx, &oauth2.Token{RefreshToken: s.grant.Refresh}).Token()
}

// forget drops an access token that a server refused.
func (s *tokenSource) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.grant.Access = ""
}

const xoauth2Name = "XOAUTH2"

// xoauth2 is the SASL mechanism that Google and Microsoft share.
type xoauth2 struct {
	username string
	token    channels.Secret
}

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return xoauth2Name, []byte("user=" + x.username + "\x01auth=Bearer " + string(x.token) + "\x01\x01"), nil
}

// Next acknowledges a challenge, which only ever describes a refusal.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

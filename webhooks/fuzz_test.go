package webhooks_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/need"
	"chatgateway/webhooks"
)

func FuzzNoHeaderMakesAnotherBodyVerify(f *testing.F) {
	now := time.Unix(1_800_000_000, 0)
	var schemes []*webhooks.Scheme
	for _, construct := range []constructor{
		webhooks.Standard, webhooks.Stripe, webhooks.Slack, webhooks.GitHub,
		plain(webhooks.Format{}), plain(webhooks.Format{Prefix: "v1=", Encoding: "base64"}),
	} {
		scheme := need.Value(construct(current, previous))
		schemes = append(schemes, scheme)
		for _, values := range scheme.Sign("id", []byte(body), now).Header {
			f.Add(body, values[0])
		}
	}
	f.Add("", "t="+strconv.FormatInt(now.Unix(), 10)+",v1=,v1")
	f.Fuzz(func(t *testing.T, body, value string) {
		for i, scheme := range schemes {
			signed := scheme.Sign("id", []byte(body), now)
			if _, err := scheme.Verify(signed, now); err != nil {
				t.Fatalf("scheme %d refuses its own signature: %v", i, err)
			}
			for name := range signed.Header {
				forged := webhooks.Request{Header: signed.Header.Clone(), Body: []byte(body + "\x00forged")}
				forged.Header.Set(name, value)
				if _, err := scheme.Verify(forged, now); !errors.Is(err, webhooks.ErrBadSignature) {
					t.Fatalf("scheme %d with another %s gave %v", i, name, err)
				}
				forged.Header.Set(name, value+"\x01")
				if _, err := scheme.Verify(forged, now); err == nil || strings.Contains(err.Error(), "\x01") {
					t.Fatalf("scheme %d quotes its %s: %q", i, name, err)
				}
			}
		}
	})
}

func FuzzOnlyTheSecretOpensASecretURL(f *testing.F) {
	scheme := need.Value(webhooks.SecretURL(current))
	for _, path := range []string{current, current + "/", current[1:], "", "/"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if _, err := scheme.Verify(
			webhooks.Request{PathSecret: path},
			time.Time{},
		); (err == nil) != (strings.Trim(path, "/") == current) {
			t.Fatalf("got %v", err)
		}
	})
}

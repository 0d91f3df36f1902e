package webhooks_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v93/github"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"chatgateway/internal/testkit/need"
	"chatgateway/webhooks"
)

const (
	current  = "whsec_" + "Y3VycmVudC1zZWNyZXQtZm9yLXRlc3RzLW9ubHk="
	previous = "whsec_" + "cHJldmlvdXMtc2VjcmV0LWZvci10ZXN0cy1vbmx5"
	body     = "{\"text\": \"grüß \xff\"}\r\n"
)

type constructor func(...string) (*webhooks.Scheme, error)

func plain(f webhooks.Format) constructor {
	return func(secrets ...string) (*webhooks.Scheme, error) { return webhooks.HMAC(f, secrets...) }
}

func request(body string, header ...string) webhooks.Request {
	r := webhooks.Request{Header: http.Header{}, Body: []byte(body)}
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	return r
}

// The vectors are those of Standard Webhooks, GitHub's manual and RFC 4231.
func TestPublishedVectors(t *testing.T) {
	const (
		id, stamp, payload = "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", `{"test": 2432232314}`
		signature          = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
		hello, hub         = "Hello, World!", "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
		jefe               = "what do ya want for nothing?"
	)
	std := need.Value(webhooks.Standard("whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"))
	gh := need.Value(webhooks.GitHub("It's a Secret to Everybody"))
	in64 := need.Value(webhooks.HMAC(webhooks.Format{Header: "X-Mac", Prefix: "v=", Encoding: "base64"}, "Jefe"))
	headers := func(family, id, signature string) webhooks.Request {
		return request(payload, family+"-id", id, family+"-timestamp", stamp, family+"-signature", signature)
	}
	for _, c := range []struct {
		name   string
		scheme *webhooks.Scheme
		r      webhooks.Request
		want   *webhooks.Proof
	}{
		{"standard", std, headers("webhook", id, signature), &webhooks.Proof{ID: id}},
		{"svix", std, headers("svix", id, signature), &webhooks.Proof{ID: id}},
		{"among others", std, headers("webhook", id, "v1a,AAAA v1,! v1,AAAA "+signature), &webhooks.Proof{ID: id}},
		{"another version", std, headers("webhook", id, "v2"+signature[2:]), nil},
		{"another id", std, headers("webhook", "msg_2", signature), nil},
		{
			"mixed families", std, request(payload, "webhook-id", id, "svix-timestamp", stamp, "svix-signature", signature), nil,
		},
		{
			"github", gh, request(hello, "X-Hub-Signature-256", "sha256="+hub, "X-GitHub-Delivery", "d"),
			&webhooks.Proof{ID: "d", Replayable: true},
		},
		{"no prefix", gh, request(hello, "X-Hub-Signature-256", hub), nil},
		{"short digest", gh, request(hello, "X-Hub-Signature-256", "sha256="+hub[:32]), nil},
		{"empty digest", gh, request(hello, "X-Hub-Signature-256", "sha256="), nil},
		{"a correct SHA-1", gh, request(hello, "X-Hub-Signature", "sha1=01dc10d0c83e72ed246219cdd91669667fe2ca59"), nil},
		{
			"SHA-1 in the new header", gh,
			request(hello, "X-Hub-Signature-256", "sha1=01dc10d0c83e72ed246219cdd91669667fe2ca59"), nil,
		},
		{
			"hex", need.Value(webhooks.HMAC(webhooks.Format{}, "Jefe")),
			request(jefe, "X-Signature", "5BDCC146BF60754E6A042426089575C75A003F089D2739839DEC58B964EC3843"),
			&webhooks.Proof{Replayable: true},
		},
		{
			"base64", in64, request(jefe, "X-Mac", "v=W9zBRr9gdU5qBCQmCJV1x1oAPwidJzmDnexYuWTsOEM="),
			&webhooks.Proof{Replayable: true},
		},
		{
			"unpadded", in64, request(jefe, "X-Mac", "v=W9zBRr9gdU5qBCQmCJV1x1oAPwidJzmDnexYuWTsOEM"),
			&webhooks.Proof{Replayable: true},
		},
	} {
		proof, err := c.scheme.Verify(c.r, time.Unix(1614265330, 0))
		if c.want == nil && !errors.Is(err, webhooks.ErrBadSignature) || c.want != nil && (err != nil || proof != *c.want) {
			t.Errorf("%s: got %+v, %v; want %+v", c.name, proof, err, c.want)
		}
	}
}

func TestAgreesWithOtherLibraries(t *testing.T) {
	now, raw := time.Now(), []byte(body)
	std, theirs := need.Value(webhooks.Standard(current)), need.Value(standard.NewWebhook(current))
	verify := func(s *webhooks.Scheme, header ...string) error {
		_, err := s.Verify(request(body, header...), now)
		return err
	}
	for name, err := range map[string]error{
		"from standard": verify(
			std, "webhook-id", "m", "webhook-timestamp", fmt.Sprint(now.Unix()), "webhook-signature",
			need.Value(theirs.Sign("m", now, raw)),
		),
		"to standard": theirs.Verify(raw, std.Sign("m", raw, now).Header),
		"to github": github.ValidateSignature(
			need.Value(webhooks.GitHub(current)).Sign("d", raw, now).Header.Get("X-Hub-Signature-256"), raw, []byte(current),
		),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The headers were recorded from GenerateTestSignedPayload of github.com/stripe/stripe-go v85.0.0 (MIT),
// whose validation accepts them.
func TestAgreesWithStripesLibrary(t *testing.T) {
	scheme, at := need.Value(webhooks.Stripe(current)), time.Unix(1700000000, 0)
	for payload, header := range map[string]string{
		body:             "t=1700000000,v1=92819f389e768888a924a09bab906a541cdac8e01c367804f24b5d4e99462a01",
		"":               "t=1700000000,v1=158a48a8935d963cc1ffcb82359ba386622fdf7b7df9e54536f8521b7526f93b",
		`{"id":"evt_1"}`: "t=1700000000,v1=383a70189e0c10573ed3169328dc2b0b24010f027ccd61bf0d4212d8ec1ef2f9",
	} {
		if got := scheme.Sign("", []byte(payload), at).Header.Get("Stripe-Signature"); got != header {
			t.Errorf("%q is signed as %s, want %s", payload, got, header)
		}
		whileRotating := "v1=00,v0=11," + header
		for _, sent := range []string{header, whileRotating} {
			if _, err := scheme.Verify(request(payload, "Stripe-Signature", sent), at); err != nil {
				t.Errorf("%q under %s: %v", payload, sent, err)
			}
		}
	}
}

func TestEveryScheme(t *testing.T) {
	for name, c := range map[string]struct {
		build            constructor
		signsBody, timed bool
	}{
		"standard":   {webhooks.Standard, true, true},
		"stripe":     {webhooks.Stripe, true, true},
		"slack":      {webhooks.Slack, true, true},
		"github":     {webhooks.GitHub, true, false},
		"hmac":       {plain(webhooks.Format{Encoding: "base64"}), true, false},
		"secret-url": {webhooks.SecretURL, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			now := time.Unix(1_700_000_000, 0)
			sign := func(age time.Duration, secrets ...string) webhooks.Request {
				return need.Value(c.build(secrets...)).Sign("id", []byte(body), now.Add(-age))
			}
			expect := func(what string, valid bool, r webhooks.Request, secrets ...string) {
				_, err := need.Value(c.build(secrets...)).Verify(r, now)
				if valid != (err == nil) ||
					err != nil && (!errors.Is(err, webhooks.ErrBadSignature) || strings.Contains(err.Error(), "whsec_")) {
					t.Errorf("%s: %v", what, err)
				}
			}
			expect("the first secret signs", true, sign(0, current, previous), current)
			expect("during rotation", true, sign(0, previous), current, previous)
			expect("after rotation", false, sign(0, previous), current)
			expect("unsigned", false, request(body), current)
			for _, side := range []time.Duration{1, -1} {
				expect("at the tolerance", true, sign(side*300*time.Second, current), current)
				expect("past the tolerance", !c.timed, sign(side*301*time.Second, current), current)
			}
			tampered := sign(0, current)
			tampered.Body = []byte(strings.TrimSpace(body))
			expect("tampered", !c.signsBody, tampered, current)
			for _, secrets := range [][]string{nil, {""}, {" \n"}, {current, ""}} {
				if _, err := c.build(secrets...); err == nil {
					t.Errorf("the secrets %q were taken", secrets)
				}
			}
		})
	}
}

func TestUnusableSettings(t *testing.T) {
	for secret, build := range map[string]constructor{
		"whsec_": webhooks.Standard, "whsec_no base64!": webhooks.Standard,
		"fifteen-letters": webhooks.SecretURL, "////////////////": webhooks.SecretURL,
		"any": plain(webhooks.Format{Encoding: "base32"}),
	} {
		if _, err := build(secret); err == nil {
			t.Errorf("%q was taken", secret)
		}
	}
}

func TestPathSecretThatEndsInASlash(t *testing.T) {
	if _, err := need.Value(
		webhooks.SecretURL("/0123456789/abcdef/"),
	).Verify(webhooks.Request{PathSecret: "0123456789/abcdef"}, time.Now()); err != nil {
		t.Error(err)
	}
}

func ExampleStandard() {
	scheme, err := webhooks.Standard("whsec_" + "c2VjcmV0LWZvci1hbi1leGFtcGxlLW9ubHk=")
	if err != nil {
		panic(err)
	}
	r := scheme.Sign("msg_1", []byte(`{"text": "Hello"}`), time.Now())
	proof, err := scheme.Verify(r, time.Now())
	fmt.Println(proof.ID, err)

	r.Body = []byte(`{"text": "Goodbye"}`)
	_, err = scheme.Verify(r, time.Now())
	fmt.Println(errors.Is(err, webhooks.ErrBadSignature))
	// Output:
	// msg_1 <nil>
	// true
}

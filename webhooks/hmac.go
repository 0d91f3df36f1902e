package webhooks

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Format says where a plain HMAC-SHA256 of the body travels and how it is written.
type Format struct {
	// Header defaults to X-Signature.
	Header string
	// Prefix stands before the digest, as in "sha256=".
	Prefix string
	// Encoding is "hex" (the default) or "base64".
	Encoding string
}

// HMAC signs the body alone with HMAC-SHA256.
func HMAC(format Format, secrets ...string) (*Scheme, error) {
	return bodyHMAC(format, "", secrets)
}

// GitHub uses X-Hub-Signature-256 and takes the id from X-GitHub-Delivery.
// The legacy SHA-1 header is never accepted.
func GitHub(secrets ...string) (*Scheme, error) {
	return bodyHMAC(Format{Header: "X-Hub-Signature-256", Prefix: "sha256="}, "X-GitHub-Delivery", secrets)
}

func bodyHMAC(format Format, idHeader string, secrets []string) (*Scheme, error) {
	keys, err := newKeyring(secrets, verbatim)
	if err != nil {
		return nil, err
	}
	header := cmp.Or(format.Header, "X-Signature")
	encode, decode := hex.EncodeToString, hex.DecodeString
	switch format.Encoding {
	case "", "hex":
	case "base64":
		encode, decode = base64.StdEncoding.EncodeToString, decodeBase64
	default:
		return nil, fmt.Errorf("the encoding %q is unknown; use hex or base64", format.Encoding)
	}
	errShape := fmt.Errorf("%w: %s must be %s<%s HMAC-SHA256 of the body>",
		ErrBadSignature, header, format.Prefix, cmp.Or(format.Encoding, "hex"))

	verify := func(r Request, _ time.Time) (Proof, error) {
		value := r.Header.Get(header)
		if value == "" {
			return Proof{}, missing(header)
		}
		encoded, prefixed := strings.CutPrefix(value, format.Prefix)
		claim, err := decode(encoded)
		if !prefixed || err != nil {
			return Proof{}, errShape
		}
		if !keys.signed("", r.Body, claim) {
			return Proof{}, errMismatch
		}
		return Proof{ID: r.Header.Get(idHeader), Replayable: true}, nil
	}
	sign := func(id string, body []byte, _ time.Time) Request {
		h := http.Header{}
		h.Set(header, format.Prefix+encode(keys.sign("", body)))
		if idHeader != "" {
			h.Set(idHeader, id)
		}
		return Request{Header: h, Body: body}
	}
	return &Scheme{verify: verify, sign: sign}, nil
}

// decodeBase64 reads either alphabet, padded or not.
func decodeBase64(s string) ([]byte, error) {
	s = strings.TrimRight(s, "=")
	if strings.ContainsAny(s, "-_") {
		return base64.RawURLEncoding.DecodeString(s)
	}
	return base64.RawStdEncoding.DecodeString(s)
}

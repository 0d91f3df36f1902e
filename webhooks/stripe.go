package webhooks

import (
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const stripeHeader = "Stripe-Signature"

// Stripe uses the Stripe-Signature header. The whole secret is the key,
// "whsec_" included.
func Stripe(secrets ...string) (*Scheme, error) {
	keys, err := newKeyring(secrets, verbatim)
	if err != nil {
		return nil, err
	}
	return &Scheme{verify: keys.verifyStripe, sign: keys.signStripe}, nil
}

func (k keyring) verifyStripe(r Request, now time.Time) (Proof, error) {
	value := r.Header.Get(stripeHeader)
	if value == "" {
		return Proof{}, missing(stripeHeader)
	}
	var timestamp string
	var claims [][]byte
	for pair := range strings.SplitSeq(value, ",") {
		switch name, field, _ := strings.Cut(strings.TrimSpace(pair), "="); name {
		case "t":
			timestamp = field
		case "v1":
			if claim, err := hex.DecodeString(field); err == nil {
				claims = append(claims, claim)
			}
		}
	}
	if err := checkTimestamp(timestamp, now); err != nil {
		return Proof{}, err
	}
	if !k.signed(timestamp+".", r.Body, claims...) {
		return Proof{}, errMismatch
	}
	return Proof{Replayable: true}, nil
}

func (k keyring) signStripe(_ string, body []byte, now time.Time) Request {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	value := "t=" + timestamp + ",v1=" + hex.EncodeToString(k.sign(timestamp+".", body))
	return Request{Body: body, Header: http.Header{stripeHeader: {value}}}
}

package webhooks

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Standard is the Standard Webhooks scheme. It also accepts the svix- headers.
// A secret is "whsec_" followed by the key in base64.
func Standard(secrets ...string) (*Scheme, error) {
	keys, err := newKeyring(secrets, decodeStandardSecret)
	if err != nil {
		return nil, err
	}
	return &Scheme{verify: keys.verifyStandard, sign: keys.signStandard}, nil
}

func decodeStandardSecret(secret string) ([]byte, error) {
	key, err := decodeBase64(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) == 0 {
		return nil, errors.New(`is not "whsec_" followed by base64; make one with: echo "whsec_$(openssl rand -base64 32)"`)
	}
	return key, nil
}

func (k keyring) verifyStandard(r Request, now time.Time) (Proof, error) {
	names := [3]string{"Webhook-Id", "Webhook-Timestamp", "Webhook-Signature"}
	if r.Header.Get("Webhook-Signature") == "" && r.Header.Get("Svix-Signature") != "" {
		names = [3]string{"Svix-Id", "Svix-Timestamp", "Svix-Signature"}
	}
	for _, name := range names {
		if r.Header.Get(name) == "" {
			return Proof{}, missing(strings.ToLower(name))
		}
	}
	id, timestamp := r.Header.Get(names[0]), r.Header.Get(names[1])
	if err := checkTimestamp(timestamp, now); err != nil {
		return Proof{}, err
	}
	var claims [][]byte
	for entry := range strings.FieldsSeq(r.Header.Get(names[2])) {
		encoded, known := strings.CutPrefix(entry, "v1,")
		if claim, err := base64.StdEncoding.DecodeString(encoded); known && err == nil {
			claims = append(claims, claim)
		}
	}
	if !k.signed(id+"."+timestamp+".", r.Body, claims...) {
		return Proof{}, errMismatch
	}
	return Proof{ID: id}, nil
}

func (k keyring) signStandard(id string, body []byte, now time.Time) Request {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	return Request{Body: body, Header: http.Header{
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(k.sign(id+"."+timestamp+".", body))},
	}}
}

package webhooks

import (
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	slackSignature = "X-Slack-Signature"
	slackTimestamp = "X-Slack-Request-Timestamp"
)

// Slack uses the X-Slack-Signature header, keyed with the signing secret as text.
func Slack(secrets ...string) (*Scheme, error) {
	keys, err := newKeyring(secrets, verbatim)
	if err != nil {
		return nil, err
	}
	return &Scheme{verify: keys.verifySlack, sign: keys.signSlack}, nil
}

func (k keyring) verifySlack(r Request, now time.Time) (Proof, error) {
	value, timestamp := r.Header.Get(slackSignature), r.Header.Get(slackTimestamp)
	if value == "" {
		return Proof{}, missing(slackSignature)
	}
	if err := checkTimestamp(timestamp, now); err != nil {
		return Proof{}, err
	}
	encoded, known := strings.CutPrefix(value, "v0=")
	if claim, err := hex.DecodeString(encoded); !known || err != nil || !k.signed("v0:"+timestamp+":", r.Body, claim) {
		return Proof{}, errMismatch
	}
	return Proof{Replayable: true}, nil
}

func (k keyring) signSlack(_ string, body []byte, now time.Time) Request {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	return Request{Body: body, Header: http.Header{
		slackTimestamp: {timestamp},
		slackSignature: {"v0=" + hex.EncodeToString(k.sign("v0:"+timestamp+":", body))},
	}}
}

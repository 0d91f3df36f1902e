package twilio

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"maps"
	"net"
	"net/url"
	"slices"

	"chatgateway/channels"
)

const signatureHeader = "X-Twilio-Signature"

// sign covers the address that Twilio called, and then each field by name.
func sign(token channels.Secret, address string, form url.Values) string {
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write([]byte(address))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(form[name]))) {
			mac.Write([]byte(name + value))
		}
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// isGenuine builds the address from public_url, since behind a proxy the request shows another.
func (a *adapter) isGenuine(r channels.Request, form url.Values) bool {
	given := []byte(r.Header.Get(signatureHeader))
	for _, hook := range withAndWithoutPort(a.hookURL) {
		for _, token := range a.Secrets {
			if hmac.Equal(given, []byte(sign(token, hook+r.Rest, form))) {
				return true
			}
		}
	}
	return false
}

// withAndWithoutPort returns both, since Twilio is known to sign either.
func withAndWithoutPort(hookURL string) []string {
	other, err := url.Parse(hookURL)
	switch {
	case err != nil:
		return []string{hookURL}
	case other.Port() != "":
		other.Host = other.Hostname()
	case other.Scheme == "https":
		other.Host = net.JoinHostPort(other.Hostname(), "443")
	default:
		other.Host = net.JoinHostPort(other.Hostname(), "80")
	}
	return []string{hookURL, other.String()}
}

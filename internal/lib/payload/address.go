package payload

import "net/url"

// WebAddress parses an address, and reports whether it is http or https and has a host.
func WebAddress(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http")
}

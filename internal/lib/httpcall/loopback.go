package httpcall

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether a host is this machine, by its name alone.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

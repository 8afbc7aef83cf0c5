// Package outbound connects to addresses that users supply, and keeps those away from the host's cloud credentials.
package outbound

import (
	"net"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// ErrForbidden is the cause of a refusal to connect.
var ErrForbidden = i18n.Errorf("link-local and cloud metadata addresses are never contacted")

var forbidden = []netip.Prefix{
	netip.MustParsePrefix("169.254.0.0/16"),     // link-local: the metadata of most clouds
	netip.MustParsePrefix("fe80::/10"),          // link-local
	netip.MustParsePrefix("100.100.100.200/32"), // Alibaba Cloud
	netip.MustParsePrefix("100.96.0.96/32"),     // Volcengine
	netip.MustParsePrefix("168.63.129.16/32"),   // Azure
	netip.MustParsePrefix("192.0.0.192/32"),     // Oracle Cloud
	netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
	netip.MustParsePrefix("fd20:ce::254/128"),   // Google Cloud
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// Forbidden reports whether an address may not be contacted. Loopback and private ones may: receivers live there.
func Forbidden(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if bytes := address.As16(); nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return slices.ContainsFunc(forbidden, func(p netip.Prefix) bool { return p.Contains(address) })
}

// Dialer returns a dialer that applies Forbidden to each address, after the name has been resolved.
func Dialer() *net.Dialer {
	return &net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second, Control: checkAddress}
}

func checkAddress(_, address string, _ syscall.RawConn) error {
	if resolved, err := netip.ParseAddrPort(address); err != nil || Forbidden(resolved.Addr()) {
		return ErrForbidden
	}
	return nil
}

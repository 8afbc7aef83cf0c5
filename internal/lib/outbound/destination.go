package outbound

import (
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// resolveWithin is short, since a network that has a proxy often leaves questions about outside names unanswered.
	resolveWithin = time.Second
	// resolveAgainAfter keeps that wait, and the question, from every request.
	resolveAgainAfter = 30 * time.Second
)

// metadataNames are those that a proxy in a cloud resolves to its own metadata.
var metadataNames = []string{
	"metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal", "metadata.tencentyun.com",
}

// forbiddenAsWritten reports whether a host is a forbidden address, in any spelling that a proxy's resolver accepts.
func forbiddenAsWritten(host string) bool {
	address, isAddress := parseAddress(host)
	return isAddress && Forbidden(address)
}

// parseAddress also reads IPv4 as C's inet_aton does: one to four numbers, in decimal, octal or hex, of which the last fills the rest.
func parseAddress(host string) (netip.Addr, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return address, true
	}
	parts := strings.Split(strings.TrimSuffix(host, "."), ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		number, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value = value<<bits | number
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

// resolver is net.Resolver.LookupNetIP.
type resolver func(ctx context.Context, network, host string) ([]netip.Addr, error)

// forbiddenBehindProxy applies the address rule to a host that a proxy will resolve, as far as can be known here.
// A name that does not resolve here is allowed.
func forbiddenBehindProxy(ctx context.Context, host string, resolve resolver) bool {
	if address, isAddress := parseAddress(host); isAddress {
		return Forbidden(address)
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	if slices.Contains(metadataNames, name) || (strings.HasPrefix(name, "instance-data.") && strings.HasSuffix(name, ".compute.internal")) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, resolveWithin)
	defer cancel()
	addresses, _ := resolve(ctx, "ip", host)
	return slices.ContainsFunc(addresses, Forbidden)
}

// destinations remembers the verdict on the last host, which is the only one of most transports.
type destinations struct {
	resolve resolver

	mu        sync.Mutex
	host      string
	forbidden bool
	judgedAt  time.Time
}

func (d *destinations) check(ctx context.Context, host string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if host != d.host || time.Since(d.judgedAt) >= resolveAgainAfter {
		// A request that is cancelled must not leave the others a verdict that was cut short.
		d.forbidden = forbiddenBehindProxy(context.WithoutCancel(ctx), host, d.resolve)
		d.host = host
		d.judgedAt = time.Now()
	}
	if d.forbidden {
		return ErrForbidden
	}
	return nil
}

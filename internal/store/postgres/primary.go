package postgres

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// primaryFinder makes connections go to the primary, which is the one of a URL's hosts that takes writes.
type primaryFinder struct {
	// last is the address that was last found to be the primary.
	last atomic.Pointer[netip.AddrPort]
}

// validate refuses a server that is read-only, so that the next host is tried.
func (f *primaryFinder) validate(ctx context.Context, conn *pgconn.PgConn) error {
	err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return errors.New("the server is read-only, as a standby is, and the store needs the primary")
	}
	if err != nil {
		return err
	}
	if remote, isTCP := conn.Conn().RemoteAddr().(*net.TCPAddr); isTCP {
		address := remote.AddrPort()
		f.last.Store(new(netip.AddrPortFrom(address.Addr().Unmap(), address.Port())))
	}
	return nil
}

// preferLast puts the last primary first. Otherwise each new connection would wait for a host that has died.
func (f *primaryFinder) preferLast(ctx context.Context, config *pgx.ConnConfig) error {
	last := f.last.Load()
	if last == nil || len(config.Fallbacks) == 0 {
		return nil
	}
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	hosts := append([]*pgconn.FallbackConfig{first}, config.Fallbacks...)
	at := slices.IndexFunc(hosts, func(host *pgconn.FallbackConfig) bool {
		addresses, _ := config.LookupFunc(ctx, host.Host) // connecting reports a name that cannot be found
		return host.Port == last.Port() && slices.Contains(addresses, last.Addr().String())
	})
	if at > 0 {
		primary := hosts[at]
		config.Host = primary.Host
		config.Port = primary.Port
		config.TLSConfig = primary.TLSConfig
		config.Fallbacks = slices.Concat(hosts[at+1:], hosts[:at])
	}
	return nil
}

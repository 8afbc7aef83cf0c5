package outbound

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// Dial connects through Dialer, with TLS unless config is nil.
func Dial(ctx context.Context, address string, config *tls.Config) (net.Conn, error) {
	if config == nil {
		return Dialer().DialContext(ctx, "tcp", address)
	}
	return (&tls.Dialer{NetDialer: Dialer(), Config: config}).DialContext(ctx, "tcp", address)
}

// CheckAddress checks a setting of the form host:port. Its errors never quote it.
func CheckAddress(field, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil || host == "" {
		return problem.Field(field, "must be a host and a port, such as broker.example.com:9092")
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return problem.Field(field, "must have a port from 1 to 65535")
	}
	if literal, err := netip.ParseAddr(host); err == nil && Forbidden(literal) {
		return problem.Field(field, "%s; give the server's own address", ErrForbidden)
	}
	return nil
}

// Scheme is a kind of URL that asks for TLS by a further s, as amqp and amqps do.
type Scheme struct{ Name, Port, TLSPort string }

// Server is what the settings "url" and "tls" say together.
type Server struct {
	URL     *url.URL
	Address string
	TLS     *tls.Config // nil for none
}

// Server checks the settings "url" and "tls". Its errors never quote them.
func (s Scheme) Server(address secret.URL, settings *TLS) (Server, error) {
	parsed, err := url.Parse(string(address))
	if err != nil || (parsed.Scheme != s.Name && parsed.Scheme != s.Name+"s") || parsed.Hostname() == "" {
		return Server{}, problem.Field("url",
			"must be like %s://user:password@host:%s, or %[1]ss://… for TLS, with special characters percent-encoded", s.Name, s.Port)
	}
	if parsed.RawQuery != "" || parsed.Fragment != "" {
		return Server{}, problem.Field("url", "takes no options after ? or #; remove them, or percent-encode the character")
	}
	port := s.Port
	if parsed.Scheme != s.Name {
		port = s.TLSPort
		settings = cmp.Or(settings, new(TLS))
	} else if settings != nil {
		return Server{}, problem.Field("tls", "is given, but the url asks for no TLS; begin the url with %ss://", s.Name)
	}
	server := Server{URL: parsed, Address: net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), port))}
	server.TLS, err = settings.Config()
	return server, problem.Join(CheckAddress("url", server.Address), err)
}

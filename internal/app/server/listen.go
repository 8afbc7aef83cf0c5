package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/web/admission"
)

func listen(ctx context.Context, config Config) (net.Listener, error) {
	var certificate tls.Certificate
	var err error
	if config.TLSCert != "" || config.TLSKey != "" {
		certificate, err = tls.LoadX509KeyPair(config.TLSCert, config.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("load the TLS certificate: %w; give --tls-cert and --tls-key, each a PEM file", err)
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(config.Listen, DefaultListen))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
	}
	listener = admission.PaceReplies(listener)
	if config.TLSCert == "" {
		return listener, nil
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}), nil
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL is where the node answers.
func (s *Server) URL() string {
	if s.config.TLSCert != "" {
		return "https://" + s.address().String()
	}
	return "http://" + s.address().String()
}

// ownURL is URL, with the host's name in place of an address that stands for all of its own.
func (s *Server) ownURL() string {
	if host, err := os.Hostname(); err == nil && s.address().IP.IsUnspecified() {
		return strings.Replace(s.URL(), s.address().String(), net.JoinHostPort(host, strconv.Itoa(s.address().Port)), 1)
	}
	return s.URL()
}

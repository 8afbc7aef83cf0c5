// Package email sends messages to people through an SMTP server.
package email

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// Mode is how a connection is secured.
type Mode string

// The values of the setting "tls".
const (
	Implicit Mode = "implicit"
	StartTLS Mode = "starttls"
	None     Mode = "none"
)

var usualPorts = map[Mode]int{Implicit: 465, StartTLS: 587, None: 25}

// Settings are those of a target of the type email.
type Settings struct {
	Host     string       `json:"host" doc:"The SMTP server's name or address."`
	Port     int          `json:"port,omitzero" minimum:"1" maximum:"65535" doc:"The default follows tls: 465, 587 or 25."`
	TLS      Mode         `json:"tls,omitzero" enum:"implicit,starttls,none" doc:"The default is implicit on port 465, and else starttls."`
	CA       string       `json:"ca,omitzero" doc:"The authorities to trust, as PEM text. The default is the system's."`
	From     string       `json:"from" doc:"The sender, such as Reminders <duly@example.com>."`
	ReplyTo  string       `json:"reply_to,omitzero" doc:"Where answers go. The default is the sender."`
	Username string       `json:"username,omitzero" doc:"Without it, Duly does not log in. With oauth, the default is the sender's address."`
	Password secret.Value `json:"password,omitzero"`
	OAuth    *OAuth       `json:"oauth,omitzero" doc:"Logs in to Microsoft 365 or Gmail with access tokens, in place of a password."`

	renewals Renewals
}

// Renewals keeps the refresh tokens that providers give in place of those in targets' settings.
type Renewals interface {
	// Latest returns the newest successor of a token, or else the token itself.
	Latest(ctx context.Context, service, given string) (string, error)
	Keep(ctx context.Context, service, given, latest string) error
}

// New returns the maker of empty settings.
func New(renewals Renewals) func() target.Settings {
	return func() target.Settings { return &Settings{renewals: renewals} }
}

// Idempotent is false: a server delivers a repeat, whatever its Message-ID.
func (*Settings) Idempotent() bool { return false }

// Vendor implements target.Channel. SMTP sets no limits, so these are cautious ones. The time-out is long
// because a server may scan a message before it answers, and giving up then leaves the outcome unknown.
func (*Settings) Vendor() target.Vendor {
	usable := func(to string) bool {
		_, ok := parseAddress(to)
		return ok
	}
	return target.Vendor{
		Rate: timeparse.Rate{Count: 10, Per: time.Second}, Concurrency: 3, Timeout: 2 * time.Minute,
		Needs: &target.Address{Kinds: []string{addressKind}, Usable: usable},
	}
}

// Open implements target.Settings.
func (s *Settings) Open(known *secret.Scrubber) (target.Sender, error) {
	config, tlsErr := s.tlsConfig()
	errs := []error{tlsErr, s.checkServer(), s.checkLogin()}
	from, ok := parseAddress(s.From)
	if !ok {
		errs = append(errs, problem.Field("from", "must be one address, such as duly@example.com or Reminders <duly@example.com>"))
	}
	replyTo, ok := parseAddress(s.ReplyTo)
	if !ok && s.ReplyTo != "" {
		errs = append(errs, problem.Field("reply_to", "must be one address, such as help@example.com"))
	}
	if err := problem.Join(errs...); err != nil {
		return nil, err
	}
	if s.Password != "" {
		// A server may quote what it was sent, by LOGIN or by PLAIN.
		known.Add(base64.StdEncoding.EncodeToString([]byte(s.Password)))
		known.Add(base64.StdEncoding.EncodeToString([]byte("\x00" + s.Username + "\x00" + string(s.Password))))
	}
	made := &sender{
		author: author{from: from, replyTo: replyTo},
		server: server{
			host: s.Host, address: s.address(), mode: s.mode(), tls: config,
			hello: domain(from), username: s.Username, password: string(s.Password),
		},
	}
	if s.OAuth == nil {
		return made, nil
	}
	made.server.username = cmp.Or(s.Username, from.Address)
	grant, err := s.OAuth.open(made.server.username, s.renewals, known)
	if err != nil {
		return nil, problem.Under("oauth", err)
	}
	made.grant = grant
	made.tokens = channel.NewTokens(grant.fetch)
	made.server.tokenRemedy = grant.tokenRemedy()
	return made, nil
}

func (s *Settings) mode() Mode {
	if s.Port == usualPorts[Implicit] {
		return cmp.Or(s.TLS, Implicit)
	}
	return cmp.Or(s.TLS, StartTLS)
}

func (s *Settings) address() string {
	return net.JoinHostPort(s.Host, strconv.Itoa(cmp.Or(s.Port, usualPorts[s.mode()], usualPorts[StartTLS])))
}

func (s *Settings) checkServer() error {
	if _, err := netip.ParseAddr(s.Host); err != nil && (s.Host == "" || strings.ContainsAny(s.Host, ":/@[] \t\r\n")) {
		return problem.Field("host", "must be the server's name alone, such as smtp.example.com; port and tls are settings of their own")
	}
	if s.Port < 0 || s.Port > 65535 {
		return problem.Field("port", "must be from 1 to 65535")
	}
	return outbound.CheckAddress("host", s.address())
}

func (s *Settings) checkLogin() error {
	inClear := s.mode() == None && !loopback(s.Host)
	switch {
	case s.OAuth != nil && s.Password != "":
		return problem.Field("password", "is not used beside oauth; remove one of them")
	case s.OAuth != nil && inClear:
		return problem.Field("tls", "is none, so the access token would cross the network in clear; use starttls or implicit")
	case s.OAuth != nil:
		return nil
	case s.Username == "" && s.Password != "":
		return problem.Field("username", "is required with password")
	case s.Username != "" && s.Password == "":
		return problem.Field("password", "is required with username; or else give oauth")
	case s.Username != "" && inClear:
		return problem.Field("tls",
			"is none, so the password would cross the network in clear; use starttls or implicit, or remove username and password")
	}
	return nil
}

func loopback(host string) bool {
	literal, _ := netip.ParseAddr(host) // a name gives the zero address, which is not loopback
	return host == "localhost" || literal.IsLoopback()
}

func (s *Settings) tlsConfig() (*tls.Config, error) {
	switch mode := s.mode(); {
	case usualPorts[mode] == 0:
		return nil, problem.Field("tls", "must be %s", problem.Choices([]Mode{Implicit, StartTLS, None}))
	case mode == None && s.CA != "":
		return nil, problem.Field("ca", "is given, but tls is none; use starttls or implicit, or remove ca")
	}
	config, err := (&outbound.TLS{CA: s.CA, ServerName: s.Host}).Config()
	if err != nil {
		return nil, problem.Field("ca", "holds no certificate; give PEM text or ${secret.NAME}, not a file's name")
	}
	return config, nil
}

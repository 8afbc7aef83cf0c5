package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// SSOConfig is the flags that begin with --oidc.
type SSOConfig struct {
	Issuer, ClientID, ClientSecret string
	// Allow lets in everyone at a domain. Each is DOMAIN=ROLE or DOMAIN=NAMESPACE/ROLE.
	Allow []string
}

// admission is what someone from an allowed domain becomes at their first sign-in.
type admission struct {
	namespace string
	role      wire.Role
}

var allowRule = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*)=(?:([^/]+)/)?([a-z]+)$`)

// NewSSO checks the settings, without calling the provider. It returns nil if there are none.
//
// English only: its errors stop the server's start.
func (s *Service) NewSSO(ctx context.Context, config SSOConfig) (*SSO, error) {
	switch {
	case config.isEmpty():
		return nil, nil
	case !isSafeIssuer(config.Issuer):
		return nil, errors.New("--oidc-issuer: must be the provider's https URL, such as https://accounts.google.com")
	case config.ClientID == "":
		return nil, fmt.Errorf("--oidc-client-id is missing; register Duly with the provider, with the redirect URI %s",
			s.url(CallbackPath))
	}
	sso := &SSO{service: s, config: config, domains: map[string]admission{}}
	for _, rule := range config.Allow {
		if err := sso.allow(ctx, rule); err != nil {
			return nil, err
		}
	}
	s.hasSSO = true
	return sso, nil
}

// allow adds one rule of --oidc-allow.
//
// English only: its errors stop the server's start.
func (o *SSO) allow(ctx context.Context, rule string) error {
	parts := allowRule.FindStringSubmatch(strings.ToLower(strings.TrimSpace(rule)))
	if parts == nil || checkRole(wire.Role(parts[3])) != nil {
		return fmt.Errorf("--oidc-allow: %q must be DOMAIN=ROLE or DOMAIN=NAMESPACE/ROLE, such as example.com=viewer, where the role is %s",
			rule, problem.Choices(wire.Roles()))
	}
	domain := parts[1]
	given := admission{namespace: cmp.Or(parts[2], wire.DefaultNamespace), role: wire.Role(parts[3])}
	if _, repeated := o.domains[domain]; repeated {
		return fmt.Errorf("--oidc-allow: %s is given twice; give each domain one role", domain)
	}
	err := o.service.checkNamespace(ctx, given.namespace)
	if _, missing := problem.As(err); missing {
		return fmt.Errorf("--oidc-allow: there is no namespace %q; start without this rule, and make it with: duly namespace create NAME",
			given.namespace)
	}
	if err != nil {
		return err
	}
	o.domains[domain] = given
	return nil
}

func (c SSOConfig) isEmpty() bool {
	return c.Issuer == "" && c.ClientID == "" && c.ClientSecret == "" && len(c.Allow) == 0
}

// isSafeIssuer allows plain HTTP only on this host.
func isSafeIssuer(address string) bool {
	issuer, err := url.Parse(address)
	if err != nil || issuer.Host == "" {
		return false
	}
	return issuer.Scheme == "https" || (issuer.Scheme == "http" && isLoopback(issuer.Hostname()))
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

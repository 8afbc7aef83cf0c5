package server

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/web/console"
	"github.com/duly-scheduler/duly/wire"
)

// prepareSignIn returns the console's settings for signing in, and gives a store without users a way in.
func (s *Server) prepareSignIn(ctx context.Context, access *auth.Service, publicURL string) (signIn console.SignIn, err error) {
	access.PublicURL = publicURL
	access.DemoCode = s.config.DemoCode
	signIn.Program = s.config.Program
	for _, proxy := range s.config.TrustedProxies {
		network, err := netip.ParsePrefix(strings.TrimSpace(proxy))
		if address, notOne := netip.ParseAddr(strings.TrimSpace(proxy)); notOne == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return signIn, fmt.Errorf("--trusted-proxies: %q must be an address or a network, such as 10.0.0.0/8", proxy)
		}
		signIn.Proxies = append(signIn.Proxies, network)
	}
	signIn.SSO, err = access.NewSSO(ctx, s.config.SSO)
	if err != nil || s.config.DemoCode != "" {
		return signIn, err
	}
	link, err := access.FirstLink(ctx)
	if link.URL != "" && err == nil {
		s.config.Log.Info("the console has no user yet; this link signs you in once, and `duly user link` makes another",
			"link", link.URL, "lasts", string(wire.DurationOf(auth.LinkLasts)))
	}
	return signIn, err
}

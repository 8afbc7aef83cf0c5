package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
)

// CallbackPath is where the provider sends people back to.
const CallbackPath = "/sign-in/sso/callback"

// These are why single sign-on may fail, beside NotAdmitted and the errors about claims. Any other error is the store's.
//
// English only: the console has its own words for each.
var (
	ErrProvider = errors.New("single sign-on failed")
	ErrNotBegun = errors.New("this browser did not begin that sign-in")
	// ErrOtherAccount keeps someone who inherits an address from inheriting its user.
	ErrOtherAccount = errors.New("the user with this address belongs to another account at the provider")
)

// NotAdmitted says that the provider knows someone whom nobody has let in.
type NotAdmitted struct{ Email string }

// English only: the console has its own words for it.
func (n NotAdmitted) Error() string { return n.Email + " is not let in" }

var providerClient = &http.Client{Timeout: 10 * time.Second}

// SSO signs people in through an OpenID Connect provider.
type SSO struct {
	service  *Service
	config   SSOConfig
	domains  map[string]admission
	provider atomic.Pointer[provider]
}

// Challenge ties the provider's answer to the browser that asked. The browser keeps it meanwhile, so any node can finish.
type Challenge struct{ State, Nonce, Verifier string }

// client finds the provider when it is first needed, so that a node can start while the provider is down.
func (o *SSO) client(ctx context.Context) (*oauth2.Config, error) {
	if o.provider.Load() == nil {
		found, err := discover(oidc.ClientContext(ctx, providerClient), o.config.Issuer)
		if err != nil {
			// English only: the cause goes to the log.
			return nil, fmt.Errorf("%w: find the provider at --oidc-issuer: %w", ErrProvider, err)
		}
		o.provider.Store(found)
	}
	discovered := o.provider.Load()
	return &oauth2.Config{
		ClientID:     o.config.ClientID,
		ClientSecret: o.config.ClientSecret,
		Endpoint:     discovered.Endpoint(),
		RedirectURL:  o.service.url(CallbackPath),
		Scopes:       discovered.scopes(),
	}, nil
}

// Begin returns the provider's page to send a browser to.
func (o *SSO) Begin(ctx context.Context) (page string, challenge Challenge, err error) {
	client, err := o.client(ctx)
	if err != nil {
		return "", challenge, err
	}
	challenge = Challenge{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	page = client.AuthCodeURL(challenge.State, oidc.Nonce(challenge.Nonce), oauth2.S256ChallengeOption(challenge.Verifier))
	return page, challenge, nil
}

// Finish opens a session, given the state and the code with which the browser came back.
func (o *SSO) Finish(ctx context.Context, challenge Challenge, state, code string, from netip.Addr) (session Session, err error) {
	if challenge.State == "" || hashOf(state) != hashOf(challenge.State) {
		return session, ErrNotBegun
	}
	client, err := o.client(ctx)
	if err != nil {
		return session, err
	}
	discovered := o.provider.Load()
	claimed, err := discovered.exchange(oidc.ClientContext(ctx, providerClient), client, challenge, code)
	if err != nil {
		return session, fmt.Errorf("%w: %w", ErrProvider, err)
	}
	who, err := discovered.vendor.vouch(claimed)
	if err != nil {
		return session, o.refuse(ctx, usableAddress(claimed.Email), from, err)
	}
	err = o.service.writeInTurn(ctx, func(tx *store.Tx) error {
		u, err := o.admit(tx, who)
		if err != nil {
			return err
		}
		if who.account != "" {
			tx.Exec(`UPDATE users SET account = $2 WHERE name = $1`, u.Name, who.account)
		}
		session = u.signIn(tx, from)
		return nil
	})
	_, notAdmitted := errors.AsType[NotAdmitted](err)
	if notAdmitted || errors.Is(err, ErrOtherAccount) {
		return session, o.refuse(ctx, who.addresses, from, err)
	}
	return session, err
}

// refuse logs a failed sign-in under the first of the addresses, if there is one. It returns why, unless logging fails.
func (o *SSO) refuse(ctx context.Context, addresses []string, from netip.Addr, why error) error {
	name := ""
	if len(addresses) > 0 {
		name = addresses[0]
	}
	if err := o.service.recordRefusal(ctx, "", name, i18n.Say("not let in by single sign-on, from %s", from)); err != nil {
		return err
	}
	return why
}

// admit finds a person's user, or makes one if their domain is allowed. A user who has a password is never taken for that person.
func (o *SSO) admit(tx *store.Tx, who person) (user, error) {
	if who.account != "" {
		u, err := loadUser(tx, `account = $1`, who.account)
		if err != nil {
			return user{}, err
		}
		if u.SSO {
			return u, nil
		}
	}
	var unused []string
	for _, address := range who.addresses {
		u, err := findUser(tx, address)
		switch {
		case err != nil:
			return user{}, err
		case u.SSO && u.account != "" && who.account != "":
			return user{}, ErrOtherAccount
		case u.SSO:
			return u, nil
		case u.Name == "":
			unused = append(unused, address)
		}
	}
	return o.createIfAllowed(tx, who, unused)
}

// createIfAllowed makes a user under the first of the unused addresses whose domain is allowed.
// If an organisation manages the account, its domain must be allowed too.
func (o *SSO) createIfAllowed(tx *store.Tx, who person, unused []string) (user, error) {
	_, workspaceAllowed := o.domains[who.workspace]
	if who.workspace != "" && !workspaceAllowed {
		return user{}, NotAdmitted{Email: who.addresses[0]}
	}
	for _, address := range unused {
		if rule, allowed := o.domains[domainOf(address)]; allowed {
			return insertUser(tx, audit.Actor{Namespace: rule.namespace, Name: "--oidc-allow"}, address, rule.role, "")
		}
	}
	return user{}, NotAdmitted{Email: who.addresses[0]}
}

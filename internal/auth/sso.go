package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/store"
)

// CallbackPath is where the provider sends people back to.
const CallbackPath = "/sign-in/sso/callback"

// Why single sign-on lets someone down. Any other error is the store's.
var (
	ErrProvider   = errors.New("single sign-on failed")
	ErrNotBegun   = errors.New("this browser did not begin that sign-in")
	ErrUnverified = errors.New("the provider gave no verified email address")
)

// NotAdmitted says that the provider knows someone whom nobody has let in.
type NotAdmitted struct{ Email string }

func (n NotAdmitted) Error() string { return n.Email + " is not let in" }

var providerClient = &http.Client{Timeout: 10 * time.Second}

// SSO signs people in through an OpenID Connect provider.
type SSO struct {
	service  *Service
	config   SSOConfig
	domains  map[string]admission
	provider atomic.Pointer[oidc.Provider]
}

// Challenge ties the provider's answer to the browser that asked. The browser keeps it meanwhile, so any node can finish.
type Challenge struct{ State, Nonce, Verifier string }

// client finds the provider when it is first needed, so that its being away never keeps a node from starting.
func (o *SSO) client(ctx context.Context) (*oauth2.Config, error) {
	if o.provider.Load() == nil {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, providerClient), o.config.Issuer)
		if err != nil {
			return nil, fmt.Errorf("%w: find the provider at --oidc-issuer: %w", ErrProvider, err)
		}
		o.provider.Store(provider)
	}
	return &oauth2.Config{
		ClientID: o.config.ClientID, ClientSecret: o.config.ClientSecret, Endpoint: o.provider.Load().Endpoint(),
		RedirectURL: o.service.url(CallbackPath), Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// Begin returns the provider's page to send a browser to.
func (o *SSO) Begin(ctx context.Context) (page string, challenge Challenge, err error) {
	client, err := o.client(ctx)
	if err != nil {
		return "", challenge, err
	}
	challenge = Challenge{rand.Text(), rand.Text(), oauth2.GenerateVerifier()}
	return client.AuthCodeURL(challenge.State, oidc.Nonce(challenge.Nonce), oauth2.S256ChallengeOption(challenge.Verifier)), challenge, nil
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
	who, err := o.ask(oidc.ClientContext(ctx, providerClient), client, challenge, code)
	if err != nil {
		return session, fmt.Errorf("%w: %w", ErrProvider, err)
	}
	if !who.verified() || !validEmail.MatchString(who.Email) || !isUserName(who.Email) {
		return session, ErrUnverified
	}
	email := strings.ToLower(who.Email)
	err = o.service.change(ctx, func(tx *store.Tx) error {
		u, err := o.admit(tx, email)
		if err == nil {
			session = u.signIn(tx, from.String())
		}
		return err
	})
	if _, refused := errors.AsType[NotAdmitted](err); refused {
		err = cmp.Or(o.service.recordRefusal(ctx, "", email, "not let in by single sign-on, from "+from.String()), err)
	}
	return session, err
}

type claims struct {
	Email string `json:"email"`
	// Verified is a text with some providers.
	Verified any `json:"email_verified"`
}

func (c claims) verified() bool { return c.Verified == true || c.Verified == "true" }

func (o *SSO) ask(ctx context.Context, client *oauth2.Config, challenge Challenge, code string) (who claims, err error) {
	token, err := client.Exchange(ctx, code, oauth2.VerifierOption(challenge.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its description may quote the secret
		return who, fmt.Errorf("the provider refused the code with %d %q; check --oidc-client-id and --oidc-client-secret", refusal.Response.StatusCode, refusal.ErrorCode)
	} else if err != nil {
		return who, err
	}
	provider := o.provider.Load()
	signed, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, signed)
	if err != nil {
		return who, err
	}
	if id.Nonce == "" || id.Nonce != challenge.Nonce {
		return who, errors.New("the ID token was made for another sign-in")
	}
	if err := id.Claims(&who); err != nil || who.Verified != nil || provider.UserInfoEndpoint() == "" {
		return who, err
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token)) // a provider may keep the address out of the ID token
	if err != nil {
		return who, err
	}
	if info.Subject != id.Subject {
		return who, errors.New("the user info is about someone else than the ID token")
	}
	return claims{info.Email, info.EmailVerified}, nil
}

// admit finds the user with this address, or makes one if their domain is let in. A user with a password is someone else.
func (o *SSO) admit(tx *store.Tx, email string) (user, error) {
	u, err := findUser(tx, email)
	if err != nil || u.SSO {
		return u, err
	}
	_, domain, _ := strings.Cut(email, "@")
	if given, allowed := o.domains[domain]; allowed && u.Name == "" {
		return insertUser(tx, audit.Actor{Namespace: given.namespace, Name: "--oidc-allow"}, email, given.role, "")
	}
	return user{}, NotAdmitted{email}
}

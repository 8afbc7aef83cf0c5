package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// anyTenant is a placeholder in the issuer of Entra's common and organizations. Each token has its own tenant there.
const anyTenant = "{tenantid}"

// provider is what discovery found.
type provider struct {
	*oidc.Provider
	vendor vendor
	issuer string
}

func discover(ctx context.Context, issuer string) (*provider, error) {
	// The issuer is checked below, and not by the library. Asked under a tenant's domain or under common, Entra names another issuer.
	found, err := oidc.NewProvider(oidc.InsecureIssuerURLContext(ctx, issuer), issuer)
	if err != nil {
		return nil, err
	}
	var document struct {
		Issuer string `json:"issuer"`
		// Cloud is given only by Entra. The host would not tell, since each of Microsoft's clouds has its own.
		Cloud string `json:"cloud_instance_name"`
	}
	if err := found.Claims(&document); err != nil {
		return nil, err
	}
	p := &provider{Provider: found, issuer: document.Issuer}
	switch {
	case strings.Contains(p.issuer, anyTenant):
		p.vendor = entraShared
	case document.Cloud != "":
		p.vendor = entraTenant
	case p.issuer != issuer:
		// English only: the cause goes to the log.
		return nil, fmt.Errorf("it calls itself %q; if that is your provider, give exactly that", p.issuer)
	case issuer == googleIssuer:
		p.vendor = google
	}
	return p, nil
}

func (p *provider) scopes() []string {
	if p.vendor.isEntra() {
		return []string{oidc.ScopeOpenID, "email", "profile"} // oid and upn come only with profile
	}
	return []string{oidc.ScopeOpenID, "email"}
}

// exchange trades a code for the provider's claims about the person.
//
// English only: its errors go to the log.
func (p *provider) exchange(ctx context.Context, client *oauth2.Config, challenge Challenge, code string) (claims, error) {
	token, err := client.Exchange(ctx, code, oauth2.VerifierOption(challenge.Verifier))
	if refusal, isRefused := errors.AsType[*oauth2.RetrieveError](err); isRefused {
		// The refusal's description is left out, since it may quote the secret.
		return claims{}, fmt.Errorf("the provider refused the code with %d %q; check --oidc-client-id and --oidc-client-secret",
			refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return claims{}, err
	}
	signed, _ := token.Extra("id_token").(string)
	verifier := p.Verifier(&oidc.Config{ClientID: client.ClientID, SkipIssuerCheck: p.vendor.isEntra()})
	id, err := verifier.Verify(ctx, signed)
	if err != nil {
		return claims{}, err
	}
	var claimed claims
	if err := id.Claims(&claimed); err != nil {
		return claims{}, err
	}
	if id.Nonce == "" || id.Nonce != challenge.Nonce {
		return claims{}, errors.New("the ID token was made for another sign-in")
	}
	if p.vendor.isEntra() && id.Issuer != strings.Replace(p.issuer, anyTenant, claimed.Tenant, 1) {
		return claims{}, fmt.Errorf("the ID token is from %q, and not from %q", id.Issuer, p.issuer)
	}

	// A provider may keep the address out of the ID token, and give it only in the user info.
	saysIfVerified := claimed.Verified.given || claimed.DomainVerified.given
	if p.vendor != standard || saysIfVerified || p.UserInfoEndpoint() == "" {
		return claimed, nil
	}
	info, err := p.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return claims{}, err
	}
	if info.Subject != id.Subject {
		return claims{}, errors.New("the user info is about someone else than the ID token")
	}
	return claims{Email: info.Email, Verified: flag{given: true, set: info.EmailVerified}}, nil
}

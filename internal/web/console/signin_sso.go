package console

import (
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/duly-scheduler/duly/internal/core/auth"
)

// challengeCookie holds a sign-in's challenge, and the place asked for, while the browser is at the provider.
const (
	challengeCookie = "duly_sso"
	challengeLasts  = 15 * time.Minute
	// maxNextBytes keeps the cookie, which escapes the place twice, within what browsers take.
	maxNextBytes = 700
)

func beginSSO(v *visit) error {
	next := v.Onward()
	if len(next) > maxNextBytes {
		next = ""
	}
	page, challenge, err := v.console.SSO.Begin(v.ctx)
	if err != nil {
		return v.ssoFailed(next, err)
	}
	kept := url.Values{"state": {challenge.State}, "nonce": {challenge.Nonce}, "verifier": {challenge.Verifier}, "next": {next}}
	v.setCookie(challengeCookie, kept.Encode(), challengeLasts)
	http.Redirect(v.w, v.r, page, http.StatusSeeOther)
	return nil
}

func finishSSO(v *visit) error {
	kept, _ := url.ParseQuery(v.cookie(challengeCookie)) // one that cannot be read matches no state
	v.setCookie(challengeCookie, "", 0)
	next := local(kept.Get("next"))
	if v.query("code") == "" { // its reason is not shown, since anyone can write one into a link
		return v.turnAway(next, v.T("The provider did not sign you in."))
	}
	challenge := auth.Challenge{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	session, err := v.console.SSO.Finish(v.ctx, challenge, v.query("state"), v.query("code"), v.address())
	if err != nil {
		return v.ssoFailed(next, err)
	}
	v.keep(session)
	return v.redirect(next)
}

func (v *visit) ssoFailed(next string, err error) error {
	stranger, notAdmitted := errors.AsType[auth.NotAdmitted](err)
	switch {
	case notAdmitted:
		return v.turnAway(next, v.T("%s is not a user of single sign-on here. Ask an admin to add you.", stranger.Email))
	case errors.Is(err, auth.ErrNotBegun):
		return v.turnAway(next, v.T("That sign-in took too long, or began at another address. Try again."))
	case errors.Is(err, auth.ErrUnverified):
		return v.turnAway(next, v.T("The provider gave no verified email address for you. "+
			"Verify yours there, or ask an admin to have it send email_verified."))
	case errors.Is(err, auth.ErrPersonalAccount):
		return v.turnAway(next, v.T("That is a personal account, whose provider cannot vouch for your address. "+
			"Use your organisation's account, or ask an admin for a password."))
	case errors.Is(err, auth.ErrEntraClaims):
		return v.turnAway(next, v.T("Entra vouched for no address of yours. "+
			"An admin must add the optional claims email, xms_edov and upn to the ID token, in Duly's app registration."))
	case errors.Is(err, auth.ErrEntraGuest):
		return v.turnAway(next, v.T("Entra did not vouch for your address as a guest. "+
			"An admin must add the optional claims email and xms_edov to the ID token, or give you a password."))
	case errors.Is(err, auth.ErrEntraTenant):
		return v.turnAway(next, v.T("Entra did not vouch for your address across tenants. "+
			"An admin must add the optional claims email and xms_edov, or put the tenant's id in --oidc-issuer."))
	case errors.Is(err, auth.ErrOtherAccount):
		return v.turnAway(next, v.T("The user with your address belongs to another account at the provider. "+
			"An admin must delete that user, and add you again."))
	case errors.Is(err, auth.ErrProvider):
		v.console.Log.Warn("someone could not sign in", "error", err)
		return v.turnAway(next, v.T("Single sign-on failed. The server's log has the cause."))
	}
	return err
}

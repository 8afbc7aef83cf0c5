package console

import (
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/duly-scheduler/duly/internal/auth"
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
		return v.turnAway(next, v.T("The provider gave no verified email address for you. Verify yours there, and try again."))
	case errors.Is(err, auth.ErrProvider):
		v.console.Log.Warn("someone could not sign in", "error", err)
		return v.turnAway(next, v.T("Single sign-on failed. The server's log has the cause."))
	}
	return err
}

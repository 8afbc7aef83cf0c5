package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// SignIn is the settings for signing in.
type SignIn struct {
	// SSO is nil without a provider.
	SSO *auth.SSO
	// Proxies are believed about whom they pass a request on for.
	Proxies []netip.Prefix
	// Program is how the reader runs duly, if not by that name.
	Program string
}

// markCookie shows that the user has signed in with this browser before, so strangers' guesses do not keep it out.
const markCookie = "duly_browser"

func (c *console) routeSignIn() {
	c.handleOpen("GET /sign-in", showSignIn)
	c.handleOpen("POST /sign-in", signIn)
	c.handleOpen("GET "+auth.LinkPath+"{name}", useLink)
	c.handleOpen("POST /sign-out", signOut)
	if c.SSO != nil {
		c.handleOpen("GET /sign-in/sso", beginSSO)
		c.handleOpen("GET "+auth.CallbackPath, finishSSO)
	}
	c.routeAccount()
}

type signInPage struct {
	SSO, Demo bool
	// Command makes a link.
	Command string
}

func showSignIn(v *visit) error {
	if _, err := v.console.Auth.Identify(v.ctx, v.cookie(sessionCookie)); err == nil {
		return v.redirect(v.Onward())
	}
	return v.showSignIn()
}

func (v *visit) showSignIn() error {
	// English only: this is a command.
	command := cmp.Or(v.console.Program, "duly") + " user link"
	page := signInPage{SSO: v.console.SSO != nil, Demo: v.console.Auth.DemoCode != "", Command: command}
	if page.Demo {
		page.Command += " --url " + v.console.PublicURL
	}
	return v.show("sign-in", v.T("Sign in"), page)
}

func signIn(v *visit) error {
	session, err := v.console.Auth.SignIn(v.ctx, v.attempt(v.Value("name"), "password"))
	if errors.Is(err, auth.ErrWrongPassword) {
		err = problem.New(http.StatusUnprocessableEntity, "The name or the password is wrong.")
	}
	if v.refused(v.wordWait(err)) {
		return v.showSignIn()
	} else if err != nil {
		return err
	}
	v.keep(session)
	return v.redirect(v.Onward())
}

// attempt takes the password from a field as it is, spaces and all.
func (v *visit) attempt(name, field string) auth.Attempt {
	return auth.Attempt{Name: name, Password: v.form.Get(field), From: v.address(), Mark: v.cookie(markCookie)}
}

// wordWait tells someone who must wait so, in their language. Other errors pass.
func (v *visit) wordWait(err error) error {
	if throttled, ok := errors.AsType[auth.Throttled](err); ok {
		minutes := (throttled.Wait + time.Minute - 1).Truncate(time.Minute)
		return problem.New(http.StatusTooManyRequests, "There have been too many wrong passwords. Try again in %s.",
			v.Language.Span(minutes))
	} else if errors.Is(err, auth.ErrBusy) {
		return problem.New(http.StatusTooManyRequests, "The server is busy checking passwords. Try again shortly.")
	}
	return err
}

func (v *visit) keep(session auth.Session) {
	v.setCookie(sessionCookie, session.Secret, session.Lasts)
	if session.Mark != "" {
		v.setCookie(markCookie, session.Mark, preferencesLast)
	}
}

// turnAway leads back to the sign-in page, which says why. That also takes any code out of the address bar.
func (v *visit) turnAway(next, why string) error {
	place := "sign-in"
	if next != "" {
		place += "?next=" + url.QueryEscape(next)
	}
	return v.done(nil, place, badNews+why)
}

func useLink(v *visit) error {
	if v.r.Method == http.MethodHead { // a check of the link must not spend it
		return nil
	}
	session, err := v.console.Auth.UseLink(v.ctx, v.name(), v.address())
	if errors.Is(err, auth.ErrSpentLink) {
		return v.turnAway("", v.T("That link has been used, or has expired."))
	} else if err != nil {
		return err
	}
	v.keep(session)
	if v.console.Auth.DemoCode != "" {
		return v.redirect("")
	}
	return v.redirect("account")
}

func signOut(v *visit) error {
	if err := v.console.Auth.SignOut(v.ctx, v.cookie(sessionCookie)); err != nil {
		return err
	}
	v.setCookie(sessionCookie, "", 0)
	return v.done(nil, "sign-in", v.T("You are signed out."))
}

// address is the visitor's. X-Forwarded-For is read from its end, and only as far as trusted proxies wrote it.
func (v *visit) address() netip.Addr {
	peer, _ := netip.ParseAddrPort(v.r.RemoteAddr) // the listener is TCP
	address := peer.Addr().Unmap().WithZone("")
	for _, hop := range slices.Backward(strings.Split(strings.Join(v.r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if withPort, notSo := netip.ParseAddrPort(strings.TrimSpace(hop)); notSo == nil {
			before = withPort.Addr()
			err = nil
		}
		if err != nil || !slices.ContainsFunc(v.console.Proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) }) {
			break
		}
		address = before.Unmap().WithZone("")
	}
	return address
}

// Onward is the place that was asked for before signing in.
func (v *visit) Onward() string { return local(v.query("next")) }

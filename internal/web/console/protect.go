package console

import (
	"net/http"
	"net/url"
	"strings"
	"time"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'self'; frame-ancestors 'none'"

func protect(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
}

// trusting also takes posts from the public address, for a proxy that changes the Host header.
func trusting(publicURL string) *http.CrossOriginProtection {
	origins := http.NewCrossOriginProtection()
	if public, err := url.Parse(publicURL); err == nil {
		_ = origins.AddTrustedOrigin(public.Scheme + "://" + public.Host) // without it, only posts from the host itself are taken
	}
	return origins
}

// The cookies.
const (
	sessionCookie  = "duly_session"
	noticeCookie   = "duly_notice"
	languageCookie = "duly_language"
	zoneCookie     = "duly_zone"
	themeCookie    = "duly_theme"
)

// setCookie removes the cookie if the value is empty. Lax lets a link in an alert arrive signed in;
// no GET changes anything but who is signed in.
func (v *visit) setCookie(name, value string, life time.Duration) {
	cookie := &http.Cookie{
		Name: name, Value: url.QueryEscape(value), Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.r.TLS != nil || strings.HasPrefix(v.console.PublicURL, "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(v.w, cookie)
}

func (v *visit) cookie(name string) string {
	cookie, err := v.r.Cookie(name)
	if err != nil {
		return ""
	}
	value, _ := url.QueryUnescape(cookie.Value) // one that cannot be read is as none
	return value
}

// local returns a place that a form asked to be sent on to, if that is within the console, and else the overview.
func local(place string) string {
	if parsed, err := url.Parse(place); err != nil || parsed.Scheme != "" || strings.HasPrefix(place, "/") || strings.Contains(place, `\`) {
		return ""
	}
	return place
}

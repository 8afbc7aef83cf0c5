package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/web/admission"
	"github.com/duly-scheduler/duly/wire"
)

// visit is one request, and who makes it. Templates reach it as "visit".
type visit struct {
	console *console
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	Now     time.Time
	preferences

	// These are set once the visitor is known.
	Who       auth.Identity
	Namespace string
	api       *client.Client
	share     *admission.Share

	// form is what a post sent, or else the query. Fields are drawn from it, so a page may put its defaults here.
	form url.Values
	// refusal is why the form was not taken, or nil.
	refusal *wire.Problem
	// called has what to call the contacts whom the page has named so far.
	called map[string]string
	// defaults is nil until a page has asked for the namespace.
	defaults *wire.Namespace
}

func (c *console) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{console: c, w: w, r: r, Now: time.Now(), Namespace: wire.DefaultNamespace, form: r.URL.Query()}
	v.preferences = v.readPreferences()
	v.ctx = i18n.WithReader(r.Context(), v.Language)
	return v
}

func (v *visit) checkRequest() error {
	if address, _ := url.QueryUnescape(v.r.URL.RequestURI()); !utf8.ValidString(address) {
		return problem.New(http.StatusBadRequest, "This address is not UTF-8 text. Copy the link again.")
	}
	if v.r.Method == http.MethodPost && v.console.origins.Check(v.r) != nil {
		return problem.New(http.StatusForbidden, "This form was sent from another site, so it was not taken.")
	}
	return nil
}

func (v *visit) readForm(limit int64) error {
	if v.r.Method != http.MethodPost {
		return nil
	}
	if strings.HasPrefix(v.r.Header.Get("Content-Type"), "multipart/") {
		v.form = url.Values{} // a page that takes a file reads it itself
		return nil
	}
	if err := v.admitBody(limit); err != nil {
		return err
	}
	if err := v.r.ParseForm(); err != nil {
		return problem.New(http.StatusRequestEntityTooLarge,
			"The form is over %d KiB or 10,000 fields, or was cut short. Go back, and send less.", limit>>10)
	}
	v.form = v.r.PostForm
	return nil
}

// admitBody holds the request's body to a limit, and makes room for it.
func (v *visit) admitBody(limit int64) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	size := limit
	if v.r.ContentLength >= 0 {
		size = min(v.r.ContentLength, limit)
	}
	if size <= admission.SmallBytes {
		return nil
	}
	return v.share.Take(v.ctx, size)
}

// identify finds who holds the session, and the namespace that they are looking at.
// The namespace is in each link, so that two tabs can show two namespaces.
func (v *visit) identify() (signedIn bool, err error) {
	session := v.cookie(sessionCookie)
	v.Who, err = v.console.Auth.Identify(v.ctx, session)
	if statusOf(err) == http.StatusUnauthorized {
		return false, nil
	}
	v.Namespace = cmp.Or(v.query("namespace"), v.Who.Namespace, wire.DefaultNamespace)
	v.api = client.New("http://console", session, client.WithNamespace(v.Namespace), client.WithRetries(0),
		client.WithHTTPClient(&http.Client{Transport: inProcess{v.console.API}}), client.WithLanguage(string(v.Language)))
	return err == nil, err
}

func (v *visit) askToSignIn() error {
	if v.partial() {
		v.w.Header().Set("HX-Refresh", strconv.FormatBool(v.r.Method == http.MethodGet)) // a preview must not cost what is being typed
		v.w.WriteHeader(http.StatusUnauthorized)
		return nil
	}
	if here := v.Here(); v.r.Method != http.MethodPost && here != "" {
		return v.redirect("sign-in?next=" + url.QueryEscape(here))
	}
	if v.r.Method == http.MethodPost {
		why := v.T("Your session had ended, so nothing was saved. Sign in, then go back twice to what you typed.")
		return v.done(nil, "sign-in", badNews+why)
	}
	return v.redirect("sign-in")
}

var rights = map[string]wire.Right{
	"produce":    wire.RightProduce,
	"edit":       wire.RightEdit,
	"operate":    wire.RightOperate,
	"administer": wire.RightAdminister,
	"own":        wire.RightOwn,
}

// May tells a page whether to offer something. It decides nothing: the API does.
func (v *visit) May(right string) bool {
	wanted, known := rights[right]
	return known && v.Who.May(wanted, v.Namespace) == nil
}

// MayChange is May for the definitions of a kind.
func (v *visit) MayChange(kind wire.Kind) bool {
	return v.May("administer") || (kind.Editable() && v.May("edit"))
}

func (v *visit) notAllowed() error {
	return problem.New(http.StatusForbidden, "Your role may not change this. Ask an admin.")
}

func (v *visit) query(name string) string { return v.r.URL.Query().Get(name) }

// name is the variable part of the path.
func (v *visit) name() string { return v.r.PathValue("name") }

// page asks for the part of a list that the query's cursor names.
func (v *visit) page() wire.Page { return wire.Page{Limit: pageSize, Cursor: v.query("cursor")} }

const pageSize = 50

// partial reports that a script asked, to refresh a part of a page.
func (v *visit) partial() bool { return v.r.Header.Get("HX-Request") != "" }

// refused keeps what the API found wrong with the form, and reports whether it did. The caller then shows the form again.
func (v *visit) refused(err error) bool {
	if p := v.refusalOf(err); p != nil {
		v.refusal = p
	}
	return v.refusal != nil
}

// refusedFields is refused for a refusal that names fields. It leaves any other alone.
func (v *visit) refusedFields(err error) bool { return v.faultsOf(err) != nil && v.refused(err) }

// refusalOf gives the problem in an error, in the visitor's language. It is nil for any other error.
func (p preferences) refusalOf(err error) *wire.Problem {
	refusal, isProblem := problem.As(err)
	if !isProblem {
		return nil
	}
	return refusal.In(p.Language)
}

// done goes on to a place after an action. That says what was done, or why it was not.
func (v *visit) done(err error, place, notice string) error {
	if err != nil {
		p := v.refusalOf(err)
		if p == nil || p.Status == http.StatusForbidden {
			return err
		}
		notice = badNews + v.T("That was not done: %s", v.Localized(p.Detail))
	}
	v.setCookie(noticeCookie, plain.Shorten(notice, maxNoticeBytes), time.Minute)
	return v.redirect(place)
}

const (
	badNews        = "!"
	maxNoticeBytes = 1000
)

func (v *visit) redirect(place string) error {
	v.w.Header().Set("Location", v.Root()+place) // http.Redirect would make it absolute, and lose a proxy's prefix
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

func statusOf(err error) int {
	if p, ok := problem.As(err); ok {
		return p.Status
	}
	return 0
}

func isClientError(err error) bool { return statusOf(err)/100 == 4 }

// fail shows a page that says what went wrong. What is not a problem of the visitor's is logged, and not shown.
func (v *visit) fail(err error) {
	p := v.refusalOf(err)
	switch {
	case errors.Is(err, store.ErrUnavailable):
		p = &wire.Problem{Status: http.StatusServiceUnavailable}
	case p == nil:
		log := v.console.Log
		if id := v.query("id"); id != "" && strings.Contains(v.r.Pattern, " /task") {
			log = log.With("namespace", v.Namespace, "task", id)
		}
		log.Error("a page failed", "route", v.r.Pattern, "error", err)
		p = &wire.Problem{Status: http.StatusInternalServerError}
	}
	title := v.failureTitle(p.Status)
	v.refusal = p
	if err := v.show("problem", title, wire.Problem{Title: title, Detail: v.Localized(p.Detail)}); err != nil {
		http.Error(v.w, title, p.Status)
	}
}

func (v *visit) failureTitle(status int) string {
	switch status {
	case http.StatusForbidden:
		return v.T("You may not do that")
	case http.StatusNotFound:
		return v.T("Not found")
	case http.StatusServiceUnavailable:
		return v.T("The store is not answering")
	case http.StatusInternalServerError:
		return v.T("Duly failed; its log has the cause")
	default:
		return v.T("That did not work")
	}
}

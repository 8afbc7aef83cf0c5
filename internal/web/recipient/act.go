package recipient

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/reminder"
)

const (
	maxFormBytes = 4 << 10
	// notedQuery has the page thank its reader, as a read changes nothing else that it shows.
	notedQuery = "noted"
)

// form is what a button, or the script, posts.
type form struct {
	reminder.Action
	// item is the token of the reminder to act on. A read has none: it covers the whole page.
	item string
	// quiet comes from the script, which wants no page in return.
	quiet bool
}

func readForm(w http.ResponseWriter, r *http.Request) (form, error) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return form{}, refusal(http.StatusRequestEntityTooLarge)
	}
	if err != nil {
		return form{}, refusal(http.StatusBadRequest)
	}
	f := form{item: r.PostForm.Get("item"), quiet: r.PostForm.Has("quiet")}
	f.Verb = reminder.Verb(r.PostForm.Get("verb"))
	switch f.Verb {
	case reminder.VerbRead, reminder.VerbOpen, reminder.VerbDone:
	case reminder.VerbSnooze:
		f.For, err = time.ParseDuration(r.PostForm.Get("for"))
		if err != nil {
			return form{}, refusal(http.StatusBadRequest)
		}
	default:
		return form{}, refusal(http.StatusBadRequest)
	}
	return f, nil
}

func (h *handler) act(w http.ResponseWriter, r *http.Request, token string) error {
	f, err := readForm(w, r)
	if err != nil {
		return err
	}
	if f.Verb != reminder.VerbRead {
		return h.actOnItem(w, r, token, f)
	}
	if err := h.reminders.Act(r.Context(), token, f.Action); err != nil {
		return err
	}
	if f.quiet {
		w.WriteHeader(http.StatusNoContent)
	} else {
		returnTo(w, token, "?"+notedQuery+"#noted")
	}
	return nil
}

// actOnItem takes the item from the page's own view, so that a form can name neither another reminder nor a URL.
func (h *handler) actOnItem(w http.ResponseWriter, r *http.Request, token string, f form) error {
	view, err := h.reminders.View(r.Context(), token)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(view.Items, func(item reminder.ViewItem) bool { return item.Token == f.item })
	if i < 0 {
		return refusal(http.StatusConflict)
	}
	if f.Verb == reminder.VerbOpen {
		return h.open(w, r, view.Items[i], f.Action)
	}
	// The page was loaded before the due time changed. As it is now, it says why nothing was done.
	if view.Items[i].Outdated {
		return renderView(w, r, http.StatusConflict, token, view)
	}
	if err := h.reminders.Act(r.Context(), f.item, f.Action); err != nil {
		return err
	}
	returnTo(w, token, "#item-"+strconv.Itoa(i))
	return nil
}

// open records a click, and redirects to the item's URL.
func (h *handler) open(w http.ResponseWriter, r *http.Request, item reminder.ViewItem, action reminder.Action) error {
	if siteOf(item.URL) == "" {
		return refusal(http.StatusConflict)
	}
	// A conflict means that the reminder has been finished since. Its URL is still worth a look.
	err := h.reminders.Act(r.Context(), item.Token, action)
	if err != nil && statusOf(err) != http.StatusConflict {
		return err
	}
	http.Redirect(w, r, item.URL, http.StatusSeeOther)
	return nil
}

// returnTo redirects to the page. http.Redirect would make the path absolute, and so lose a proxy's prefix.
func returnTo(w http.ResponseWriter, token, suffix string) {
	w.Header().Set("Location", relativeLink(token)+suffix)
	w.WriteHeader(http.StatusSeeOther)
}

func relativeLink(token string) string { return "./" + url.PathEscape(token) }

// siteOf returns the host of an http or https URL, and "" for anything else.
func siteOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return u.Host
}

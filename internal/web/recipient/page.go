// Package recipient serves the page that a reminder's signed link opens. It works without JavaScript, and under any path prefix.
package recipient

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
)

// Reminders is what the page needs of the reminder service. Its errors are problems, or store.ErrUnavailable.
type Reminders interface {
	// View changes nothing, and gives an item the same token each time.
	View(ctx context.Context, token string) (reminder.View, error)
	Act(ctx context.Context, token string, action reminder.Action) error
}

type handler struct {
	reminders Reminders
	log       *slog.Logger
}

// New returns the handler of every path under [reminder.LinkPath]. The link is the only credential.
func New(reminders Reminders, log *slog.Logger) http.Handler { return &handler{reminders, log} }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w.Header())
	token := plain.FromAlphanumeric(strings.TrimPrefix(r.URL.Path, reminder.LinkPath))
	var err error
	switch {
	case token == "" || strings.Contains(token, "/"):
		err = refusal(http.StatusNotFound)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		err = h.show(w, r, token)
	case r.Method == http.MethodPost:
		err = h.act(w, r, token)
	default:
		w.Header().Set("Allow", "GET, HEAD, POST")
		err = refusal(http.StatusMethodNotAllowed)
	}
	if err != nil {
		h.fail(w, r, token, err)
	}
}

// show marks nothing, since mail scanners fetch every link.
func (h *handler) show(w http.ResponseWriter, r *http.Request, token string) error {
	view, err := h.reminders.View(r.Context(), token)
	if err != nil {
		return err
	}
	return renderView(w, r, http.StatusOK, token, view)
}

func renderView(w http.ResponseWriter, r *http.Request, status int, token string, view reminder.View) error {
	language, _ := i18n.Parse(view.Language)
	page := remindersPage{View: view, LanguageTag: "en", Link: relativeLink(token), Noted: r.URL.Query().Has(notedQuery)}
	if language == i18n.Chinese {
		page.LanguageTag = "zh-Hans"
	}
	return render(w, status, language, "reminders", page)
}

// remindersPage is the data of the template "reminders".
type remindersPage struct {
	reminder.View
	LanguageTag string
	// Link is where forms post. By default they would keep the fragment, which a redirect hands on to the item's URL.
	Link string
	// Noted says that the reader has just marked the page as read.
	Noted bool
}

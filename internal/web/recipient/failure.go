package recipient

import (
	"errors"
	"net/http"
	"strings"

	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func refusal(status int) error {
	return &problem.Problem{Status: status, Detail: i18n.Verbatim(http.StatusText(status))}
}

func statusOf(err error) int {
	if errors.Is(err, store.ErrUnavailable) {
		return http.StatusServiceUnavailable
	}
	if p, isProblem := problem.As(err); isProblem {
		return p.Status
	}
	return http.StatusInternalServerError
}

// apology explains a failure in both languages, since a bad link does not say who holds it.
type apology struct {
	English, Chinese explanation
	// CanGoBack says that the link itself may be good.
	CanGoBack bool
}

// explanation is an apology in one language. Back is the label of the link to the reminder.
type explanation struct{ Heading, Remedy, Back string }

func apologyFor(err error) apology {
	heading, remedy, canGoBack := explain(err)
	in := func(l i18n.Language) explanation {
		return explanation{Heading: l.Say(heading), Remedy: l.Say(remedy), Back: l.Say("page|Back to the reminder")}
	}
	return apology{English: in(i18n.English), Chinese: in(i18n.Chinese), CanGoBack: canGoBack}
}

func explain(err error) (heading, remedy i18n.Phrase, canGoBack bool) {
	if p, isProblem := problem.As(err); isProblem && p.Type == reminder.ProblemNotTheirs {
		return "page|This reminder is no longer with you",
			"page|There is nothing that you need to do. If it should still be yours, please ask whoever sent it.", false
	}
	switch status := statusOf(err); {
	case status == http.StatusNotFound:
		return "page|This link does not work", "page|It may have been cut short. Open it from the message again, or copy all of it.", false
	case status == http.StatusGone:
		return "page|This link has expired", "page|Use the link in a newer message, or ask whoever sent the reminder.", false
	case status == http.StatusConflict:
		return "page|This reminder has changed", "page|It is already finished, or that choice is no longer on offer.", true
	case status < http.StatusInternalServerError:
		return "page|That did not work", "page|Go back to the reminder, and use one of its buttons.", true
	}
	return "page|The service is unavailable just now", "page|Please try again in a minute.", true
}

// fail never shows the error's own text, which is written for callers and operators.
func (h *handler) fail(w http.ResponseWriter, r *http.Request, token string, err error) {
	status := statusOf(err)
	if status >= http.StatusInternalServerError && r.Context().Err() == nil {
		h.log.Error("a reminder's page failed", "method", r.Method, "error", without(err.Error(), token, r.PostForm.Get("item")))
	}
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	page := struct {
		apology
		Link string
	}{apologyFor(err), relativeLink(token)}
	if err := render(w, status, i18n.English, "failure", page); err != nil {
		http.Error(w, http.StatusText(status), status)
	}
}

// without keeps tokens out of the log: whoever has one can finish its reminder.
func without(text string, tokens ...string) string {
	for _, token := range tokens {
		if token != "" {
			text = strings.ReplaceAll(text, token, wire.Masked)
		}
	}
	return text
}

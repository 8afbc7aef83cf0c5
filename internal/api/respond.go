package api

import (
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// stalledAfter ends a reply that its caller has stopped reading, and frees what it holds.
const stalledAfter = time.Minute

func respond(w http.ResponseWriter, status int, reply any) error {
	switch reply := reply.(type) {
	case none:
		w.WriteHeader(status)
		return nil
	case wire.Task:
		setETag(w, reply.Version)
	case wire.Definition:
		setETag(w, reply.Version)
	}
	body, err := wire.Marshal(reply)
	if err == nil {
		write(w, status, "application/json", body)
	}
	return err
}

func setETag(w http.ResponseWriter, version int64) {
	w.Header()["Etag"] = []string{`"` + strconv.FormatInt(version, 10) + `"`}
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header()["Content-Type"] = []string{contentType}
	w.Header()["X-Content-Type-Options"] = []string{"nosniff"}
	if len(body) > smallBody {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(stalledAfter)) // fails only for a caller who has gone
	}
	w.WriteHeader(status)
	_, _ = w.Write(append(body[:len(body):len(body)], '\n')) // a caller who has gone cannot be told
}

// fail answers with a problem document. What is not a problem of the caller's is logged, and not shown.
func (a *api) fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, store.ErrUnavailable) {
		a.logFor(r).Debug("a request found the store away", "error", err)
		err = problem.New(http.StatusServiceUnavailable, "the store is not answering, so a change may or may not have been made; send the request again shortly")
	}
	p, ok := errors.AsType[*wire.Problem](err)
	if !ok {
		a.logFor(r).Error("a request failed", "error", err)
		p = &wire.Problem{Status: http.StatusInternalServerError, Title: "Internal Server Error", Detail: "Duly failed; the server's log has the cause"}
	}
	switch p.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	body, _ := wire.Marshal(p) // cannot fail
	write(w, p.Status, "application/problem+json", body)
}

// logFor names a request in the log, with the task or other thing that its path names.
func (a *api) logFor(r *http.Request) *slog.Logger {
	log, variable := a.Log.With("route", r.Pattern, "namespace", namespaceOf(r)), pathVariable(r.Pattern)
	if variable == "" {
		return log
	}
	value, _ := pathValue(r, variable) // the log quotes what is not plain text
	if strings.Contains(r.Pattern, " /v1/tasks/") {
		return log.With("task", value)
	}
	return log.With(variable, value)
}

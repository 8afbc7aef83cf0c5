package api

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// encodedReply is a route's reply, ready to be sent.
type encodedReply struct {
	// body is nil for a route that has no reply.
	body []byte
	// etag is empty unless the reply has a version.
	etag string
}

func encodeReply(reply any) (encoded encodedReply, err error) {
	switch reply := reply.(type) {
	case none:
		return encoded, nil
	case wire.Task:
		encoded.etag = etagOf(reply.Version)
	case wire.Definition:
		encoded.etag = etagOf(reply.Version)
	}
	encoded.body, err = wire.Marshal(reply)
	return encoded, err
}

func etagOf(version int64) string { return `"` + strconv.FormatInt(version, 10) + `"` }

func (e encodedReply) send(w http.ResponseWriter, status int) {
	if e.body == nil || status == http.StatusNoContent {
		w.WriteHeader(status)
		return
	}
	if e.etag != "" {
		w.Header()["Etag"] = []string{e.etag}
	}
	write(w, status, "application/json", e.body)
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header()["Content-Type"] = []string{contentType}
	w.Header()["X-Content-Type-Options"] = []string{"nosniff"}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a caller who has gone cannot be told
	_, _ = io.WriteString(w, "\n")
}

// writeWord answers a probe.
func writeWord(w http.ResponseWriter, word string) {
	// English only: this is a media type.
	write(w, http.StatusOK, "text/plain; charset=utf-8", []byte(word))
}

// fail answers with a problem document. What is not a problem of the caller's is logged, and not shown.
func (a *api) fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, store.ErrUnavailable) {
		a.logFor(r).Debug("a request found the store away", "error", err)
		err = problem.New(http.StatusServiceUnavailable,
			"the store is not answering, so a change may or may not have been made; send the request again shortly")
	}
	p, ok := problem.As(err)
	if !ok {
		a.logFor(r).Error("a request failed", "error", err)
		p = &problem.Problem{Status: http.StatusInternalServerError, Detail: i18n.Say("Duly failed; the server's log has the cause")}
	}
	switch p.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	body, _ := wire.Marshal(p.In(readerOf(r))) // cannot fail
	write(w, p.Status, "application/problem+json", body)
}

// readerOf returns the language in which a request's refusals and reasons are worded.
func readerOf(r *http.Request) i18n.Language { return i18n.Accepted(r.Header.Get("Accept-Language")) }

// logFor names a request in the log, with the task or other thing that its path names.
func (a *api) logFor(r *http.Request) *slog.Logger {
	log := a.Log.With("route", r.Pattern, "namespace", namespaceOf(r))
	variable := pathVariable(r.Pattern)
	if variable == "" {
		return log
	}
	value, _ := pathValue(r, variable) // the log quotes what is not plain text
	if strings.Contains(r.Pattern, " /v1/tasks/") {
		return log.With("task", value)
	}
	return log.With(variable, value)
}

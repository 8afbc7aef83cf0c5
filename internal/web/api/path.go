package api

import (
	"cmp"
	"net/http"
	"net/url"
	"path"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// ServeHTTP routes a request by its path as it was sent, still percent-encoded.
// Left to decode it, the mux would take the id "/" for a trailing slash.
func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	sent := cmp.Or(r.URL.RawPath, r.URL.EscapedPath())
	if sent != path.Clean(sent) {
		// The mux would redirect, and so turn a call with an empty id into one on another task.
		a.fail(w, r, problem.NotFound(
			`the path has an empty part, "." or ".."; remove any doubled or last slash, and percent-encode an id`))
		return
	}
	routed := *r
	routed.URL = &url.URL{Path: sent, RawQuery: r.URL.RawQuery}
	a.mux.ServeHTTP(w, &routed)
}

// pathValue decodes a variable part of the path.
func pathValue(r *http.Request, variable string) (string, error) {
	value, _ := url.PathUnescape(r.PathValue(variable)) // net/http has refused a malformed escape
	return value, checkText(variable, value)
}

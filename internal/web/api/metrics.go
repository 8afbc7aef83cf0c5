package api

import (
	"net/http"

	"github.com/duly-scheduler/duly/wire"
)

// routeMetrics goes round admission, since a node that is overloaded is one that should be seen.
func (a *api) routeMetrics() {
	a.mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if namespace, err := a.scraped(r); err != nil {
			a.fail(w, r, err)
		} else {
			a.Metrics(w, r, namespace)
		}
	})
}

// scraped is the namespace that a scrape may see, or empty for all. The token alone decides it, unless the header
// names one: not every scraper can send a header.
func (a *api) scraped(r *http.Request) (string, error) {
	token := bearerToken(r)
	named := r.Header.Get(wire.NamespaceHeader)
	identity, err := a.Auth.Authorize(r.Context(), token, namespaceOf(r), wire.RightRead)
	if named != "" || identity.Namespace == "" || identity.May(wire.RightOwn, wire.DefaultNamespace) == nil {
		return named, err
	}
	_, err = a.Auth.Authorize(r.Context(), token, identity.Namespace, wire.RightRead)
	return identity.Namespace, err
}

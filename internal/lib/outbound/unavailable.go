package outbound

import "net/http"

// Unavailable reports whether the status says that the service as a whole cannot answer, whatever it is asked.
func (r Reply) Unavailable() bool {
	switch r.Status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return r.Status >= 520 && r.Status <= 530 // Cloudflare's
}

package api

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAFailedRequestIsLoggedWithWhatItNames(t *testing.T) {
	for _, c := range []struct{ pattern, path, want string }{
		{"POST /v1/tasks/{id}/run", "/v1/tasks/a%2Fb%0A/run", ` task="a/b\n"`},
		{"POST /v1/reminders/{id}/done", "/v1/reminders/C-1/done", " id=C-1"},
		{"POST /v1/scans/{name}/run", "/v1/scans/late/run", " name=late"},
		{"POST /v1/replays", "/v1/replays", ""},
	} {
		var log strings.Builder
		a := &api{Config: Config{Log: slog.New(slog.NewTextHandler(&log, nil))}, mux: http.NewServeMux()}
		a.mux.HandleFunc(c.pattern, func(w http.ResponseWriter, r *http.Request) { a.fail(w, r, errors.New("broken")) })
		request := httptest.NewRequest(http.MethodPost, c.path, nil)
		request.Header.Set(wire.NamespaceHeader, "team")
		a.ServeHTTP(httptest.NewRecorder(), request)
		want := `msg="a request failed" route="` + c.pattern + `" namespace=team` + c.want + " error=broken\n"
		if !strings.HasSuffix(log.String(), want) {
			t.Errorf("logged %q, want %q", log.String(), want)
		}
	}
}

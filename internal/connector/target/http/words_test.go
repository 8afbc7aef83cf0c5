package http

import (
	"io"
	"net/http"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func TestAStoredDetailHasItsCodeAndItsChinese(t *testing.T) {
	for _, c := range []struct {
		status           int
		body             string
		code             i18n.Code
		english, chinese string
	}{
		{200, `{}`, "", "HTTP 200", "HTTP 200"},
		{500, `100% down`, "outbound.status", "HTTP 500: 100% down", "HTTP 500：100% down"},
		{
			200, `{"ok": false, "msg": "no stock"}`, "http.reports_failure",
			"HTTP 200, but the receiver reports a failure: no stock", "HTTP 200，但接收方报告失败：no stock",
		},
	} {
		sender, _ := open(t, Settings{}, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		detail := i18n.FromStored(sender.Send(t.Context(), delivery).Detail.Stored())
		if detail.Code() != c.code || detail.String() != c.english || i18n.Chinese.Words(detail) != c.chinese {
			t.Errorf("got %q: %s, %s", detail.Code(), detail, i18n.Chinese.Words(detail))
		}
	}
}

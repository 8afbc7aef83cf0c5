package http

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

func answered(t *testing.T, success SuccessSpec, status int, header http.Header, body string) target.Outcome {
	t.Helper()
	sender, _ := open(t, Settings{Success: success}, func(w http.ResponseWriter, _ *http.Request) {
		maps.Copy(w.Header(), header)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
	return sender.Send(t.Context(), delivery)
}

func TestA2xxFailsOnlyIfItsJSONPlainlySaysSo(t *testing.T) {
	for body, fails := range map[string]bool{
		`{"code":500,"success":false}`:                    true,
		`{"ok": false}`:                                   true,
		`{"errcode": 40001}`:                              true,
		`{"errcode": -1, "errmsg": "busy"}`:               true,
		`{"code": 400, "msg": "no"}`:                      true,
		`{"message": null, "code": 599}`:                  true,
		`{"ok": false, "ok": false}`:                      true,
		`{"errcode": 0, "errmsg": "ok"}`:                  false,
		`{"errcode": "7"}`:                                false,
		`{"code": "SAVE500"}`:                             false,
		`{"code": "500", "msg": "a coupon"}`:              false,
		`{"code": 500}`:                                   false,
		`{"code": 200, "msg": "ok"}`:                      false,
		`{"code": 600, "msg": "ok"}`:                      false,
		`{"code": 500, "msg": "points", "success": true}`: false,
		`{"errcode": 1, "success": false, "ok": true}`:    false,
		`{"data": {"success": false}}`:                    false,
		`[{"success": false}]`:                            false,
		`{"success": null, "ok": 0}`:                      false,
		`false`:                                           false,
	} {
		for _, status := range []int{http.StatusOK, http.StatusAccepted} {
			got := answered(t, "", status, nil, body)
			failed := got.Kind == wire.OutcomeFailed && got.TaskOnly && got.Processed && !got.Unfinished
			if failed != fails || (!fails && got.Kind != wire.OutcomeAccepted) || string(got.Result) != body {
				t.Errorf("%d %s: got %+v", status, body, got)
			}
		}
	}
}

func TestAFailureIsReadInAnyForm(t *testing.T) {
	// In GBK and in Big5, the second byte of one of these characters is a backslash.
	const message = "不成功：朶"
	const body = `{"msg": "` + message + `", "code": 500}`
	encoded := func(charset encoding.Encoding, text string) string {
		text, err := charset.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, body)
	_ = packer.Close()
	padding := strings.Repeat("x", 200<<10)
	for name, c := range map[string]struct{ header, value, body, said string }{
		"plain text": {"Content-Type", "text/html; charset=ISO-8859-1", body, message},
		"a mark":     {"Content-Type", "application/json", "\ufeff \r\n" + body, message},
		"escapes":    {"Content-Type", "application/json", `{"msg": "\u4e0d", "code": 500}`, "不"},
		"gzip":       {"Content-Encoding", "gzip", packed.String(), message},
		"GBK":        {"Content-Type", "text/plain; charset=GBK", encoded(simplifiedchinese.GBK, body), message},
		"Big5":       {"Content-Type", "text/plain; charset=big5", encoded(traditionalchinese.Big5, `{"msg": "不成功", "code": 500}`), "不成功"},
		"long":       {"Content-Type", "application/json", `{"data": "` + padding + `", ` + body[1:], message},
		"endless": {
			"Content-Type", "application/json", body[:len(body)-1] + `, "trace": "` + strings.Repeat(padding, 10) + `"}`, message,
		},
	} {
		got := answered(t, "", http.StatusOK, http.Header{c.header: {c.value}}, c.body)
		if got.Kind != wire.OutcomeFailed || !strings.Contains(got.Detail.String(), "a failure: "+c.said+" (code 500)") {
			t.Errorf("%s: got %s, %.200s", name, got.Kind, got.Detail)
		}
	}
	// Nothing is guessed of a charset that is not named, but the verdict is in ASCII.
	unnamed := encoded(simplifiedchinese.GBK, `{"msg": "库存不足", "code": 500}`)
	if got := answered(t, "", http.StatusOK, http.Header{}, unnamed); got.Kind != wire.OutcomeFailed {
		t.Errorf("unnamed GBK: got %+v", got)
	}
}

func TestDulysHeaderWins(t *testing.T) {
	outcomes := map[string]wire.Outcome{"accepted": wire.OutcomeAccepted, "skipped": wire.OutcomeSkipped, "x": wire.OutcomeFailed}
	for value, want := range outcomes {
		for _, success := range []SuccessSpec{"", "reply.ok"} {
			if got := answered(t, success, http.StatusOK, http.Header{"Duly-Outcome": {value}}, `{"ok": false}`); got.Kind != want {
				t.Errorf("%s, with success %q: got %+v", value, success, got)
			}
		}
	}
}

func TestSuccessReplacesTheJudgement(t *testing.T) {
	for _, c := range []struct {
		success SuccessSpec
		status  int
		body    string
		want    wire.Outcome
		said    string
	}{
		{"reply.code == 0", 200, `{"code": 0, "success": false}`, wire.OutcomeAccepted, ""},
		{
			"reply.code == 0", 200, `{"code": 10001, "msg": "no stock", "ok": true}`, wire.OutcomeFailed,
			"does not hold: no stock (code 10001)",
		},
		{"reply.code == 0", 200, `<html>Sign in</html>`, wire.OutcomeUnknown, "(the reply is not JSON): <html>"},
		{"reply.code == 0", 204, ``, wire.OutcomeUnknown, "not JSON"},
		{"reply.code == 0", 200, `{"code": 0, "a": "` + strings.Repeat("x", 100<<10) + `"}`, wire.OutcomeAccepted, "not kept"},
		{"reply.code == 0", 200, `{"code": 0, "a": "` + strings.Repeat("x", 2<<20) + `"}`, wire.OutcomeUnknown, "longer than 1 MiB"},
		{"reply.code == 0", 500, `{"code": 0}`, wire.OutcomeFailed, "HTTP 500"},
		{"reply.code", 200, `{"code": 0}`, wire.OutcomeUnknown, "neither true nor false"},
		{`reply == "success"`, 200, "success\n", wire.OutcomeAccepted, ""},
		{`status == 204 || reply.done`, 204, ``, wire.OutcomeAccepted, ""},
		{`headers["X-Result"] == "ok" && headers["x-result"] == "ok"`, 200, ``, wire.OutcomeAccepted, ""},
		{"true", 200, `{"success": false}`, wire.OutcomeAccepted, ""},
	} {
		got := answered(t, c.success, c.status, http.Header{"X-Result": {"ok"}}, c.body)
		ofTheTask := c.status/100 == 2 && c.want != wire.OutcomeAccepted
		if got.Kind != c.want || !strings.Contains(got.Detail.String(), c.said) || got.TaskOnly != ofTheTask {
			t.Errorf("%s of %.50s: got %s, %.200s", c.success, c.body, got.Kind, got.Detail)
		}
	}
}

func TestASuccessThatCanNeverBeTrueIsRefused(t *testing.T) {
	for success, want := range map[SuccessSpec]string{
		"false":                     "never be true",
		"status >= 400":             "never be true",
		"status":                    "never be true",
		"status == 409 || reply.ok": "409, which can never match",
		`status in [200, "201"]`:    `"201", which can never match`,
		"body.code == 0":            "status, headers, reply",
		"{{ reply.code == 0 }}":     "status, headers, reply",
	} {
		settings := Settings{URL: "http://127.0.0.1", Success: success}
		if _, err := settings.Open(new(secret.Scrubber)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", success, err, want)
		}
	}
}

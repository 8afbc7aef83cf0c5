package api_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

const laterTask = `{"target": "inbox", "after": "1h", "payload": {"to": "lin", "title": "Hello"}}`

func TestAPathOrAMethodThatIsNotServedIsRefused(t *testing.T) {
	n := start(t)
	n.call("GET /v1/nothing", "").isRefused(http.StatusNotFound, "request.no_route")
	n.call("DELETE /v1/targets", "").hasHeader("Allow", "GET").isRefused(http.StatusMethodNotAllowed, "request.wrong_method")
	for _, path := range []string{"/v1/tasks/", "/v1/tasks//cancel", "/v1/tasks/../targets"} {
		n.call("POST "+path, "").isRefused(http.StatusNotFound, "request.unclean_path")
	}
}

func TestAnIDInAPathIsPercentEncoded(t *testing.T) {
	n := start(t)
	for encoded, id := range map[string]string{"a%2Fb": "a/b", "%2F": "/", "100%25": "100%"} {
		n.call("PUT /v1/tasks/"+encoded, laterTask).is(http.StatusCreated)
		if task := decode[wire.Task](n.call("GET /v1/tasks/"+encoded, "").is(http.StatusOK)); task.ID != id {
			t.Errorf("%s is the task %q", encoded, task.ID)
		}
	}
	n.call("GET /v1/tasks/a%FF", "").isRefused(http.StatusUnprocessableEntity, "request.not_text")
}

func TestOnlyProbesAndTheDescriptionNeedNoToken(t *testing.T) {
	n := start(t)
	for _, path := range []string{"/healthz", "/readyz", "/openapi.json"} {
		n.call("GET "+path, "", "Authorization", "").is(http.StatusOK)
	}
	for _, path := range []string{"/v1/tasks", "/v1/nothing", "/metrics"} {
		n.call("GET "+path, "", "Authorization", "").hasHeader("WWW-Authenticate", "Bearer").isProblem(http.StatusUnauthorized)
	}
	n.call("POST /v1/tasks", laterTask, "Authorization", "Bearer "+n.tokenOf(wire.Viewer)).isProblem(http.StatusForbidden)
}

func TestAQueryIsReadStrictly(t *testing.T) {
	n := start(t)
	n.call("GET /v1/tasks?taget=inbox", "").isRefused(http.StatusBadRequest, "request.unknown_parameter")
	n.call("GET /v1/status?all=true", "").isRefused(http.StatusBadRequest, "request.takes_no_parameters")
	n.call("GET /v1/tasks?target=%zz", "").isRefused(http.StatusBadRequest, "request.unreadable_query")
	n.call("GET /v1/tasks?target=a&target=b", "").isRefused(http.StatusUnprocessableEntity, "request.repeated_parameter")
	n.call("GET /v1/tasks?limit=0", "").isRefused(http.StatusUnprocessableEntity, "request.not_positive_integer")
	n.call("GET /v1/tasks?from=2027-03-01T09:00:00+08:00", "").is(http.StatusOK)
}

func TestAProblemIsWordedForItsReaderAndKeepsItsCode(t *testing.T) {
	n := start(t)
	const english, chinese = "must be a whole number from 1 up", "必须是不小于 1 的整数"
	for accepted, want := range map[string]string{
		"": english, "fr": english, "en-GB, zh;q=0.5": english, ";;": english, "zh-CN": chinese, "fr, zh;q=0.8, en;q=0.5": chinese,
	} {
		p := n.call("GET /v1/tasks?limit=0", "", "Accept-Language", accepted).isProblem(http.StatusUnprocessableEntity)
		fault := wire.FieldError{Field: "limit", Message: want, Code: "request.not_positive_integer"}
		if len(p.Errors) != 1 || p.Errors[0] != fault || !strings.HasSuffix(p.Detail, want) {
			t.Errorf("for %q, the problem is %+v", accepted, p)
		}
	}
}

func TestAStoredReasonIsWordedForEachReader(t *testing.T) {
	n := start(t)
	n.call("PUT /v1/tasks/a", laterTask).is(http.StatusCreated)
	chinese := decode[wire.Task](n.call("POST /v1/tasks/a/cancel", "", "Accept-Language", "zh").is(http.StatusOK))
	english := decode[wire.Task](n.call("GET /v1/tasks/a", "").is(http.StatusOK))
	if !strings.Contains(chinese.Reason, "取消") || !strings.HasPrefix(english.Reason, "cancelled by ") {
		t.Errorf("the reasons are %q and %q", chinese.Reason, english.Reason)
	}
	if english.ReasonCode == "" || english.ReasonCode != chinese.ReasonCode {
		t.Errorf("the codes are %q and %q", chinese.ReasonCode, english.ReasonCode)
	}
}

func TestABodyIsHeldToItsCallsLimit(t *testing.T) {
	n := start(t)
	const limit = 1 << 20
	full := laterTask + strings.Repeat(" ", limit-len(laterTask))
	n.call("POST /v1/tasks", full).is(http.StatusCreated)
	// Expect keeps the client from writing to a connection that the refusal closes.
	n.call("POST /v1/tasks", full+" ", "Expect", "100-continue").isRefused(http.StatusRequestEntityTooLarge, "request.body_too_large")
	ofUnknownLength := io.MultiReader(strings.NewReader(full + " "))
	n.send("POST /v1/tasks", ofUnknownLength).isRefused(http.StatusRequestEntityTooLarge, "request.body_too_large")
}

func TestAnETagGuardsAChange(t *testing.T) {
	n := start(t)
	const save = "PUT /v1/contacts/lin"
	n.call(save, `{"zone": "UTC"}`, "If-None-Match", "*").is(http.StatusCreated).hasHeader("ETag", `"1"`)
	n.call(save, `{"zone": "Asia/Dubai"}`, "If-None-Match", "*").isProblem(http.StatusPreconditionFailed)
	n.call(save, `{"zone": "Asia/Dubai"}`, "If-Match", `W/"1"`).is(http.StatusOK).hasHeader("ETag", `"2"`)
	for _, stale := range []string{`"1"`, `"0"`} {
		n.call(save, `{"zone": "Asia/Tokyo"}`, "If-Match", stale).isProblem(http.StatusPreconditionFailed)
	}
	n.call(save, `{}`, "If-Match", `"1", "2"`).isRefused(http.StatusBadRequest, "request.bad_if_match")
	n.call(save, `{}`, "If-None-Match", `"2"`).isRefused(http.StatusBadRequest, "request.bad_if_none_match")
	n.call("GET /v1/contacts/lin", "").is(http.StatusOK).hasHeader("ETag", `"2"`)

	etag := n.call("PUT /v1/tasks/a", laterTask).is(http.StatusCreated).header.Get("ETag")
	n.call("PATCH /v1/tasks/a", `{"after": "2h"}`, "If-Match", etag).is(http.StatusOK)
	n.call("PATCH /v1/tasks/a", `{"after": "3h"}`, "If-Match", etag).isProblem(http.StatusPreconditionFailed)
}

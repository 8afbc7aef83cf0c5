package channel

import (
	"net/http"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

func TestRepliesAreSorted(t *testing.T) {
	codes := Codes[int]{0: Success(), 1: Throttled(time.Minute, "slow"), 2: BadMessage("bad")}
	for _, c := range []struct {
		status           int
		body, retryAfter string
		want             wire.Outcome
		wait             time.Duration
	}{
		{200, `{"code":0}`, "", wire.OutcomeAccepted, 0},
		{500, `{"code":0}`, "", wire.OutcomeFailed, 0},
		{200, `{"code":9}`, "", wire.OutcomeFailed, 0},
		{429, `{"code":9}`, "3", wire.OutcomeThrottled, 3 * time.Second},
		{200, `{"code":1}`, "", wire.OutcomeThrottled, time.Minute},
		{400, `{"code":1}`, "3", wire.OutcomeThrottled, 3 * time.Second},
		{400, `{"code":2}`, "", wire.OutcomeRefused, 0},
		{200, `{"code":null}`, "", wire.OutcomeUnknown, 0},
		{200, `{"code":"0"}`, "", wire.OutcomeUnknown, 0},
		{200, `{"code":0`, "", wire.OutcomeUnknown, 0},
		{204, ``, "", wire.OutcomeUnknown, 0},
		{302, ``, "", wire.OutcomeFailed, 0},
		{413, ``, "", wire.OutcomeRefused, 0},
		{502, ``, "", wire.OutcomeUnknown, 0},
		{521, ``, "", wire.OutcomeFailed, 0},
		{524, ``, "", wire.OutcomeUnknown, 0},
		{503, ``, "", wire.OutcomeFailed, 0},
		{503, ``, "3", wire.OutcomeThrottled, 3 * time.Second},
		{504, ``, "", wire.OutcomeUnknown, 0},
	} {
		reply := outbound.Reply{Status: c.status, Header: http.Header{"Retry-After": {c.retryAfter}}, Body: []byte(c.body), Whole: true}
		answer := Decode[struct {
			Code *int `json:"code"`
		}](reply)
		if got := codes.Outcome(reply, answer.Code, ""); got.Kind != c.want || got.RetryAfter != c.wait {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAnUnlistedCodeIsTheTasksOwnUnlessTheStatusSpeaksOfTheTarget(t *testing.T) {
	for status, own := range map[int]bool{
		200: true, 400: true, 409: true, 422: true, 401: false, 403: false, 404: false, 500: false, 503: false,
	} {
		got := Codes[int]{0: Success()}.Outcome(outbound.Reply{Status: status, Whole: true}, new(9), "")
		if got.Kind != wire.OutcomeFailed || got.TaskOnly != own || got.Unlisted != own {
			t.Errorf("%d: got %+v", status, got)
		}
	}
}

package channel

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

// Call makes one request. If no reply comes, it gives the attempt's outcome instead.
func Call(ctx context.Context, endpoint *outbound.Endpoint, request outbound.Request) (reply outbound.Reply, failure *target.Outcome) {
	reply, err := endpoint.Do(ctx, request)
	if err == nil {
		return reply, nil
	}
	return reply, new(target.RequestFailed(err))
}

// Decode reads a reply's JSON. It gives the zero T for anything else, so a result code must be a pointer:
// otherwise a proxy's {} would pass for code 0.
func Decode[T any](reply outbound.Reply) T {
	var answer, none T
	if !reply.Whole || json.Unmarshal(reply.Body, &answer, jsontext.AllowInvalidUTF8(true)) != nil {
		return none
	}
	return answer
}

// Encode writes a struct of texts and numbers as JSON, always in the same bytes.
func Encode(body any) []byte {
	data, _ := json.Marshal(body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // such a struct cannot fail
	return data
}

// ByStatus is the outcome of a reply that holds no result of the vendor's, such as a proxy's. It is never a success.
func ByStatus(reply outbound.Reply) target.Outcome {
	outcome := target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO(reply.String())}
	wait, asked := reply.RetryAfter(time.Now())
	switch status := reply.Status; {
	case status/100 == 2:
		outcome.Kind, outcome.Detail = wire.OutcomeUnknown, i18n.TODO(fmt.Sprintf("%s, but the reply was cut off or is not the service's; check the target's URL", reply))
		if reply.Whole && len(reply.Body) > 0 { // a part may end in half a secret, which no scrubber would know
			outcome.Detail = i18n.TODO(outcome.Detail.TODO() + ". It was: " + string(reply.Body))
		}
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable && asked:
		outcome.Kind, outcome.RetryAfter = wire.OutcomeThrottled, wait
	case reply.LostByGateway():
		return target.LostByGateway(reply)
	case status == http.StatusRequestEntityTooLarge:
		outcome.Kind, outcome.TaskOnly = wire.OutcomeRefused, true
	case status/100 == 3, status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		outcome.Detail = i18n.TODO("check the target's URL: " + outcome.Detail.TODO())
	}
	return outcome
}

package channel

import (
	"context"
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
	if err != nil {
		return reply, new(target.RequestFailed(err))
	}
	return reply, nil
}

// Decode reads a reply's JSON. It gives the zero T for anything else, so a result code must be a pointer:
// otherwise a proxy's {} would pass for code 0.
func Decode[T any](reply outbound.Reply) T {
	var answer, none T
	if !reply.Whole {
		return none
	}
	if err := json.Unmarshal(reply.Body, &answer, jsontext.AllowInvalidUTF8(true)); err != nil {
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
	detail := reply.Summary()
	wait, asked := reply.RetryAfter(time.Now())
	switch status := reply.Status; {
	case status/100 == 2:
		return target.Outcome{Kind: wire.OutcomeUnknown, Detail: describeForeignReply(reply)}
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable && asked:
		return target.Outcome{Kind: wire.OutcomeThrottled, Detail: detail, RetryAfter: wait}
	case reply.LostByGateway():
		return target.LostByGateway(reply)
	case status == http.StatusRequestEntityTooLarge:
		return target.Outcome{Kind: wire.OutcomeRefused, Detail: detail, TaskOnly: true}
	case status/100 == 3, status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		detail = i18n.Say("check the target's URL: %s", detail)
	}
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: detail}
}

// describeForeignReply is the detail of a 2xx reply that the vendor cannot have written.
func describeForeignReply(reply outbound.Reply) i18n.Text {
	// A body that was cut off is not quoted. It may end in half of a secret, which the scrubber would not find.
	if !reply.Whole || len(reply.Body) == 0 {
		return i18n.Say("%s, but the reply was cut off or is not the service's; check the target's URL", reply.Summary())
	}
	return i18n.Say("%s, but the reply was cut off or is not the service's; check the target's URL. It was: %s",
		reply.Summary(), string(reply.Body))
}

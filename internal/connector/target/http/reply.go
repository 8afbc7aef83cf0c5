package http

import (
	"net/http"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

// maxJudgedBytes is how much of a 2xx is read. It is more than is kept, since a verdict may follow a long list or a stack trace.
const maxJudgedBytes = 1 << 20

func (s *sender) outcomeOf(reply outbound.Reply) target.Outcome {
	if reply.Status/100 != 2 {
		return byStatus(reply)
	}
	outcome := s.judge(reply)
	if text := reply.Text(); reply.Whole && len(text) <= outbound.MaxReplyBytes {
		outcome.Result = text
	} else {
		outcome.Detail = i18n.Say("%s (the reply was too long or cut off, and is not kept)", outcome.Detail)
	}
	return outcome
}

// byStatus sorts a reply that is no 2xx.
func byStatus(reply outbound.Reply) target.Outcome {
	outcome := target.Outcome{Kind: wire.OutcomeFailed, Detail: reply.Summary(), Answered: !reply.Unavailable()}
	switch reply.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		wait, given := reply.RetryAfter(time.Now())
		if given || reply.Status == http.StatusTooManyRequests {
			outcome.Kind, outcome.RetryAfter = wire.OutcomeThrottled, wait
		}
	case http.StatusBadRequest, http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusRequestURITooLong,
		http.StatusUnprocessableEntity:
		outcome.Kind = wire.OutcomeRefused
	}
	if reply.LostByGateway() {
		return target.LostByGateway(reply)
	}
	return outcome
}

// judge sorts a 2xx: by what the receiver says in Duly's own header, or else by the target's condition, or else by its JSON.
func (s *sender) judge(reply outbound.Reply) target.Outcome {
	switch strings.ToLower(reply.Header.Get("Duly-Outcome")) {
	case "accepted", "delivered":
		return accepted(reply)
	case "skipped":
		return target.Outcome{Kind: wire.OutcomeSkipped, Detail: i18n.Say("%s: the receiver said that it was not needed", reply.Summary())}
	case "failed":
		return failedAfterProcessing(reportsFailure(reply))
	case "refused":
		return target.Outcome{Kind: wire.OutcomeRefused, Detail: reportsFailure(reply)}
	}
	if s.success == nil {
		if reply.ReportsFailure() {
			return failedAfterProcessing(reportsFailure(reply))
		}
		return accepted(reply)
	}
	holds, err := s.success.holds(reply)
	if err != nil {
		detail := withMessage(i18n.Say("%s, but success cannot be evaluated (%s)", reply.Summary(), err), reply)
		return target.Outcome{Kind: wire.OutcomeUnknown, Detail: detail, TaskOnly: true, LikelyFailed: true}
	}
	if !holds {
		return failedAfterProcessing(withMessage(i18n.Say("%s, but success does not hold", reply.Summary()), reply))
	}
	return accepted(reply)
}

func accepted(reply outbound.Reply) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeAccepted, Detail: reply.Summary(), Unfinished: reply.Status == http.StatusAccepted}
}

func failedAfterProcessing(detail i18n.Text) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: detail, TaskOnly: true, Processed: true}
}

func reportsFailure(reply outbound.Reply) i18n.Text {
	return withMessage(i18n.Say("%s, but the receiver reports a failure", reply.Summary()), reply)
}

// withMessage adds the receiver's own words, if it gave any, to the reason why a 2xx is no success.
func withMessage(reason i18n.Text, reply outbound.Reply) i18n.Text {
	return i18n.Join("%s: %s", reason, i18n.Verbatim(strings.TrimSuffix(reply.Message(), ": ")))
}

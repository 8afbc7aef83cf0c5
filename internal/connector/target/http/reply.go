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
		outcome.Detail = i18n.TODO(outcome.Detail.TODO() + " (the reply was too long or cut off, and is not kept)")
	}
	return outcome
}

// byStatus sorts a reply that is no 2xx.
func byStatus(reply outbound.Reply) target.Outcome {
	outcome := target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO(reply.String()), Answered: !reply.Unavailable()}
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
		return target.Outcome{Kind: wire.OutcomeSkipped, Detail: i18n.TODO(reply.String() + ": the receiver said that it was not needed")}
	case "failed":
		return reportedFailure(reply, butReportsFailure)
	case "refused":
		return target.Outcome{Kind: wire.OutcomeRefused, Detail: i18n.TODO(but(reply, butReportsFailure))}
	}
	if s.success == nil {
		if reply.ReportsFailure() {
			return reportedFailure(reply, butReportsFailure)
		}
		return accepted(reply)
	}
	holds, err := s.success.holds(reply)
	if err != nil {
		detail := but(reply, ", but success cannot be evaluated ("+err.Error()+"): ")
		return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.TODO(detail), TaskOnly: true, LikelyFailed: true}
	}
	if !holds {
		return reportedFailure(reply, ", but success does not hold: ")
	}
	return accepted(reply)
}

func accepted(reply outbound.Reply) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.TODO(reply.String()), Unfinished: reply.Status == http.StatusAccepted}
}

func reportedFailure(reply outbound.Reply, cause string) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO(but(reply, cause)), TaskOnly: true, Processed: true}
}

const butReportsFailure = ", but the receiver reports a failure: "

// but says why a 2xx is no success, between its status and the receiver's own words.
func but(reply outbound.Reply, cause string) string {
	return strings.TrimSuffix(reply.String()+cause+reply.Message(), ": ")
}

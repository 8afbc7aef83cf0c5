package channel

import (
	"net/http"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

// Codes is a vendor's table of results. Each Detail gives a cause and, where there is one, a remedy.
type Codes[Code comparable] map[Code]target.Outcome

// Success is the entry for the code by which the vendor takes a message.
func Success() target.Outcome {
	return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("channel|accepted")}
}

// Transient is the entry for a passing fault, after which nothing was sent.
func Transient(detail i18n.Phrase) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say(detail)}
}

// Throttled is the entry for a limit that holds up the whole target. The wait applies unless the reply names one.
func Throttled(wait time.Duration, detail i18n.Phrase) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeThrottled, Detail: i18n.Say(detail), RetryAfter: wait}
}

// BadSetup is the entry for a fault in the target's settings or account. It is a refusal, so that a reminder's
// fallback goes out at once, and so that no vendor is probed with a wrong key.
func BadSetup(detail i18n.Phrase) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeRefused, Detail: i18n.Say(detail)}
}

// BadMessage is the entry for a refusal of one message or recipient.
func BadMessage(detail i18n.Phrase) target.Outcome { return *Refuse(detail) }

// Outcome classifies a reply by its code, which is nil if it had none. said is the vendor's own message, which is quoted.
// A code that is not listed counts as a failure of this one message, unless the HTTP status is about the whole target.
func (c Codes[Code]) Outcome(reply outbound.Reply, code *Code, said string) target.Outcome {
	if code == nil {
		return ByStatus(reply)
	}
	outcome, listed := c[*code]
	if outcome.Kind == wire.OutcomeAccepted {
		if reply.Status/100 != 2 {
			return ByStatus(reply)
		}
		return outcome
	}
	if !listed {
		if !aboutTheRequest(reply.Status) {
			return ByStatus(reply)
		}
		outcome = Transient("the service gave an error; look its code up in the vendor's documentation")
		outcome.TaskOnly = true
		outcome.Unlisted = true
	}
	if wait, asked := reply.RetryAfter(time.Now()); asked && outcome.Kind == wire.OutcomeThrottled {
		outcome.RetryAfter = wait
	}
	vendorCode := i18n.Say("code %v", *code)
	outcome.Detail = i18n.Say("%s (%s)", outcome.Detail, i18n.Join("%s: %s", vendorCode, i18n.Verbatim(said)))
	return outcome
}

// aboutTheRequest reports whether a healthy service may use this status to turn down one request.
func aboutTheRequest(status int) bool {
	return status/100 == 2 || status == http.StatusBadRequest || status == http.StatusConflict || status == http.StatusUnprocessableEntity
}

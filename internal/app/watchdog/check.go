// Package watchdog asks a server about its health from another host, and tells people of faults. It needs no store.
package watchdog

import (
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// AnswerWithin is how long a server has to answer.
const AnswerWithin = 10 * time.Second

// The faults that only a watchdog can see.
const (
	faultGone     wire.FaultKind = "gone"     // no answer, or none in time
	faultFailing  wire.FaultKind = "failing"  // an error of the server's, or of its proxy's
	faultRefused  wire.FaultKind = "refused"  // the token is missing or not accepted
	faultStranger wire.FaultKind = "stranger" // an answer that is no report of health
)

// Check asks once. Whatever goes wrong is a fault, whose text holds none of the known secrets.
// The watchdog's own faults are worded for the context's i18n.Reader. To get the server's in the same language, use WithLanguage.
func Check(ctx context.Context, c *client.Client, query wire.HealthQuery, known *secret.Scrubber) wire.Health {
	ctx, cancel := context.WithTimeout(ctx, AnswerWithin)
	defer cancel()
	health, err := c.Health(ctx, query)
	if err == nil && !isPlausible(health) {
		err = i18n.Errorf("the reply is not from Duly's API; check the server's URL and any proxy in between")
	}
	if err != nil {
		health = wire.Health{Now: wire.UnixMilli(time.Now().UnixMilli())}
		fault := faultOf(ctx, err)
		if fault.Kind == faultRefused {
			health.Faults = withReadiness(ctx, c, fault)
		} else {
			health.Faults = []wire.HealthFault{fault}
		}
	}
	for i := range health.Faults {
		fault := &health.Faults[i]
		fault.Name = target.Printable(known.Scrub(fault.Name))
		fault.Message = target.Printable(known.Scrub(fault.Message))
	}
	return health
}

// isPlausible tells a report of health from other JSON that happens to decode as one.
func isPlausible(health wire.Health) bool {
	hasFaults := len(health.Faults) > 0
	return !health.Now.IsZero() && health.Node != "" && health.Well != hasFaults
}

func faultOf(ctx context.Context, err error) wire.HealthFault {
	language := i18n.Reader(ctx)
	if p, ok := errors.AsType[*wire.Problem](err); ok {
		return wire.HealthFault{Kind: kindOfStatus(p.Status), Message: language.Say("watchdog|HTTP %d: %s", p.Status, p.Detail)}
	}
	if ctx.Err() != nil {
		message := language.Say("no answer came within %s; check its host and the network", wire.DurationOf(AnswerWithin))
		return wire.HealthFault{Kind: faultGone, Message: message}
	}
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		message := language.Say("its certificate is from an unknown authority; " +
			"give the watchdog that authority in the file that SSL_CERT_FILE names")
		return wire.HealthFault{Kind: faultStranger, Message: message}
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return wire.HealthFault{Kind: faultGone, Message: language.Say("%s; check that it is running, and the network", request.Err)}
	}
	return wire.HealthFault{Kind: faultStranger, Message: language.Words(i18n.Of(err))}
}

func kindOfStatus(status int) wire.FaultKind {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return faultRefused
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return faultFailing
	}
	return faultStranger
}

// withReadiness adds to a refusal what /readyz says, which needs no token.
func withReadiness(ctx context.Context, c *client.Client, refused wire.HealthFault) []wire.HealthFault {
	language := i18n.Reader(ctx)
	err := c.Ready(ctx)
	if err == nil {
		refused.Message = language.Say("%s. /readyz says that the server is up and reaches its store", refused.Message)
		return []wire.HealthFault{refused}
	}
	unready := faultOf(ctx, err)
	if unready.Kind == faultRefused {
		return []wire.HealthFault{refused}
	}
	unready.Message = language.Say("%s: %s", "/readyz", unready.Message)
	return []wire.HealthFault{refused, unready}
}

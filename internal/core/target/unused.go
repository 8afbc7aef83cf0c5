package target

import (
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// UnusedChecker is Settings in which one setting can leave another without effect.
type UnusedChecker interface {
	// CheckUnused is called when a target is saved, before its secrets are resolved. It is not called later,
	// so that a rotated secret cannot stop the target's deliveries.
	CheckUnused() error
}

// checkUnused refuses the settings that would be accepted and then ignored.
func (d *document) checkUnused() error {
	errs := []error{d.Retry.CheckUnused(), d.Guard.CheckUnused()}
	if _, completes := d.settings.(Completer); d.Completion != nil && !completes {
		errs = append(errs, problem.Field("completion", "is only for an http target, whose receiver can answer 202 and call back; "+
			"a target of the type %s is done when its send is, so remove it", d.Type))
	}
	if checker, ok := d.settings.(UnusedChecker); ok {
		errs = append(errs, checker.CheckUnused())
	}
	return problem.Join(errs...)
}

// CheckUnused refuses a backoff that is longer than max_backoff.
func (r RetrySpec) CheckUnused() error {
	backoff, backoffErr := timeparse.Duration(r.Backoff)
	limit, limitErr := timeparse.Duration(r.MaxBackoff)
	if backoffErr == nil && limitErr == nil && limit < backoff {
		return problem.Field("retry.backoff", "is longer than retry.max_backoff, and so would never be waited; shorten it, or raise that")
	}
	return nil
}

// CheckUnused refuses settings of a guard that would never be sent. The guard may be nil.
func (g *GuardSpec) CheckUnused() error {
	if g == nil {
		return nil
	}
	return problem.Under("guard", CheckEndpoint(g.URL, g.Headers))
}

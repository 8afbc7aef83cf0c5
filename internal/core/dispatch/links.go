package dispatch

import (
	"context"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/linktoken"
)

// unseal restores the links in a follow-up's payload. They came from a reminder's message, and were stored sealed.
func (a *attempt) unseal() (err error) {
	if a.record.Parent() == "" {
		return nil
	}
	a.delivery.Payload, a.delivery.Tokens, err = a.lane.Tasks.Unseal(a.lease.Context(), a.record.Namespace, a.delivery.Payload)
	return err
}

// hideLinks removes an attempt's signed links from all that is stored of it. They can be in a preview, or in a receiver's echo.
func hideLinks(step *task.Step, tokens []string) {
	if len(tokens) == 0 {
		return
	}
	mask := func(text string) string { return linktoken.Mask(text, tokens) }
	step.Reason = step.Reason.Map(mask)
	if step.Result != nil {
		step.Result = []byte(mask(string(step.Result)))
	}
	if step.Attempt != nil {
		step.Attempt.Detail = step.Attempt.Detail.Map(mask)
		step.Attempt.Output = mask(step.Attempt.Output)
	}
	for i, f := range step.FollowUps {
		if f.Payload != nil {
			step.FollowUps[i].Payload = []byte(linktoken.SealAll(string(f.Payload), tokens))
		}
	}
}

// withoutLinks masks any links in the result that a receiver reports for one of Duly's own tasks.
func (d *Dispatcher) withoutLinks(ctx context.Context, call task.Call, result []byte) ([]byte, error) {
	if !strings.HasPrefix(call.ID, task.DerivedPrefix) {
		return result, nil
	}
	_, tokens, err := d.Tasks.Unseal(ctx, call.Namespace, result)
	if len(tokens) == 0 {
		return result, err
	}
	return []byte(linktoken.Mask(string(result), tokens)), nil
}

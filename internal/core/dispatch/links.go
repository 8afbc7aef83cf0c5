package dispatch

import (
	"context"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/linktoken"
)

// unseal gives a follow-up back the links that it has from a reminder's message.
func (a *attempt) unseal() (err error) {
	if a.record.Parent() != "" {
		a.delivery.Payload, a.delivery.Tokens, err = a.lane.Tasks.Unseal(a.lease.Context(), a.record.Namespace, a.delivery.Payload)
	}
	return err
}

// hideLinks keeps the links that an attempt has sent out of all that it leaves behind: a preview, or a receiver's echo.
func hideLinks(step *task.Step, tokens []string) {
	if len(tokens) == 0 {
		return
	}
	step.Reason = i18n.TODO(linktoken.Mask(step.Reason.TODO(), tokens))
	if step.Result != nil {
		step.Result = []byte(linktoken.Mask(string(step.Result), tokens))
	}
	if a := step.Attempt; a != nil {
		a.Detail, a.Output = i18n.TODO(linktoken.Mask(a.Detail.TODO(), tokens)), linktoken.Mask(a.Output, tokens)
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

package target

import (
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

type followUp struct {
	target  string
	when    *expr.Expression
	after   time.Duration
	payload *expr.Document
}

// FollowUp is a task that is to be made because another was delivered.
type FollowUp struct {
	Index   int // in the target's then
	Target  string
	After   time.Duration
	Payload []byte
	// Err is why its condition or its payload could not be worked out. The task is then made as a dead one, so that someone notices.
	Err error
}

func readFollowUps(r *field.Reader, specs []FollowUpSpec) []followUp {
	if len(specs) > MaxFollowUps {
		r.Fail("then", "may have %d entries at most", MaxFollowUps)
		return nil
	}
	variables := append(Variables(), "result")
	followUps := make([]followUp, len(specs))
	for i, spec := range specs {
		then := fmt.Sprintf("then[%d].", i)
		f := followUp{target: spec.Target, when: r.Expression(then+"when", spec.When, variables)}
		if spec.Target == "" {
			r.Fail(then+"target", "is required; name the target of the task that follows")
		}
		if spec.After != "" {
			var err error
			f.after, err = timeparse.Duration(spec.After)
			r.Check(then+"after", err)
		}
		f.payload = r.Document(then+"payload", spec.Payload, variables)
		followUps[i] = f
	}
	return followUps
}

// FollowUps works out the tasks that follow a delivery. It evaluates expressions, so call it outside any transaction.
func (p *Policy) FollowUps(delivery Delivery, result []byte, now time.Time) []FollowUp {
	if len(p.followUps) == 0 {
		return nil
	}
	vars := delivery.Vars(now)
	vars["result"] = expr.FromJSON(result)
	var made []FollowUp
	for i, f := range p.followUps {
		next := FollowUp{Index: i, Target: f.target, After: f.after, Payload: delivery.Payload}
		wanted := true
		var whenErr, payloadErr error
		if f.when != nil {
			wanted, whenErr = f.when.Holds(vars)
		}
		if !wanted && whenErr == nil {
			continue
		}
		if f.payload != nil {
			next.Payload, payloadErr = f.payload.JSON(vars)
		}
		if payloadErr != nil {
			next.Err = i18n.Errorf("then[%d].payload failed, so this task has none: %w", i, payloadErr)
		} else if whenErr != nil {
			next.Err = i18n.Errorf("then[%d].when failed, so this task may not be wanted: %w", i, whenErr)
		}
		made = append(made, next)
	}
	return made
}

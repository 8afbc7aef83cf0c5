package dispatch

import (
	"context"
	"errors"
	"log/slog"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func (l *lane) logTurn(t *turn) {
	out := &t.result
	for _, j := range t.done {
		if !j.claimLost {
			l.logStep(out.target, task.Settlement{Record: j.record, Step: j.step})
		}
	}
	down := out.health.down()
	switch {
	case down && !l.targetDown:
		l.Log.Warn("a target keeps failing; its tasks wait, and keep their attempts, until a probe gets through",
			"namespace", out.target.Namespace, "target", out.target.Name)
	case l.targetDown && !down:
		l.Log.Info("a target is being sent to again", "namespace", out.target.Namespace, "target", out.target.Name)
	}
}

// logHeldUp warns of a turn that has failed. A gate that is busy is normal, and is not logged.
func (l *lane) logHeldUp(err error) {
	if errors.Is(err, errBusy) {
		return
	}
	// The name may be unknown, since another node can announce a target that this one has not read yet.
	log := l.Log.With("target_id", l.targetID)
	if t := l.Targets.Last().ByID(l.targetID); t != nil {
		log = l.Log.With("namespace", t.Namespace, "target", t.Name)
	}
	log.Warn("a target's work is held up until the store answers", "error", err)
}

// logStep warns of a task that was missed. Other steps are in each task's history, and are logged only for debugging.
func (d *Dispatcher) logStep(t *target.Target, s task.Settlement) {
	step := &s.Step
	level := slog.LevelDebug
	if step.End == wire.Dead || step.End == wire.Expired || step.End == wire.Unconfirmed {
		level = slog.LevelWarn
	}
	ctx := context.Background()
	if !d.Log.Enabled(ctx, level) {
		return
	}
	log := func(message string, reason i18n.Text) {
		d.Log.Log(ctx, level, message, "namespace", t.Namespace, "target", t.Name, "task", s.Record.ID, "reason", reason.String())
	}
	switch {
	case step.End != "":
		log("task "+string(step.End), step.Reason)
	case step.Attempt != nil:
		log("attempt "+string(step.Attempt.Outcome), step.Attempt.Detail)
	}
}

package console

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// event is one entry of a task's story.
type event struct {
	At          wire.Time
	Tone, Title string
	// Facts are the console's own words, and Detail and Output someone else's.
	Facts, Detail, Output string
	Future                bool
}

type taskPage struct {
	wire.Task
	Meaning string
	Story   []event
}

func showTask(v *visit) error {
	task, err := v.api.Task(v.ctx, v.query("id"))
	if err != nil {
		return v.orMissing(err)
	}
	return v.show("task", task.ID, taskPage{task, v.meaning(task.State), v.story(task)})
}

// orMissing turns the client's refusal of an empty id into a problem.
func (v *visit) orMissing(err error) error {
	if v.query("id") == "" {
		return problem.NotFound("The address has no id in it.")
	}
	return err
}

// meaning explains a state to someone who has read no manual.
func (v *visit) meaning(state wire.State) string {
	return map[wire.State]string{
		wire.Scheduled:   v.T("It is waiting for its time, or for its next attempt."),
		wire.Running:     v.T("It is being sent, or its receiver is working on it."),
		wire.Delivered:   v.T("Its receiver confirmed it."),
		wire.Skipped:     v.T("It was not sent, because it was no longer needed."),
		wire.Cancelled:   v.T("It was withdrawn."),
		wire.Previewed:   v.T("It was kept as a preview, and not sent."),
		wire.Unconfirmed: v.T("It may have arrived, and Duly cannot tell. Ask its receiver, then say what you found."),
		wire.Dead:        v.T("It did not arrive: it was refused, or ran out of attempts. Mend the cause, then retry it."),
		wire.Expired:     v.T("It was not sent, because it had become too late. Retry it if it is still wanted."),
	}[state]
}

func (v *visit) story(t wire.Task) []event {
	story := []event{{At: t.CreatedAt, Tone: "calm", Title: v.T("Made by %s", v.Signer(t.CreatedBy, t.CreatedAs))}}
	for _, c := range t.Changes {
		story = append(story, event{At: c.At, Tone: "calm", Title: v.changeTitle(c), Detail: c.Detail})
	}
	if due := (event{At: t.DueAt, Tone: "busy", Title: v.T("Came due")}); t.State.Open() && t.DueAt.After(v.Now) {
		due.Title = v.T("Comes due")
		due.Future = true
		story = append(story, due)
	} else if t.DueAt.After(t.CreatedAt.Time) && (t.State.Open() || !t.DueAt.After(t.FinishedAt.Time)) {
		story = append(story, due)
	}
	for i, a := range t.Attempts {
		facts := v.T("Took %s on %s.", v.Millis(a.DurationMS), a.Node)
		if a.Guard != "" {
			facts = map[wire.GuardVerdict]string{
				wire.GuardAgreed: v.T("The guard said to go ahead."), wire.GuardObjected: v.T("The guard said that it was not needed."),
				wire.GuardFailed: v.T("The guard gave no answer, so nothing was sent."),
			}[a.Guard] + " " + facts
		}
		story = append(story, event{
			At: a.StartedAt, Tone: tone(a.Outcome), Title: v.T("Attempt %d: %s", i+1, v.Word(a.Outcome)),
			Facts: facts, Detail: a.Detail, Output: a.Output,
		})
	}
	if !t.NextAttemptAt.IsZero() {
		story = append(story, event{At: t.NextAttemptAt, Tone: "busy", Title: v.T("Next attempt"), Future: true})
	}
	slices.SortStableFunc(story, func(a, b event) int { return a.At.Compare(b.At.Time) })
	if !t.State.Open() {
		story = append(story, event{At: t.FinishedAt, Tone: tone(t.State), Title: v.T("Ended: %s", v.Word(t.State)), Detail: t.Reason})
	}
	return story
}

func (v *visit) changeTitle(c wire.TaskChange) string {
	by := v.Signer(c.By, c.As)
	title, known := map[string]string{
		"edit": v.T("Edited by %s", by), "replace": v.T("Booked anew by %s", by), "cancel": v.T("Cancelled by %s", by),
		"run": v.T("Made due at once by %s", by), "retry": v.T("Retried by %s", by), "resend": v.T("Sent again by %s", by),
		"resolve": v.T("Resolved by %s", by), "complete": v.T("Reported on by %s", by),
	}[c.Action]
	if !known {
		return c.Action + " · " + by
	}
	return title
}

func actOnTask(v *visit) error {
	resolve := func(ctx context.Context, id string, conditions ...client.Condition) (wire.Task, error) {
		return v.api.ResolveTask(ctx, id, wire.Resolution{As: wire.Verdict(v.Value("as"))}, conditions...)
	}
	action, known := map[string]struct {
		do     func(context.Context, string, ...client.Condition) (wire.Task, error)
		notice string
	}{
		"cancel":  {v.api.CancelTaskForGood, v.T("Cancelled.")},
		"run":     {v.api.RunTask, v.T("It is due now.")},
		"resolve": {resolve, v.T("Resolved.")},
		"retry":   {v.api.RetryTask, v.T("It is being tried again.")},
		"resend":  {v.api.ResendTask, v.T("It is being sent once more.")},
	}[v.name()]
	if !known {
		return problem.NotFound("A task has no such action.")
	}
	_, err := action.do(v.ctx, v.query("id"))
	if v.form.Has("next") {
		return v.done(v.orMissing(err), local(v.Value("next")), action.notice)
	}
	return v.done(v.orMissing(err), v.Link("task", "id", v.query("id")), action.notice)
}

package reminder

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// taskStep says which step of which reminder a task is, and for whom. It is stored with the task.
type taskStep struct {
	// Reminder is the reminder's number, and ID its id.
	Reminder int64  `json:"r"`
	ID       string `json:"id"`
	Plan     int64  `json:"p"`
	// Number tells it from the plan's other steps. A fallback has the same number as its first message.
	Number   int64 `json:"n"`
	Fallback bool  `json:"f,omitzero"`
	// Step counts from 1 in this Version of the policy. It is 0 for the end of a snooze.
	Step    int   `json:"s"`
	Version int64 `json:"v"`
	// Repeat counts the messages of a step that repeats, from 1.
	Repeat int `json:"repeat,omitzero"`
	// Line is the step's line in the funnel, or 0 if that is the same as Step.
	Line int `json:"line,omitzero"`
	// The first message is of use from At until Until.
	At    int64  `json:"at"`
	Until int64  `json:"until"`
	To    string `json:"to"`
	Zone  string `json:"zone,omitempty"`
}

func (s *taskStep) funnelLine() int { return cmp.Or(s.Line, s.Step) }

// stepData is what a step's task keeps.
type stepData struct {
	Step *taskStep `json:"rung"`
}

func dataFor(step *taskStep) *task.Data { return task.NewData(&stepData{step}) }

// stepOf returns nil for a task that is not a reminder's step.
func stepOf(t *task.Record) *taskStep { return stepIn(t.Terms) }

func stepIn(terms *task.Terms) *taskStep { return task.DataOf[stepData](terms).Step }

// Present implements task.Presenter.
func (*Service) Present(t *task.Record, shown *wire.Task) {
	step := stepOf(t)
	shown.Step = &wire.StepFacts{Reminder: step.ID, To: step.To}
}

// CheckEdit implements task.Gatekeeper. An edit could have no effect: a step's person, words and due time come from its reminder.
func (*Service) CheckEdit(t *task.Record, _ []byte) error {
	return problem.Conflict("the task %s is a step of the reminder %s, and cannot be edited; "+
		"snooze the reminder, or change it with duly reminder set or PUT /v1/reminders/{id}",
		problem.Quote(t.ID), problem.Quote(stepOf(t).ID))
}

// Remedy implements task.Adviser.
func (*Service) Remedy(t *task.Record) i18n.Text {
	return i18n.Say("it is a step of the reminder %s, which can be changed, snoozed or reopened", problem.Quote(stepOf(t).ID))
}

// idPrefix begins the ids of the steps' tasks.
const idPrefix = task.DerivedPrefix + "step:"

// planPrefix begins the ids of a plan's tasks. Plans sort in order.
func planPrefix(seq, plan int64) string { return fmt.Sprintf("%s%d:%08x:", idPrefix, seq, plan) }

func taskID(step *taskStep) string {
	id := planPrefix(step.Reminder, step.Plan) + strconv.FormatInt(step.Number, 10)
	if step.Fallback {
		return id + ":fallback"
	}
	return id
}

// partnerID returns the id of the other message of a task's step: the fallback of a first message, or the reverse.
func partnerID(t *task.Record) string { return messageID(t, !stepOf(t).Fallback) }

// messageID returns the id of the fallback, or else of the first message, of a task's step.
func messageID(t *task.Record, fallback bool) string {
	step := *stepOf(t)
	step.Fallback = fallback
	return taskID(&step)
}

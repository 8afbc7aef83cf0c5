// Package compare sets what another system sent beside what Duly sent.
package compare

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

// lookups is how many calls may be in flight.
const lookups = 8

// Query says what to compare.
type Query struct {
	// Filter picks Duly's tasks, apart from their window.
	Filter wire.Filter
	// From and To are the window. One that is zero is taken from the file.
	From, To  time.Time
	Tolerance time.Duration
	// ByLabel is the label that holds the file's ids, if they are not the tasks' own.
	ByLabel string
}

// task is as much of one as a comparison needs.
type task struct {
	id, reason string
	state      wire.State
	// at is when it was sent, or else when it was due.
	at   time.Time
	sent bool
	// listed is false for one that was looked up, and so is no difference unless the file has it.
	listed bool
}

func newTask(t wire.Task, listed bool) task {
	if t.State != wire.Delivered && t.State != wire.Previewed {
		return task{id: t.ID, state: t.State, reason: t.Reason, at: t.DueAt.Time, listed: listed}
	}
	at := t.FinishedAt
	for _, attempt := range t.Attempts {
		if t.State == wire.Delivered && attempt.Outcome == wire.OutcomeAccepted && attempt.DeliveryID == t.DeliveryID {
			at = attempt.StartedAt
		}
	}
	return task{id: t.ID, state: t.State, at: at.Time, sent: true, listed: listed}
}

// Run compares the old system's sends with Duly's tasks.
func Run(ctx context.Context, c *client.Client, file File, q Query) (Report, error) {
	old := file.Sends
	if err := q.settleWindow(old); err != nil {
		return Report{}, err
	}
	tasks, err := q.list(ctx, c)
	if err != nil {
		return Report{}, err
	}
	if err := q.lookUpRest(ctx, c, old, tasks); err != nil {
		return Report{}, err
	}
	r := Report{
		From: wire.Time{Time: q.From}, To: wire.Time{Time: q.To}, ToleranceMS: q.Tolerance.Milliseconds(), Columns: file.Columns,
		OnlyOld: []Difference{}, OnlyDuly: []Difference{}, Apart: []Difference{}, Repeated: []Repeat{},
	}
	for id, times := range old {
		q.judge(&r, id, times, tasks[id])
		delete(tasks, id)
	}
	for id, unasked := range tasks {
		q.judge(&r, id, nil, unasked)
	}
	r.finish()
	if r.Agree && r.Matched == 0 {
		return Report{}, nothingCompared(old, r)
	}
	return r, nil
}

// nothingCompared keeps a wrong window, or a wrong zone, from passing as agreement.
func nothingCompared(old Sends, r Report) error {
	if len(old) == 0 {
		return fmt.Errorf("nothing was compared: the file has no rows, and Duly sent nothing from %s to %s", r.From, r.To)
	}
	first, last := old.span()
	return fmt.Errorf("nothing was compared: the file's rows run from %s to %s, and none is in the window from %s to %s; check --from, "+
		"--to and --zone",
		wire.Time{Time: first}, wire.Time{Time: last}, r.From, r.To)
}

func (s Sends) span() (first, last time.Time) {
	for _, times := range s {
		for _, at := range times {
			if first.IsZero() || at.Before(first) {
				first = at
			}
			if at.After(last) {
				last = at
			}
		}
	}
	return first, last
}

func (q *Query) settleWindow(old Sends) error {
	if len(old) == 0 && (q.From.IsZero() || q.To.IsZero()) {
		return errors.New("the file has no rows to take the window from; give --from and --to")
	}
	first, last := old.span()
	if q.From.IsZero() {
		q.From = first.Add(-q.Tolerance)
	}
	if q.To.IsZero() {
		q.To = last.Add(q.Tolerance + time.Millisecond) // a window leaves out its end
	}
	if !q.From.Before(q.To) {
		return errors.New("the window ends before it starts; check --from and --to against the file's times")
	}
	return nil
}

func (q Query) inWindow(at time.Time) bool { return !at.Before(q.From) && at.Before(q.To) }

// list returns the tasks that were due in the window, by what the file would call them.
func (q Query) list(ctx context.Context, c *client.Client) (map[string][]task, error) {
	filter := q.Filter
	filter.From = wire.Instant(q.From.Format(time.RFC3339Nano))
	filter.To = wire.Instant(q.To.Format(time.RFC3339Nano))
	tasks := map[string][]task{}
	for t, err := range c.AllTasks(ctx, filter) {
		if err != nil {
			return nil, err
		}
		id := t.ID
		if q.ByLabel != "" {
			id = t.Labels[q.ByLabel]
		}
		tasks[id] = append(tasks[id], newTask(t, true))
	}
	return tasks, nil
}

// lookUpRest finds the file's tasks that were due outside the window, so that one that was moved does not seem absent.
func (q Query) lookUpRest(ctx context.Context, c *client.Client, old Sends, tasks map[string][]task) error {
	var wanted []string
	for id, times := range old {
		if n := len(tasks[id]); (n == 0 || (q.ByLabel != "" && n < len(times))) && slices.ContainsFunc(times, q.inWindow) {
			wanted = append(wanted, id)
		}
	}
	lookUp := q.byID
	if q.ByLabel != "" {
		lookUp = q.byLabel
	}
	var mu sync.Mutex
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(lookups)
	for i := 0; i < len(wanted) && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			found, err := lookUp(groupCtx, c, wanted[i])
			if p, ok := errors.AsType[*wire.Problem](err); ok &&
				(p.Status == http.StatusNotFound || p.Status == http.StatusUnprocessableEntity) {
				return nil // Duly has no such task, or could not have one
			}
			mu.Lock()
			defer mu.Unlock()
			tasks[wanted[i]] = append(tasks[wanted[i]], found...)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (q Query) byID(ctx context.Context, c *client.Client, id string) ([]task, error) {
	t, err := c.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	picked, err := q.picks(ctx, c, t)
	if !picked {
		return []task{{
			id: t.ID, state: t.State, at: t.DueAt.Time, reason: "but the filters leave it out (its target is " + t.Target + ")",
		}}, err
	}
	return []task{newTask(t, false)}, nil
}

// picks reports whether the filter, apart from the window, matches a task that was not listed.
func (q Query) picks(ctx context.Context, c *client.Client, t wire.Task) (bool, error) {
	filter := q.Filter
	lacks := func(label string) bool {
		key, value, _ := strings.Cut(label, ":")
		has, ok := t.Labels[key]
		return !ok || has != value
	}
	switch {
	case (filter.Target != "" && filter.Target != t.Target) || slices.ContainsFunc(filter.Label, lacks):
		return false, nil
	case filter.Schedule+filter.Policy+filter.Scan == "":
		return true, nil
	case q.inWindow(t.DueAt.Time):
		return false, nil
	}
	// Only the server knows what made a task.
	filter.From = wire.Instant(t.DueAt.Format(time.RFC3339Nano))
	filter.To = wire.Instant(t.DueAt.Add(time.Millisecond).Format(time.RFC3339Nano))
	for other, err := range c.AllTasks(ctx, filter) {
		if err != nil || other.ID == t.ID {
			return err == nil, err
		}
	}
	return false, nil
}

func (q Query) byLabel(ctx context.Context, c *client.Client, value string) ([]task, error) {
	filter := q.Filter
	filter.Label = append(slices.Clone(filter.Label), q.ByLabel+":"+value)
	var found []task
	for t, err := range c.AllTasks(ctx, filter) {
		if err != nil {
			return nil, err
		}
		if !q.inWindow(t.DueAt.Time) {
			found = append(found, newTask(t, false))
		}
	}
	return found, nil
}

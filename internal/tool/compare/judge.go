package compare

import (
	"slices"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// judge pairs the old system's sends of one id with Duly's tasks for it. Several tasks can share a label.
func (q Query) judge(r *Report, id string, times []time.Time, tasks []task) {
	slices.SortFunc(times, time.Time.Compare)
	slices.SortFunc(tasks, func(a, b task) int { return a.at.Compare(b.at) })
	var counted []wire.Time
	pair := func(at time.Time, t task) {
		counted = append(counted, wire.Time{Time: at})
		r.add(id, at, t, q.Tolerance)
	}

	// Pairs that agree come first, so that one missing send does not shift all those after it.
	for _, sent := range []bool{true, false} {
		times, tasks = q.pairClose(times, tasks, sent, pair)
	}
	spare := 0
	for _, at := range times {
		inWindow := q.inWindow(at)
		// A row outside the window counts only against an id that has no other.
		if !inWindow && (len(tasks) == 0 || len(counted) > 0 || slices.ContainsFunc(times, q.inWindow)) {
			r.Outside++
			continue
		}
		switch {
		case len(tasks) > 0:
			i := nearest(tasks, at)
			pair(at, tasks[i])
			tasks = slices.Delete(tasks, i, i+1)
		case len(counted) == 0:
			pair(at, task{})
		default:
			counted = append(counted, wire.Time{Time: at})
			spare++
		}
	}
	r.OldSent += len(counted)
	if spare > 0 {
		slices.SortFunc(counted, func(a, b wire.Time) int { return a.Compare(b.Time) })
		r.Repeated = append(r.Repeated, Repeat{ID: id, OldAt: counted})
	}
	for _, t := range tasks {
		if t.sent && t.listed {
			r.add(id, time.Time{}, t, q.Tolerance)
		}
	}
}

// pairClose pairs times with the tasks that were sent, or else were not, within the tolerance. It returns what is left.
func (q Query) pairClose(times []time.Time, tasks []task, sent bool, pair func(time.Time, task)) (restTimes []time.Time, restTasks []task) {
	for len(times) > 0 && len(tasks) > 0 {
		switch later := tasks[0].at.Sub(times[0]); {
		case tasks[0].sent != sent || later < -q.Tolerance:
			restTasks = append(restTasks, tasks[0])
			tasks = tasks[1:]
		case later > q.Tolerance || (!tasks[0].listed && !q.inWindow(times[0])):
			restTimes = append(restTimes, times[0])
			times = times[1:]
		default:
			pair(times[0], tasks[0])
			times, tasks = times[1:], tasks[1:]
		}
	}
	return append(restTimes, times...), append(restTasks, tasks...)
}

func nearest(tasks []task, at time.Time) int {
	i, _ := slices.BinarySearchFunc(tasks, at, func(t task, at time.Time) int { return t.at.Compare(at) })
	if i == len(tasks) || (i > 0 && at.Sub(tasks[i-1].at) <= tasks[i].at.Sub(at)) {
		return i - 1
	}
	return i
}

// add records one send of either system, or of both. The side that has none is zero.
func (r *Report) add(id string, oldAt time.Time, t task, tolerance time.Duration) {
	d := Difference{ID: id, OldAt: wire.Time{Time: oldAt}, Task: t.id, State: t.state, Reason: t.reason}
	if !t.sent {
		r.OnlyOld = append(r.OnlyOld, d)
		return
	}
	d.DulyAt = wire.Time{Time: t.at}
	r.DulySent++
	if t.state == wire.Previewed {
		r.Previewed++
	}
	switch later := t.at.Sub(oldAt); {
	case oldAt.IsZero():
		r.OnlyDuly = append(r.OnlyDuly, d)
	case later.Abs() > tolerance:
		d.LaterMS = later.Milliseconds()
		r.Apart = append(r.Apart, d)
	default:
		r.Matched++
	}
}

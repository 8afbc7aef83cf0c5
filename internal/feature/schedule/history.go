package schedule

import (
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// maxBackfill is how many tasks a backfill's window may hold.
const maxBackfill = 10_000

var errWindowTooWide = problem.FieldStatus(http.StatusUnprocessableEntity, "to",
	"leaves more than %d tasks, or %d MiB of payloads, in the window; backfill it in parts", maxBackfill, wire.MaxBatchBytes>>20)

// history is what is recorded of the runs in a window.
type history struct {
	// runs has each run's rows by its planned time. An occurrence in a range has the range's row.
	runs   map[int64][]*run
	ranges []*run
}

func (r *request) rangesIn(from, to int64) ([]*run, error) {
	return loadRuns(r.tx, withoutResult,
		`schedule = $1 AND through > 0 AND through >= $2 AND planned_at < $3 ORDER BY schedule, through LIMIT $4`,
		r.ID, from, to, maxBackfill)
}

func (r *request) history(from, to int64) (history, error) {
	rows, err := loadRuns(r.tx, withoutResult,
		`schedule = $1 AND planned_at >= $2 AND planned_at < $3 AND through = 0 ORDER BY planned_at, shard LIMIT $4`,
		r.ID, from, to, maxBackfill+1)
	if err != nil {
		return history{}, err
	}
	if len(rows) > maxBackfill {
		return history{}, errWindowTooWide
	}
	ranges, err := r.rangesIn(from, to)
	if err != nil {
		return history{}, err
	}
	runs := map[int64][]*run{}
	for _, row := range rows {
		runs[row.plannedAt] = append(runs[row.plannedAt], row)
	}
	for _, span := range ranges {
		rangeRow := []*run{span}
		for _, at := range span.between(from, to) {
			if runs[at] == nil {
				runs[at] = rangeRow
			}
		}
		if len(runs) > maxBackfill {
			return history{}, errWindowTooWide
		}
	}
	return history{runs: runs, ranges: ranges}, nil
}

// redo makes the runs at these times under the current version, in place of what is recorded. None of them may be open.
// A run that has tasks keeps its number of shards, and only the shards that wanted picks are made again.
func (r *request) redo(past history, times []int64, action string, wanted func(*run) bool) error {
	replaced := map[*task.Owned]*run{}
	for _, at := range times {
		rows := past.runs[at]
		o := r.order
		o.plannedAt = at
		switch {
		case len(rows) == 0:
			o.extra = !o.occursAt(at)
			r.addRun(o)
		case rows[0].isRange():
			r.journal.Count(r.ID, rows[0].target, at, rows[0].ending(), -rows[0].shards)
			r.addRun(o)
		default:
			o.extra = rows[0].extra
			o.plan = new(*o.plan) // the other runs keep the plan's number of shards
			o.shards = len(rows)
			for shard, old := range rows {
				if wanted(old) {
					made := r.addShard(o, shard)
					replaced[made] = old
					old.remove(r.tx)
				}
			}
		}
	}
	for _, span := range past.ranges {
		r.cutOut(span, times)
	}
	if err := r.journal.Redo(r.tasks, action); err != nil {
		return err
	}
	for t, old := range replaced {
		// A task is made anew only if the old one was pruned. The journal then cannot take the old ending out of the ledger.
		if t.Made && old.state != wire.Delivered {
			r.journal.Count(r.ID, old.target, old.dueAt, old.ending(), -1)
		}
	}
	return r.write([]*scheduleRow{r.row})
}

// cutOut takes these sorted times out of a range. Each unbroken piece that is left becomes a range of its own.
func (r *request) cutOut(span *run, times []int64) {
	span.remove(r.tx)
	var piece []int64
	endPiece := func() {
		if len(piece) > 0 {
			r.ranges = append(r.ranges, span.spanning(piece, &r.timing))
		}
		piece = nil
	}
	for _, at := range span.occurrences() {
		if _, taken := slices.BinarySearch(times, at); taken {
			endPiece()
		} else {
			piece = append(piece, at)
		}
	}
	endPiece()
}

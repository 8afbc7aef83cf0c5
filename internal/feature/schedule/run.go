package schedule

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// run is a row of runs: one shard of a run, or a range of occurrences that have no tasks.
type run struct {
	schedule, plannedAt, shard int64
	shards, version            int64
	task, target, dueAt        int64
	businessDate               string
	trigger                    wire.Trigger // the column cause
	held, extra                bool

	state                             wire.State // empty while it is open
	reason                            i18n.Text
	node                              string
	result                            []byte
	deadlineAt, startedAt, finishedAt int64

	// through is the last occurrence of a range, and 0 for a shard.
	through int64
	// gaps holds a range's other occurrences as pairs of varints: the time from one to the next, and how often that repeats.
	gaps []byte
}

var runsTable = store.NewTable("runs", `
	schedule int8, planned_at int8, shard int8, shards int8, version int8, task int8, target int8, due_at int8,
	deadline_at int8, started_at int8, finished_at int8, through int8, held bool, extra bool,
	cause text, business_date text, state text, reason text, node text, gaps bytea, result bytea`,
	`{on conflict ignore}`)

func insertRuns(tx *store.Tx, runs []*run) {
	const columns = 21
	values := make(store.Args, 0, columns*len(runs))
	for _, r := range runs {
		values = append(values,
			r.schedule, r.plannedAt, r.shard, r.shards, r.version, r.task, r.target, r.dueAt,
			r.deadlineAt, r.startedAt, r.finishedAt, r.through, r.held, r.extra,
			string(r.trigger), r.businessDate, string(r.state), r.reason.Stored(), r.node, r.gaps, r.result)
	}
	tx.Insert(runsTable, values)
}

// These say whether loadRuns and eachRun read the column result, which can be large.
const (
	withResult    = `result`
	withoutResult = `CAST(NULL AS BYTEA)`
)

func loadRuns(tx *store.Tx, result, condition string, args ...any) (runs []*run, err error) {
	err = eachRun(tx, result, condition, args, func(r *run) error {
		runs = append(runs, r)
		return nil
	})
	return runs, err
}

func eachRun(tx *store.Tx, result, condition string, args store.Args, fn func(*run) error) error {
	query := `
		SELECT schedule, planned_at, shard, shards, version, task, target, due_at,
			deadline_at, started_at, finished_at, through, held, extra,
			cause, business_date, state, reason, node, gaps, ` + result + `
		FROM runs WHERE ` + condition
	return tx.Query(query, args, func(row store.Row) error {
		var r run
		err := row.Scan(
			&r.schedule, &r.plannedAt, &r.shard, &r.shards, &r.version, &r.task, &r.target, &r.dueAt,
			&r.deadlineAt, &r.startedAt, &r.finishedAt, &r.through, &r.held, &r.extra,
			&r.trigger, &r.businessDate, &r.state, &r.reason, &r.node, &r.gaps, &r.result)
		if err != nil {
			return err
		}
		return fn(&r)
	})
}

func (r *run) remove(tx *store.Tx) {
	tx.Exec(`DELETE FROM runs WHERE schedule = $1 AND planned_at = $2 AND shard = $3`, r.schedule, r.plannedAt, r.shard)
}

func (r *run) ending() task.Ending { return task.Ending{End: r.state, FinishedAt: r.finishedAt} }

func (r *run) isRange() bool { return r.through != 0 }

func (r *run) isOpen() bool { return r.state == "" }

func inState(states ...wire.State) func(*run) bool {
	return func(r *run) bool { return slices.Contains(states, r.state) }
}

// spanning returns a copy of r that is the range of these occurrences. It stores their exact times,
// since the definition and its calendar may have changed by the time of a backfill.
func (r run) spanning(times []int64, t *timing) *run {
	r.plannedAt = times[0]
	r.dueAt = times[0]
	r.through = times[len(times)-1]
	r.businessDate = t.businessDate(times[0])
	r.gaps = encodeGaps(times)
	return &r
}

func encodeGaps(times []int64) []byte {
	var encoded []byte
	for i := 1; i < len(times); {
		gap := times[i] - times[i-1]
		var repeats uint64
		for i < len(times) && times[i]-times[i-1] == gap {
			repeats++
			i++
		}
		encoded = binary.AppendUvarint(encoded, uint64(gap))
		encoded = binary.AppendUvarint(encoded, repeats)
	}
	return encoded
}

// decodeGaps yields each gap, with how often it repeats.
func decodeGaps(encoded []byte) iter.Seq2[int64, int64] {
	return func(yield func(gap, repeats int64) bool) {
		for rest := encoded; len(rest) > 0; {
			gap, size := binary.Uvarint(rest)
			rest = rest[size:]
			repeats, size := binary.Uvarint(rest)
			rest = rest[size:]
			if !yield(int64(gap), int64(repeats)) {
				return
			}
		}
	}
}

// occurrences returns those of a range.
func (r *run) occurrences() []int64 {
	at := r.plannedAt
	times := []int64{at}
	for gap, repeats := range decodeGaps(r.gaps) {
		for range repeats {
			at += gap
			times = append(times, at)
		}
	}
	return times
}

// between returns a range's occurrences from one time up to another.
func (r *run) between(from, to int64) []int64 {
	return slices.DeleteFunc(r.occurrences(), func(at int64) bool { return at < from || at >= to })
}

// count is how many occurrences the row stands for.
func (r *run) count() int64 {
	count := int64(1)
	for _, repeats := range decodeGaps(r.gaps) {
		count += repeats
	}
	return count
}

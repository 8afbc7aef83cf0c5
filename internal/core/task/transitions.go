package task

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// An owner changes its tasks in two steps. It locks them, and then applies transitions to each, which the next Write stores.
// The records show a transition at once. The owner is not told of it.

// LockWaiting locks those of these tasks that are scheduled, and returns them without their payloads.
func (j *Journal) LockWaiting(seqs []int64) ([]*Record, error) { return j.LockIn(seqs, wire.Scheduled) }

// LockIn is LockWaiting for the tasks in any of some states, other than Running.
func (j *Journal) LockIn(seqs []int64, states ...wire.State) ([]*Record, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	records, err := j.lock(withoutData, seqs, false)
	if err != nil {
		return nil, err
	}
	for i, r := range records {
		// The store does not have the transitions that are still to be written.
		if touched := j.touched[r.Seq]; touched != nil {
			records[i] = touched
		}
	}
	return slices.DeleteFunc(records, func(r *Record) bool { return !slices.Contains(states, r.State()) }), nil
}

// Hold keeps a task from being claimed until it is released or rescheduled. It stays due, and counts as overdue.
func (j *Journal) Hold(r *Record) {
	j.touch(r)
	r.hold()
}

// Release gives a held task its turn. prefer is the lease that has the first chance at it, or 0.
func (j *Journal) Release(r *Record, prefer int64) {
	j.touch(r)
	now := j.tx.Now()
	if r.ExpiresAt > now { // its turn came in time, and its retries have no limit
		r.ExpiresAt = 0
	}
	// A task that was asked for after its due time, as in a backfill, is late only from its turn. Any other is late from its due time.
	if r.TimedAt > r.DueAt {
		j.editTerms(r, func(t *Terms) { t.ReleasedAt = now })
	}
	r.RunAt = max(r.DueAt, now)
	r.Prefer = prefer
}

// Reschedule sets the time of a task's next attempt. Its due time stays.
func (j *Journal) Reschedule(r *Record, runAt int64) {
	j.touch(r)
	r.RunAt = runAt
}

// Hurry ends a task's wait for a retry.
func (j *Journal) Hurry(r *Record) {
	j.touch(r)
	r.hurry(j.tx.Now())
}

// ExpireAt moves a task's expiry.
func (j *Journal) ExpireAt(r *Record, at int64) {
	j.touch(r)
	r.ExpiresAt = at
}

// Restrict says which nodes may send a task, by their names or labels. None means all.
func (j *Journal) Restrict(r *Record, nodes []string) {
	if !slices.Equal(r.Terms.Nodes, nodes) {
		j.editTerms(r, func(t *Terms) { t.Nodes = nodes })
	}
}

// End ends a task unsent, or gives a missed task another state. A missed task keeps the time at which it ended.
func (j *Journal) End(r *Record, state wire.State, reason i18n.Text) {
	j.touch(r)
	r.Ending = Ending{End: state, Reason: reason, FinishedAt: cmp.Or(r.FinishedAt, j.tx.Now())}
}

// Withdraw cancels a task in a way that lets its owner book it again.
func (j *Journal) Withdraw(r *Record, reason i18n.Text) {
	j.End(r, wire.Cancelled, reason)
	j.editTerms(r, func(t *Terms) { t.Closed = ClosedByOwner })
}

// SetData replaces what the owner keeps with a task.
func (j *Journal) SetData(r *Record, data *Data) {
	j.editTerms(r, func(t *Terms) { t.Data = data })
}

// editTerms changes a task's terms. It also works for a task that this node has claimed, and then leaves its row in the queue alone.
func (j *Journal) editTerms(r *Record, edit func(*Terms)) {
	terms := r.Terms.clone()
	edit(terms)
	if r.Lease != 0 {
		j.setTerms(r, terms)
		return
	}
	j.touch(r)
	r.Terms = terms
}

func (j *Journal) setTerms(r *Record, terms *Terms) {
	r.Terms = terms
	j.tx.Exec(`UPDATE tasks SET terms = $2 WHERE seq = $1`, r.Seq, terms.encode())
}

// transition is a locked task, and a copy of it from before its first change.
type transition struct {
	record *Record
	before Record
}

// touch comes before each change of a locked task.
func (j *Journal) touch(r *Record) {
	if j.touched[r.Seq] != nil {
		return
	}
	if j.touched == nil {
		j.touched = map[int64]*Record{}
	}
	j.touched[r.Seq] = r
	j.transitions = append(j.transitions, transition{record: r, before: *r})
}

func (j *Journal) applyTransitions() {
	for i := range j.transitions {
		r := j.transitions[i].record
		before := &j.transitions[i].before
		if r.Terms == before.Terms && r.Entry == before.Entry && r.End == before.End {
			continue
		}
		if r.Terms != before.Terms {
			j.setTerms(r, r.Terms)
		}
		j.remove(before)
		j.uncount(before)
		j.place(r)
	}
}

package task

import (
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Missed reports that the task ended without being known to have arrived.
func (e Ending) Missed() bool {
	return e.End == wire.Unconfirmed || e.End == wire.Dead || e.End == wire.Expired
}

// deadOrExpired reports a miss that a caller can retry or dismiss. An unconfirmed task must be resolved instead.
func (e Ending) deadOrExpired() bool { return e.End == wire.Dead || e.End == wire.Expired }

// Dismissed returns the ending of a miss that is no longer wanted. It keeps when and why the task ended.
func (e Ending) Dismissed(actor i18n.Text) Ending {
	e.Reason = i18n.Say("dismissed by %s when it was %s: %s", actor, i18n.Value(e.End), e.Reason)
	e.End = wire.Cancelled
	return e
}

// Excused reports that the task was missed, and has since been dismissed or made up for.
func (r *Record) Excused() bool { return r.Terms != nil && r.Terms.Excused }

// withExcused leaves nil terms nil, so only a task that has terms can be excused.
func (t *Terms) withExcused(excused bool) *Terms {
	if t == nil || t.Excused == excused {
		return t
	}
	terms := t.clone()
	terms.Excused = excused
	return terms
}

// Excuse takes an owner's missed tasks off the alerts, and adds why to their reasons. They keep their states, in the ledger too.
func (j *Journal) Excuse(tasks []*Record, why i18n.Text) error {
	var seqs []int64
	for _, r := range tasks {
		if r.Missed() {
			seqs = append(seqs, r.Seq)
		}
	}
	missed, err := j.LockIn(seqs, wire.Unconfirmed, wire.Dead, wire.Expired)
	if err != nil || len(missed) == 0 {
		return err
	}
	for _, r := range missed {
		if !r.Excused() {
			j.editTerms(r, func(t *Terms) { t.Excused = true })
			r.Reason = i18n.Join("%s; %s", r.Reason, why)
		}
	}
	return j.Write()
}

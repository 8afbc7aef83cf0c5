package task

import (
	"github.com/duly-scheduler/duly/wire"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Missed reports that the task ended without being known to have arrived.
func (e Ending) Missed() bool {
	return e.End == wire.Unconfirmed || e.End == wire.Dead || e.End == wire.Expired
}

// Dismissed is what becomes of a miss that is no longer wanted. It keeps when and why it ended.
func (e Ending) Dismissed(actor string) Ending {
	e.End, e.Reason = wire.Cancelled, i18n.TODO("dismissed by "+actor+" when it was "+string(e.End)+": "+e.Reason.TODO())
	return e
}

// Excused reports that the task was missed, and has since been dismissed or made up for.
func (r *Record) Excused() bool { return r.Terms != nil && r.Terms.Excused }

func (t *Terms) excused(excused bool) *Terms {
	if t == nil || t.Excused == excused {
		return t
	}
	terms := *t
	terms.Excused = excused
	return &terms
}

// Excuse takes an owner's missed tasks off the alerts, and adds to their reasons why. They keep their states, in the ledger too.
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

package reminder

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Needless implements task.Sifter: a replay tells a person of a reminder once, by its latest step and by one channel.
func (*Service) Needless(tx *store.Tx, missed []*task.Record, picked func(*task.Record) bool) (seqs []int64, err error) {
	if len(missed) == 0 {
		return nil, nil
	}
	reasons, err := outdatedReasons(tx, missed, picked)
	if err != nil {
		return nil, err
	}
	for _, t := range missed {
		if reasons[t.Seq] != "" || t.Excused() {
			seqs = append(seqs, t.Seq)
		}
	}
	ids, byPartner := make([]string, len(missed)), make(map[string]*task.Record, len(missed))
	for i, t := range missed {
		ids[i] = partnerID(t, !stepOf(t).Fallback)
		byPartner[ids[i]] = t
	}
	partners, err := task.Named(tx, missed[0].Namespace, ids)
	for _, partner := range partners {
		if t := byPartner[partner.ID]; makesUpFor(partner, t, picked(partner)) {
			seqs = append(seqs, t.Seq)
		}
	}
	return seqs, err
}

// ExcuseLeft implements task.Excuser. No replay will ever send an outdated step, so no alert may go on asking for one.
func (*Service) ExcuseLeft(j *task.Journal, left []*task.Record, picked func(*task.Record) bool) error {
	reasons, err := outdatedReasons(j.Tx(), left, picked)
	if err != nil {
		return err
	}
	byReason := map[string][]*task.Record{}
	for _, t := range left {
		if reason := reasons[t.Seq]; reason != "" {
			byReason[reason] = append(byReason[reason], t)
		}
	}
	for reason, tasks := range byReason {
		if err := j.Excuse(tasks, i18n.TODO("; not replayed, since "+reason)); err != nil {
			return err
		}
	}
	return nil
}

// outdatedReasons says, by the task's number, why missed steps are no longer wanted by any channel.
func outdatedReasons(tx *store.Tx, missed []*task.Record, picked func(*task.Record) bool) (map[int64]string, error) {
	reminders, err := remindersOf(tx, missed, "")
	if err != nil {
		return nil, err
	}
	tasks, err := tasksOf(tx, slices.Collect(maps.Values(reminders)), 0)
	if err != nil {
		return nil, err
	}
	reasons := map[int64]string{}
	for _, t := range missed {
		seq := stepOf(t).Reminder
		if state, reason := reminders[seq].withdrawal(t.Terms); state != "" {
			reasons[t.Seq] = reason
		} else if slices.ContainsFunc(tasks[seq], func(other *task.Record) bool { return overtakes(other, t, picked, tx.Now()) }) {
			reasons[t.Seq] = "a later step takes its place"
		}
	}
	return reasons, nil
}

// overtakes reports whether a later step for the same person has gone out, is going, or goes with this replay.
// A message is worded as it is sent, so the missed one would only say the same again.
func overtakes(other, missed *task.Record, picked func(*task.Record) bool, now int64) bool {
	later, earlier := stepOf(other), stepOf(missed)
	switch {
	case later.To != earlier.To || later.At <= earlier.At:
		return false
	case other.End == wire.Delivered:
		return true
	case other.End == "":
		return later.At <= now
	}
	// One that died on another channel may fail again, where the missed one would get through.
	return picked(other) && (other.End == wire.Expired || other.Target == missed.Target)
}

// makesUpFor reports whether a step's other message makes up for the missed one.
func makesUpFor(other, missed *task.Record, picked bool) bool {
	switch {
	case other.End == "":
		return true
	case other.End == wire.Delivered:
		return other.FinishedAt >= missed.FinishedAt // one that came earlier went unread, which is what the fallback is for
	case !picked:
		return false
	case other.End != missed.End:
		return other.End == wire.Expired // it was only late, where the dead one may fail again
	}
	return stepOf(missed).Fallback
}

package reminder

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Needless implements task.ReplayFilter. A replay tells a person of a reminder only once: by its latest step, and by one channel.
func (*Service) Needless(tx *store.Tx, missed []*task.Record, picked func(*task.Record) bool) (seqs []int64, err error) {
	if len(missed) == 0 {
		return nil, nil
	}
	reasons, err := outdatedReasons(tx, missed, picked)
	if err != nil {
		return nil, err
	}
	partnerIDs := make([]string, len(missed))
	byPartner := make(map[string]*task.Record, len(missed))
	for i, t := range missed {
		if _, outdated := reasons[t.Seq]; outdated || t.Excused() {
			seqs = append(seqs, t.Seq)
		}
		partnerIDs[i] = partnerID(t)
		byPartner[partnerIDs[i]] = t
	}
	partners, err := task.LoadByIDs(tx, missed[0].Namespace, partnerIDs)
	if err != nil {
		return nil, err
	}
	for _, partner := range partners {
		if t := byPartner[partner.ID]; makesUpFor(partner, t, picked(partner)) {
			seqs = append(seqs, t.Seq)
		}
	}
	return seqs, nil
}

// ExcuseNeedless implements task.Excuser. No replay will ever send an outdated step, so no alert may go on asking for one.
func (*Service) ExcuseNeedless(j *task.Journal, left []*task.Record, picked func(*task.Record) bool) error {
	reasons, err := outdatedReasons(j.Tx(), left, picked)
	if err != nil {
		return err
	}
	// Tasks with the same reason are excused together.
	byReason := map[string][]*task.Record{}
	for _, t := range left {
		if reason, outdated := reasons[t.Seq]; outdated {
			key := reason.Stored()
			byReason[key] = append(byReason[key], t)
		}
	}
	for _, tasks := range byReason {
		reason := reasons[tasks[0].Seq]
		if err := j.Excuse(tasks, i18n.Say("not replayed, since %s", reason)); err != nil {
			return err
		}
	}
	return nil
}

// outdatedReasons finds the missed steps that are no longer wanted by any channel. It returns why, by task number.
func outdatedReasons(tx *store.Tx, missed []*task.Record, picked func(*task.Record) bool) (map[int64]i18n.Text, error) {
	reminders, err := remindersOf(tx, missed, noLock)
	if err != nil {
		return nil, err
	}
	tasks, err := tasksOf(tx, slices.Collect(maps.Values(reminders)), 0)
	if err != nil {
		return nil, err
	}
	reasons := map[int64]i18n.Text{}
	for _, t := range missed {
		seq := stepOf(t).Reminder
		overtakesIt := func(other *task.Record) bool { return overtakes(other, t, picked, tx.Now()) }
		if state, reason := reminders[seq].withdrawal(t.Terms); state != "" {
			reasons[t.Seq] = reason
		} else if slices.ContainsFunc(tasks[seq], overtakesIt) {
			reasons[t.Seq] = i18n.Say("a later step takes its place")
		}
	}
	return reasons, nil
}

// overtakes reports whether other is a later step for the same person that has gone out, is due, or goes with this replay.
// A message is worded as it is sent, so the missed one would only say the same again.
func overtakes(other, missed *task.Record, picked func(*task.Record) bool, now int64) bool {
	otherStep := stepOf(other)
	missedStep := stepOf(missed)
	switch {
	case otherStep.To != missedStep.To || otherStep.At <= missedStep.At:
		return false
	case other.End == wire.Delivered:
		return true
	case other.End == "":
		return otherStep.At <= now
	}
	// A step that failed on another channel may fail again, while the missed one would get through.
	return picked(other) && (other.End == wire.Expired || other.Target == missed.Target)
}

// makesUpFor reports whether a step's other message makes up for the missed one. picked says that the replay covers the other too.
func makesUpFor(other, missed *task.Record, picked bool) bool {
	switch {
	case other.End == "":
		return true
	case other.End == wire.Delivered:
		// One that was delivered earlier went unread, and that is why there is a fallback.
		return other.FinishedAt >= missed.FinishedAt
	case !picked:
		return false
	case other.End != missed.End:
		// An expired message was only late, while a dead one may fail again.
		return other.End == wire.Expired
	}
	// Both ended in the same way, so the first message is preferred.
	return stepOf(missed).Fallback
}

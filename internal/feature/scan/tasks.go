package scan

import (
	"context"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// derivedID joins parts after a prefix. If that would not be a valid id, it uses their hash.
func derivedID(prefix string, parts ...string) string {
	rest := strings.Join(parts, ":")
	if task.CheckID(prefix+rest) != nil {
		return prefix + "#" + hashOf([]byte(rest))
	}
	return prefix + rest
}

// taskID returns the id of the task for an item's next action. Even a derived id keeps the task from being made twice.
func (s *session) taskID(env *environment, v *verdict) string {
	if s.id != nil && !s.Preview {
		return s.renderTaskID(v)
	}
	prefix := task.DerivedPrefix + "found:"
	occasion := strconv.FormatInt(v.was.Acts+1, 10)
	if s.Preview {
		prefix = task.DerivedPrefix + "preview:"
	} else if s.per == perDay && s.every == 0 {
		occasion = env.date
	}
	key := v.Key
	if len(s.versions.Load().otherKeys) > 0 {
		key = s.Query.Key + "=" + v.Key // Under an earlier key field, another item may have had this key, and a task for it.
	}
	return derivedID(prefix, s.Name, key, occasion)
}

func (s *session) renderTaskID(v *verdict) string {
	id := v.renderText("action.id", s.id)
	if id == "" {
		v.check("action.id", i18n.Errorf("is empty"))
	}
	v.check("action", new(task.Owned).Take(id, nil, nil))
	return v.was.Alias.resolve(id)
}

// needsRedo reports whether a task stands for an action that never took place.
func (s *scan) needsRedo(t *task.Record) bool {
	return t.End == wire.Dead || t.End == wire.Expired || (t.Owner == s.ID && t.Withdrawn())
}

// compareWithTasks looks at what became of earlier actions. It redoes the missed ones, and withdraws those no longer wanted.
func (s *session) compareWithTasks(ctx context.Context, env *environment, verdicts []*verdict) error {
	if s.Action.Target == "" {
		return nil
	}
	ids, callersIDs := s.taskIDsToCompare(env, verdicts)
	if len(ids) == 0 {
		return nil
	}
	byID := map[string]*task.Record{}
	review := taskReview{session: s, env: env, earlierEnvs: map[moment]*environment{}}
	err := s.service.DB.Read(ctx, func(tx *store.Tx) error {
		tasks, err := task.LoadByIDs(tx, s.Namespace, ids)
		if err != nil {
			return err
		}
		for _, t := range tasks {
			byID[t.ID] = t
		}
		review.failures, err = task.Failures(tx, tasks)
		return err
	})
	if err != nil {
		return err
	}
	for _, v := range verdicts {
		v.lastTask = byID[v.was.Task]
		switch {
		case v.Err != nil:
		case v.matched:
			if err := review.review(ctx, v, byID[v.actionID]); err != nil {
				return err
			}
		case callersIDs[v] != "":
			s.noteCallersTask(env, v, byID[callersIDs[v]])
		case v.lastTask != nil:
			s.reviewUnmatched(ctx, v)
		}
	}
	return nil
}

// taskIDsToCompare gives the matching items their actions' ids. It returns all the ids that matter, and which are callers' tasks.
func (s *session) taskIDsToCompare(env *environment, verdicts []*verdict) (ids []string, callersIDs map[*verdict]string) {
	callersIDs = map[*verdict]string{}
	for _, v := range verdicts {
		if v.Err == nil && v.matched && (v.needsAction || s.per == perDay) {
			v.actionID = s.taskID(env, v)
			if v.Err == nil {
				ids = append(ids, v.actionID)
			}
		}
		if v.was.Task != "" && (v.matched || v.was.Matched || v.Presence != v.was.Presence) {
			ids = append(ids, v.was.Task)
		}
		if id := s.callersTaskID(env, v); id != "" {
			ids = append(ids, id)
			callersIDs[v] = id
		}
	}
	return ids, callersIDs
}

// reviewUnmatched decides what follows for the last task of an item that does not match.
func (s *session) reviewUnmatched(ctx context.Context, v *verdict) {
	last := v.lastTask
	switch {
	case last.Owner == s.ID && last.State() == wire.Scheduled:
		// Judge it as of the task's own moment, so that an item which has only aged out of the rule is still acted on.
		why, err := s.recheck(ctx, foundOf(last), v.Key, &v.Item, s.mustStillMatch())
		v.withdrawsLast = err == nil && why != noObjection
	case last.End == wire.Delivered:
		v.next.Comebacks = 0
	default:
		v.next.Owed = s.leavesWorkToScan(last) // The task may have been pruned by the time the item comes back.
	}
}

// Needless implements task.ReplayFilter. A replay leaves out an action that a later one for the same item has replaced.
func (s *Service) Needless(tx *store.Tx, missed []*task.Record, _ func(*task.Record) bool) ([]int64, error) {
	all, err := s.scans.Current(tx)
	if err != nil {
		return nil, err
	}
	byScan := map[int64][]*task.Record{}
	for _, t := range missed {
		if sc := all.ByID(t.Owner); sc != nil && sc.laterActionReplacesEarlier() {
			byScan[sc.ID] = append(byScan[sc.ID], t)
		}
	}
	var seqs []int64
	for scanID, tasks := range byScan {
		keys := make([]string, len(tasks))
		for i, t := range tasks {
			keys[i] = foundOf(t).Key
		}
		items, err := loadItems(tx, scanID, keys)
		if err != nil {
			return nil, err
		}
		for i, t := range tasks {
			if latest := items[keys[i]].Task; latest != "" && latest != t.ID {
				seqs = append(seqs, t.Seq)
			}
		}
	}
	return seqs, nil
}

// laterActionReplacesEarlier is false if each event, day or run needs an action of its own.
func (s *scan) laterActionReplacesEarlier() bool {
	return !s.picksEvents() && s.per != perDay && s.per != perRun
}

package scan

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

var (
	reasonPreviewed     = i18n.Say("held back by its scan's preview")
	reasonTargetDeleted = i18n.Say("its scan was edited, and its target then deleted")
)

// commit writes some verdicts in one transaction. The transaction may be retried, so a commit must not change what they decided.
type commit struct {
	*session
	env     *environment
	journal *task.Journal
	counts  *wire.ScanCounts

	// finishedReminders and withdrawnTasks are those that this commit has ended.
	finishedReminders []string
	withdrawnTasks    []int64
}

// write stores the verdicts and all that follows from them. It returns the numbers of the items that are remembered.
func (c *commit) write(verdicts []*verdict) (seen []int64, err error) {
	if err := c.withdraw(verdicts); err != nil {
		return nil, err
	}
	if err := c.act(verdicts); err != nil {
		return nil, err
	}
	c.forgetFormerKeys(verdicts)
	seen, findings, err := c.saveItems(verdicts)
	if err != nil {
		return nil, err
	}
	findingIDs, err := c.saveFindings(findings)
	if err != nil {
		return nil, err
	}
	if c.Action.Digest == nil {
		return seen, nil
	}
	if !c.env.late {
		c.queueLines(verdicts, findingIDs)
	} else if err := c.sendLateLines(verdicts, findingIDs); err != nil {
		return nil, err
	}
	return seen, c.amendDigests(verdicts, findingIDs)
}

// saveItems concludes each verdict, and writes the items whose memory has changed. It returns all the items' numbers and findings.
func (c *commit) saveItems(verdicts []*verdict) (seen []int64, findings []*finding, err error) {
	tx := c.journal.Tx()
	shard := shardName(c.env.shard, c.env.shards)
	var rows store.Args
	for _, v := range verdicts {
		next, f := c.conclude(v)
		if f != nil {
			findings = append(findings, f)
		}
		if f != nil && !f.JudgementError.IsZero() && f.Decision != wire.DecisionFailed {
			c.counts.Unjudged++
		}
		if v.Key == "" {
			continue // It has no valid key to be remembered under.
		}
		c.completeMemory(v, &next)
		encoded, err := json.Marshal(next, json.Deterministic(true))
		if err != nil {
			return nil, nil, err
		}
		if string(encoded) == v.was.encoded && shard == v.was.shard {
			seen = append(seen, v.was.seq)
			continue
		}
		var goneAt int64
		if next.Presence != source.Present {
			goneAt = cmp.Or(v.was.goneAt, tx.Now())
		}
		snapshot := v.snapshot
		if !next.Error.IsZero() && v.Presence != source.Hidden {
			snapshot = nil // The old one stays, so that the next run finds the same change.
		}
		rows = append(rows, c.memoryID(), goneAt, next.needsRevisit(), v.Key, shard, string(encoded), snapshot)
	}
	err = tx.InsertReturning(itemsTable, rows, func(row store.Row) error {
		seen = append(seen, 0)
		return row.Scan(&seen[len(seen)-1])
	})
	return seen, findings, err
}

// completeMemory adds what is remembered of every item, however it was concluded.
func (c *commit) completeMemory(v *verdict, next *itemMemory) {
	next.OwedDates = c.owedAfter(c.env, v, v.cause() != nil)
	if c.env.late && next.Acts > v.was.Acts {
		next.ActedAt = c.journal.Tx().Now()
	}
	if v.was.seq == 0 || v.formerKey != "" {
		next.Version = c.Version
	}
}

// withdraw takes back the actions that are no longer wanted, and erases the items that may no longer be read.
func (c *commit) withdraw(verdicts []*verdict) error {
	var seqs []int64
	var unreadable []*verdict
	reminders := map[string]wire.ReminderState{}
	for _, v := range verdicts {
		if v.Presence == source.Hidden && v.was.Presence != source.Hidden && v.was.seq != 0 {
			unreadable = append(unreadable, v)
		}
		if v.withdrawsLast {
			seqs = append(seqs, v.lastTask.Seq)
		}
		if state := c.endOfReminder(v); state != "" {
			reminders[v.was.Reminder] = state
		}
	}
	if err := c.withdrawTasks(seqs, itemFinished); err != nil {
		return err
	}
	if !c.Preview {
		finished, err := c.service.Reminders.FinishForScan(c.journal, c.actor(), reminders)
		if err != nil {
			return err
		}
		c.finishedReminders = finished
		c.counts.Withdrawn += int64(len(finished))
	}
	return c.erase(unreadable)
}

// withdrawTasks withdraws those of these tasks that are waiting. One whose outcome is unknown must go on, to learn what became of it.
func (c *commit) withdrawTasks(seqs []int64, why objection) error {
	waiting, err := c.journal.LockWaiting(seqs)
	if err != nil {
		return err
	}
	for _, t := range waiting {
		if t.Unknown {
			continue
		}
		c.journal.Withdraw(t, withdrawnBecause(why.text()))
		noteCancelled(c.journal, t)
		c.counts.Withdrawn++
		c.withdrawnTasks = append(c.withdrawnTasks, t.Seq)
	}
	return c.journal.Write()
}

// endOfReminder returns the state that the item's last reminder must be given, or "" to leave it as it is.
func (c *commit) endOfReminder(v *verdict) wire.ReminderState {
	if v.was.Reminder == "" || v.was.Finished || v.Err != nil || v.noLongerOwed {
		return ""
	}
	gone := ""
	if c.Action.Reminder != nil {
		gone = c.Action.Reminder.Gone
	}
	replacedByOtherID := v.acting() && v.actionID != v.was.Reminder
	replacedByOtherKind := v.needsAction && c.Action.Reminder == nil
	switch {
	case v.Presence == source.Hidden, v.noRecipient, replacedByOtherID, replacedByOtherKind:
		return wire.ReminderCancelled
	case !v.matched && gone == goneKeep && c.lostReader(v):
		return wire.ReminderCancelled
	case v.matched, gone == goneKeep, c.picksEvents() && v.Presence == source.Present:
		return ""
	case gone == goneDone:
		return wire.ReminderDone
	}
	return wire.ReminderCancelled
}

// actorName is who the scan's tasks and changes are recorded as made by.
func (s *scan) actorName() string { return "scan " + s.Name }

func (s *scan) actor() audit.Actor { return audit.Actor{Namespace: s.Namespace, Name: s.actorName()} }

// act makes the tasks and sets the reminders.
func (c *commit) act(verdicts []*verdict) error {
	var tasks []*task.Owned
	var reminders []*reminder.SetRequest
	for _, v := range verdicts {
		switch {
		case !v.acting():
		case v.task != nil:
			v.task.Over = v.replaces
			if v.earlierEnv != nil {
				found := foundIn(&v.task.Terms)
				found.Now = v.earlierEnv.now
				found.Date = v.earlierEnv.date
			}
			tasks = append(tasks, v.task)
		case v.reminder != nil && !c.Preview:
			reminders = append(reminders, v.reminder)
		}
	}
	if len(reminders) > 0 {
		return c.service.Reminders.SetAll(c.journal, c.actor(), reminders)
	}
	return c.makeTasks(c.journal, c.Action.Target, c.after, tasks)
}

// makeTasks makes tasks that are due after a delay, or books them anew. A task whose id is taken keeps a Seq of 0.
func (s *scan) makeTasks(j *task.Journal, targetName string, delay time.Duration, tasks []*task.Owned) error {
	if len(tasks) == 0 {
		return nil
	}
	to, err := j.TargetNamed(s.Namespace, targetName)
	if err != nil {
		return err
	}
	origin, err := s.originAfterRestore(j, delay)
	if err != nil {
		return err
	}
	now := j.Tx().Now()
	var distinct []*task.Owned
	ids := map[string]bool{}
	for _, t := range tasks {
		t.Target = to
		t.DueAt = now + delay.Milliseconds()
		t.Terms.Origin = origin
		// An earlier try of this transaction may have set these.
		t.Seq = 0
		t.Foreign = false
		if s.Preview {
			t.Ending = task.Ending{End: wire.Previewed, Reason: reasonPreviewed, FinishedAt: now}
		} else if to.Deleted {
			t.Ending = task.Ending{End: wire.Dead, Reason: reasonTargetDeleted, FinishedAt: now}
		}
		if !ids[t.ID] {
			ids[t.ID] = true
			distinct = append(distinct, t)
		}
	}
	needsRedo := func(t *task.Record) bool { return !s.Preview && s.needsRedo(t) }
	if err := j.RedoIf(distinct, "scan", needsRedo); err != nil {
		return err
	}
	for _, t := range distinct {
		s.tallyMade(j, t)
	}
	return j.Write()
}

// tallyMade counts a task for the run that has made it. If it replaces an open task, that no longer counts for its own run.
func (s *scan) tallyMade(j *task.Journal, t *task.Owned) {
	if t.Seq == 0 {
		return
	}
	if !t.Foreign {
		j.Tally(s.ID, bucketOf(foundIn(&t.Terms).Run), ledger.StateCode(t.End), 1)
	}
	if t.Over == nil || t.Over.End != "" {
		return
	}
	if _, found := scanOf(t.Over); found != nil {
		tally(j, t.Over, "", -1)
	}
}

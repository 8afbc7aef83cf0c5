package scan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// maxFailuresKept is how many of a run's failed items get a finding. All are counted.
const maxFailuresKept = 1000

// commit is one transaction's worth of verdicts. It may be run again, so it changes none of them.
type commit struct {
	*session
	*outlook
	journal *task.Journal
	counts  *wire.ScanCounts

	// finished has the reminders that this commit finished.
	finished []string
	// cancelled has the tasks that it withdrew.
	cancelled []int64
}

// write stores the verdicts and all that follows from them, and returns the numbers of the items that are remembered.
func (c *commit) write(verdicts []*verdict) (seen []int64, err error) {
	tx := c.journal.Tx()
	if err := c.withdraw(verdicts); err != nil {
		return nil, err
	}
	if err := c.act(verdicts); err != nil {
		return nil, err
	}
	c.forgetFormerKeys(verdicts)
	var rows store.Args
	var findings []wire.Finding
	shard := shardName(c.shard, c.shards)
	for _, v := range verdicts {
		next, finding := c.conclude(v)
		next.Debts = c.debtsAfter(c.outlook, v, v.cause() != nil)
		if c.late && next.Acts > v.was.Acts {
			next.ActedAt = tx.Now()
		}
		if finding != nil {
			findings = append(findings, *finding)
			if finding.JudgementError != "" && finding.Decision != wire.DecisionFailed {
				c.counts.Unjudged++
			}
		}
		if v.was.seq == 0 || v.formerKey != "" {
			next.Version = c.Version
		}
		text, err := json.Marshal(next, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		goneAt, snapshot := int64(0), v.snapshot
		if next.Presence != source.Present {
			goneAt = cmp.Or(v.was.goneAt, tx.Now())
		}
		if next.Error != "" && v.Presence != source.Hidden {
			snapshot = nil
		}
		if v.Key != "" && (string(text) != v.was.text || shard != v.was.shard) {
			// A reading of changes asks for those that are failing again.
			failing := next.Error != "" || next.Watched || (next.Owed && next.Matched) || len(next.Debts) > 0
			rows = append(rows, c.memory(), goneAt, failing, v.Key, shard, string(text), snapshot)
		} else if v.Key != "" {
			seen = append(seen, v.was.seq)
		}
	}
	err = tx.InsertReturning(itemsTable, rows, func(row store.Row) error {
		seen = append(seen, 0)
		return row.Scan(&seen[len(seen)-1])
	})
	if err != nil {
		return nil, err
	}
	saved, err := c.saveFindings(findings)
	if err != nil || c.Action.Digest == nil {
		return seen, err
	}
	if c.late {
		return seen, cmp.Or(c.sendLateLines(verdicts, saved), c.amendDigests(verdicts, saved))
	}
	c.setAsideLines(verdicts, saved)
	return seen, c.amendDigests(verdicts, saved)
}

// withdraw takes back what is no longer wanted, and erases what may no longer be read.
func (c *commit) withdraw(verdicts []*verdict) error {
	var seqs []int64
	var unreadable []*verdict
	reminders := map[string]wire.ReminderState{}
	for _, v := range verdicts {
		if v.Presence == source.Hidden && v.was.Presence != source.Hidden && v.was.seq != 0 {
			unreadable = append(unreadable, v)
		}
		if v.withdraws {
			seqs = append(seqs, v.last.Seq)
		}
		if state := c.fateOfReminder(v); state != "" {
			reminders[v.was.Reminder] = state
		}
	}
	err := c.cancel(seqs, finishedItem)
	if err == nil && !c.Preview {
		c.finished, err = c.service.Reminders.FinishForScan(c.journal, c.actor(), reminders)
		c.counts.Withdrawn += int64(len(c.finished))
	}
	if err != nil {
		return err
	}
	return c.erase(unreadable)
}

// cancel withdraws those of these tasks that are waiting. One whose outcome is unknown must go on, to learn what became of it.
func (c *commit) cancel(seqs []int64, why string) error {
	waiting, err := c.journal.LockWaiting(seqs)
	if err != nil {
		return err
	}
	for _, t := range waiting {
		if t.Unknown {
			continue
		}
		c.journal.Withdraw(t, i18n.TODO(withdrawn+why))
		noteCancelled(c.journal, t)
		c.counts.Withdrawn++
		c.cancelled = append(c.cancelled, t.Seq)
	}
	return c.journal.Write()
}

// noteCancelled does for a task that the scan has ended what Moved does for others.
func noteCancelled(j *task.Journal, t *task.Record) {
	tally(j, t, "", -1)
	tally(j, t, t.End, 1)
	markFindings(j.Tx(), task.Event{Record: t})
}

// fateOfReminder is the state that the item's last reminder is to be given, or empty.
func (c *commit) fateOfReminder(v *verdict) wire.ReminderState {
	switch gone := cmp.Or(c.Action.Reminder, new(ReminderSpec)).Gone; {
	case v.was.Reminder == "" || v.was.Finished || v.Err != nil || v.settled:
		return ""
	case v.Presence == source.Hidden, v.unheard, v.acting() && v.actionID != v.was.Reminder, v.reason != "" && c.Action.Reminder == nil:
		return wire.ReminderCancelled
	case !v.matched && gone == "keep" && c.lostReader(v):
		return wire.ReminderCancelled
	case v.matched || gone == "keep" || (c.onEvents() && v.Presence == source.Present):
		return ""
	case gone == "done":
		return wire.ReminderDone
	}
	return wire.ReminderCancelled
}

func (s *scan) actor() audit.Actor {
	return audit.Actor{Namespace: s.Namespace, Name: "scan " + s.Name}
}

// act makes the tasks and sets the reminders.
func (c *commit) act(verdicts []*verdict) error {
	var tasks []*task.Owned
	var wishes []*reminder.Wish
	for _, v := range verdicts {
		if v.acting() && v.task != nil {
			v.task.Over = v.over
			if v.earlier != nil {
				found := foundIn(&v.task.Terms)
				found.Now, found.Date = v.earlier.now, v.earlier.date
			}
			tasks = append(tasks, v.task)
		} else if v.acting() && v.wish != nil && !c.Preview {
			wishes = append(wishes, v.wish)
		}
	}
	if len(wishes) > 0 {
		return c.service.Reminders.Grant(c.journal, c.actor(), wishes)
	}
	return c.make(c.journal, c.Action.Target, c.after.Milliseconds(), tasks)
}

// make makes tasks that are due after a delay, or does them afresh. Those whose ids are taken keep a Seq of 0.
func (s *scan) make(j *task.Journal, targetName string, after int64, tasks []*task.Owned) error {
	if len(tasks) == 0 {
		return nil
	}
	to, err := j.TargetNamed(s.Namespace, targetName)
	if err != nil {
		return err
	}
	origin, err := s.originAfterRestore(j, after)
	if err != nil {
		return err
	}
	var distinct []*task.Owned
	ids := map[string]bool{}
	for _, t := range tasks {
		t.Target, t.DueAt, t.Seq, t.Foreign = to, j.Tx().Now()+after, 0, false
		t.Terms.Origin = origin
		if s.Preview {
			t.Ending = task.Ending{End: wire.Previewed, Reason: i18n.TODO("held back by its scan's preview"), FinishedAt: j.Tx().Now()}
		} else if to.Deleted {
			t.Ending = task.Ending{End: wire.Dead, Reason: i18n.TODO("its scan was edited, and its target then deleted"), FinishedAt: j.Tx().Now()}
		}
		if !ids[t.ID] {
			ids[t.ID], distinct = true, append(distinct, t)
		}
	}
	if err := j.RedoIf(distinct, "scan", func(t *task.Record) bool { return !s.Preview && s.wantsRedoing(t) }); err != nil {
		return err
	}
	for _, t := range distinct {
		if t.Seq != 0 && !t.Foreign {
			j.Tally(s.ID, bucketOf(foundIn(&t.Terms).Run), ledger.StateCode(t.End), 1)
		}
		if t.Seq == 0 || t.Over == nil || t.Over.End != "" {
			continue
		}
		if _, found := finderOf(t.Over); found != nil { // it has left the run that first made it
			tally(j, t.Over, "", -1)
		}
	}
	return j.Write()
}

// cause is why an item has failed, or nil. A reminder's is known only once it has been asked for.
func (v *verdict) cause() error {
	if v.acting() && v.wish != nil {
		return v.wish.Err
	}
	return v.Err
}

// whyDeduplicated says what stood in the way of an action that the item had a reason for.
func (v *verdict) whyDeduplicated() string {
	switch {
	case v.wish != nil && v.wish.Restated:
		return "its row has not changed; after the upgrade its reminder's due time and title are only restated, and nothing is sent again"
	case v.wish != nil:
		return "its reminder needed no change"
	case v.holder != nil && v.holder.End == wire.Cancelled:
		return "its task had been cancelled, and that cancel holds"
	case v.holder != nil && v.holder.End == wire.Delivered:
		return "its task had been delivered already"
	}
	return "a task with its id exists already"
}

// conclude counts what became of an item, and returns what to remember of it, and its finding if it has one.
func (c *commit) conclude(v *verdict) (next recall, finding *wire.Finding) {
	f, err := v.finding, v.cause()
	f.Key, f.Reason, next = v.Key, v.reason, v.next
	if v.matched {
		c.counts.Matched++
	}
	replaced := v.task != nil && v.task.Seq != 0
	switch stored := c.run != 0 && !c.Preview; {
	case err != nil:
		next = v.unacted()
		f.Decision, f.Error, f.Reason = wire.DecisionFailed, plain.Storable(target.Printable(c.source.opened.Scrub(err).Error())), ""
		f.Task, f.Reminder, f.To, f.Line, f.Action, next.Error = "", "", nil, "", nil, f.Error
		if c.failedLate[v.Key] {
			return next, nil
		}
		if c.late {
			f.Error = fmt.Sprintf(stillOwed, c.date, f.Error, c.Name, c.date)
		}
		if c.counts.Failed++; c.counts.Failed > maxFailuresKept {
			return next, nil
		}
		return next, &f
	case !v.matched || v.unheard:
		if v.last != nil && (slices.Contains(c.cancelled, v.last.Seq) || (!c.onEvents() && c.wantsRedoing(v.last))) {
			next.ActedAt = 0
		}
		next.Finished = next.Finished || slices.Contains(c.finished, v.was.Reminder)
		return next, nil
	case v.stuck, v.failure != "" && !replaced:
		return c.concludeFailing(v, f, replaced || v.taken)
	case v.reason == "":
		c.counts.Deduplicated++
		return next, nil
	case v.taken, stored && v.task != nil && v.task.Seq == 0, v.wish != nil && (v.wish.Restated || stored && !v.wish.Changed):
		c.counts.Deduplicated++
		f.Decision, f.Reason, f.Action = wire.DecisionDeduplicated, v.whyDeduplicated(), nil
		if v.wish == nil {
			f.Task = v.actionID
		}
	case stored && v.wish != nil && !v.wish.Made:
		c.counts.Updated++
		f.Decision, f.Action = wire.DecisionUpdated, nil
	case !stored && v.wish != nil && v.wish.ID == v.was.Reminder:
		c.counts.Updated++
		f.Decision = wire.DecisionPreviewed
	case stored:
		c.counts.Created++
		f.Decision, f.Action = wire.DecisionCreated, nil
	default:
		c.counts.Created++
		f.Decision = wire.DecisionPreviewed
	}
	if v.amendment.renews {
		return next, &f
	}
	return c.acted(c.outlook, v), &f
}

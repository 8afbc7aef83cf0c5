package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A rule that uses the date may pick an item on one day only. So an item that failed for a date stays owed for that date.
// Each run first judges it again as of that date, until it has been acted on or no longer matches.

var errTooManyOwed = i18n.Errorf("too much is owed for one run to look at")

// owedDate is a business date for which an item failed. Now is the time of the run in which it failed.
type owedDate struct {
	Date string `json:"date"`
	Now  int64  `json:"now"`
}

// keepsOwedDates reports whether the scan remembers the dates for which items failed. A rule over changes need not, since it finds
// a failed change again. Nor does a scan whose late reminder would be finished as soon as it was made.
func (s *session) keepsOwedDates() bool {
	return s.isDated() && !s.Preview && !s.picksEvents() && (s.Action.Reminder == nil || s.Action.Reminder.Gone == goneKeep)
}

// owesEachDate is false if an action for a later date also covers the earlier dates.
func (s *session) owesEachDate() bool { return s.per == perDay && s.Action.Target != "" }

// owedAfter returns the dates that are owed for an item once it has been judged for the environment's date.
func (s *session) owedAfter(env *environment, v *verdict, failed bool) []owedDate {
	if !s.keepsOwedDates() {
		return nil
	}
	coversEarlierDates := v.matched && !s.owesEachDate()
	owed := slices.DeleteFunc(slices.Clone(v.was.OwedDates), func(d owedDate) bool {
		return d.Date == env.date || (d.Date < env.date && coversEarlierDates)
	})
	doneAlready := s.per == perDay && slices.Contains(v.was.Days, env.date)
	if failed && !doneAlready {
		owed = append(owed, owedDate{Date: env.date, Now: env.now})
		slices.SortFunc(owed, func(a, b owedDate) int { return cmp.Compare(a.Date, b.Date) })
	}
	return keepLast(owed, keptDays)
}

// catchUp does what is owed for other dates than the run's own, starting with the oldest.
func (r *run) catchUp(ctx context.Context) error {
	if r.report.CaughtUp || !r.session.keepsOwedDates() {
		return nil
	}
	var owed map[moment][]string
	err := r.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		owed, err = r.loadOwed(tx)
		return err
	})
	if err != nil {
		return err
	}
	r.session.failedLate = map[string]bool{}
	readsLeft := maxRevisited
	for _, then := range slices.SortedFunc(maps.Keys(owed), compareMoments) {
		for keys := range slices.Chunk(owed[then], verdictsPerCommit) {
			// An item that has failed for one date is counted once, and its later dates wait.
			keys = slices.DeleteFunc(keys, func(key string) bool { return r.session.failedLate[key] })
			if err := r.catchUpOn(ctx, then, keys, readsLeft > 0); err != nil {
				return err
			}
			readsLeft -= len(keys)
		}
	}
	r.report.CaughtUp = true
	return nil
}

func compareMoments(a, b moment) int {
	return cmp.Or(cmp.Compare(a.date, b.date), cmp.Compare(a.now, b.now))
}

// loadOwed returns the keys that this shard owes something for, by the moments at which they failed.
func (r *run) loadOwed(tx *store.Tx) (map[moment][]string, error) {
	ofTasks, err := r.datesOfFailingTasks(tx)
	if err != nil {
		return nil, err
	}
	keys, err := store.Column[string](tx, `SELECT key FROM scan_items WHERE memory = $1 AND failing`, r.scan.memoryID())
	if err != nil {
		return nil, err
	}
	items, err := loadItems(tx, r.scan.memoryID(), slices.AppendSeq(keys, maps.Keys(ofTasks)))
	if err != nil {
		return nil, err
	}
	owed := map[moment][]string{}
	for _, key := range slices.Sorted(maps.Keys(items)) {
		item := items[key]
		shard, shards := parseShardName(item.shard)
		// The first shard also takes the items that were last seen under another number of shards.
		adopted := shards != r.report.Shards && r.report.shard == 0
		if item.shard != r.shard && !adopted {
			continue
		}
		covered := []string{r.position.Pass.Date, r.report.Request.BusinessDate}
		for _, d := range slices.Concat(ofTasks[key], item.OwedDates) {
			if slices.Contains(covered, d.Date) {
				continue
			}
			covered = append(covered, d.Date)
			then := moment{now: d.Now, date: d.Date, shard: shard, shards: shards, run: r.report.run, late: true}
			owed[then] = append(owed[then], key)
		}
	}
	return owed, nil
}

// datesOfFailingTasks returns the dates of the scan's tasks that are being retried or are dead, by their items' keys.
// An expired task is left out, since it was not wanted so late. So is a digest, which is checked by its own date as it is sent.
func (r *run) datesOfFailingTasks(tx *store.Tx) (map[string][]owedDate, error) {
	if r.scan.Action.Target == "" || r.scan.per == perRun {
		return nil, nil
	}
	ids, err := store.Column[string](tx, `
		SELECT DISTINCT failed_task FROM findings
		WHERE scan = $1 AND decision = 'failed' AND failed_task <> ''`, r.scan.ID)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	tasks, err := task.LoadByIDs(tx, r.scan.Namespace, ids)
	if err != nil {
		return nil, err
	}
	failures, err := task.Failures(tx, tasks)
	if err != nil {
		return nil, err
	}
	dates := map[string][]owedDate{}
	for _, t := range tasks {
		scanID, found := scanOf(t)
		if scanID != r.scan.ID || found == nil || found.Key == "" {
			continue
		}
		if _, failing := failures[t.Seq]; failing || t.End == wire.Dead {
			dates[found.Key] = append(dates[found.Key], owedDate{Date: found.Date, Now: found.Now})
		}
	}
	return dates, nil
}

// catchUpOn judges some items as of an earlier moment. Those that it may not or cannot read stay owed, and count as failed.
func (r *run) catchUpOn(ctx context.Context, then moment, keys []string, mayRead bool) error {
	s := r.session
	env, err := s.environmentAt(ctx, then)
	if err != nil {
		return err
	}
	items := unreadItems(keys, errTooManyOwed)
	if mayRead && r.checkBudget(0) == nil {
		keys, err = r.withoutThosePickedNow(ctx, then, keys)
		if err != nil {
			return err
		}
		items = s.readEach(ctx, env, keys)
	}
	verdicts, err := s.decide(ctx, env, items, nil)
	if err != nil || len(verdicts) == 0 {
		return err
	}
	r.prepare(ctx, env, verdicts)
	var scanned int64
	for i, v := range verdicts {
		if v.matched || v.Err != nil {
			scanned++
			continue
		}
		// Only forget that the date is owed. The run's own reading will say how the item stands now.
		verdicts[i] = &verdict{Item: source.Item{Key: v.Key}, was: v.was, next: v.was.itemMemory, noLongerOwed: true}
	}
	err = r.commit(ctx, func(j *task.Journal, p *progress) error {
		p.report.Counts.Scanned += scanned
		_, err := r.writeVerdicts(j, p, env, verdicts)
		return err
	})
	for _, v := range verdicts {
		if v.Err != nil {
			s.failedLate[v.Key] = true
		}
	}
	return err
}

// withoutThosePickedNow leaves out the items that the run's own reading will pick, if that action also covers the earlier date.
func (r *run) withoutThosePickedNow(ctx context.Context, then moment, keys []string) ([]string, error) {
	date := r.report.Request.BusinessDate
	if r.session.owesEachDate() || then.date > date {
		return keys, nil
	}
	env, err := r.session.environmentAt(ctx, moment{now: r.report.StartedAt, date: date, shard: then.shard, shards: then.shards})
	if err != nil {
		return nil, err
	}
	var left []string
	for _, item := range r.session.readEach(ctx, env, keys) {
		why, err := r.session.objectionTo(ctx, env, item, "", true)
		if err != nil || why == itemFinished || item.Presence != source.Present {
			left = append(left, item.Key)
		}
	}
	return left, nil
}

// sendLateLines puts the lines that were owed into digests of their own date, since they are checked by that date as they are sent.
func (c *commit) sendLateLines(verdicts []*verdict, findingIDs map[string]int64) error {
	byRecipient := map[string]*ActionData{}
	for _, v := range verdicts {
		for _, id := range v.newLineRecipients() {
			if byRecipient[id] == nil {
				byRecipient[id] = &ActionData{Run: c.env.run, Now: c.env.now, Date: c.env.date, Shards: c.env.shards, To: id}
			}
			byRecipient[id].Findings = append(byRecipient[id].Findings, findingIDs[v.Key])
		}
	}
	if len(byRecipient) == 0 {
		return nil
	}
	digests := slices.SortedFunc(maps.Values(byRecipient), func(a, b *ActionData) int { return cmp.Compare(a.To, b.To) })
	lockScan(c.journal.Tx(), c.ID)
	return c.sendDigests(c.journal, digests)
}

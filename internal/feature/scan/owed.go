package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A rule that uses the date may pick an item on one day only. So what failed for a date stays owed:
// each run first looks at it again as of that date, until it is done or no longer wanted.

const stillOwed = "it is still owed for %s: %s; the next run tries again, and so does duly scan run %s --business-date %s"

var errTooManyOwed = errors.New("too much is owed for one run to look at")

// debt is a business date for which an item failed, with the now of that run.
type debt struct {
	Date string `json:"date"`
	Now  int64  `json:"now"`
}

// keepsDebts leaves out a rule over changes, which finds a failed change again, and a reminder that would be finished as soon as it was made.
func (s *session) keepsDebts() bool {
	return s.dated() && !s.Preview && !s.onEvents() && (s.Action.Reminder == nil || s.Action.Reminder.Gone == "keep")
}

// owesEachDate is false where an action for a later date stands for the earlier ones too.
func (s *session) owesEachDate() bool { return s.per == perDay && s.Action.Target != "" }

// debtsAfter gives what is owed for an item once it has been judged for a date.
func (s *session) debtsAfter(o *outlook, v *verdict, failed bool) []debt {
	if !s.keepsDebts() {
		return nil
	}
	debts := slices.DeleteFunc(slices.Clone(v.was.Debts), func(d debt) bool {
		return d.Date == o.date || (d.Date < o.date && v.matched && !s.owesEachDate())
	})
	doneAlready := s.per == perDay && slices.Contains(v.was.Days, o.date)
	if failed && !doneAlready {
		debts = append(debts, debt{Date: o.date, Now: o.now})
		slices.SortFunc(debts, func(a, b debt) int { return cmp.Compare(a.Date, b.Date) })
	}
	return debts[max(0, len(debts)-keptDays):]
}

// catchUp does what is owed for other dates than the run's, the oldest first.
func (u *run) catchUp(ctx context.Context) error {
	if u.report.CaughtUp || !u.session.keepsDebts() {
		return nil
	}
	var owed map[moment][]string
	if err := u.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		owed, err = u.arrears(tx)
		return err
	}); err != nil {
		return err
	}
	u.session.failedLate = map[string]bool{}
	room := maxRevisited
	for _, then := range slices.SortedFunc(maps.Keys(owed), func(a, b moment) int { return cmp.Or(cmp.Compare(a.date, b.date), cmp.Compare(a.now, b.now)) }) {
		for keys := range slices.Chunk(owed[then], commitVerdicts) {
			// An item that has failed for one date is counted once, and its later dates wait.
			keys = slices.DeleteFunc(keys, func(key string) bool { return u.session.failedLate[key] })
			if err := u.settle(ctx, then, keys, room > 0); err != nil {
				return err
			}
			room -= len(keys)
		}
	}
	u.report.CaughtUp = true
	return nil
}

// arrears lists the keys that this shard owes something for, by the moments at which they failed.
func (u *run) arrears(tx *store.Tx) (map[moment][]string, error) {
	debts, err := u.failingTasks(tx)
	if err != nil {
		return nil, err
	}
	keys, err := store.Column[string](tx, `SELECT key FROM scan_items WHERE memory = $1 AND failing`, u.scan.memory())
	if err != nil {
		return nil, err
	}
	known, err := recallItems(tx, u.scan.memory(), slices.AppendSeq(keys, maps.Keys(debts)))
	owed := map[moment][]string{}
	for _, key := range slices.Sorted(maps.Keys(known)) {
		then := moment{run: u.report.run, late: true}
		_, _ = fmt.Sscanf(known[key].shard, "%d/%d", &then.shard, &then.shards) // written by shardName
		// The first shard sees to those of an earlier number of shards.
		if known[key].shard != u.shard && (then.shards == u.report.Shards || u.report.shard != 0) {
			continue
		}
		dates := []string{u.position.Pass.Date, u.report.Request.BusinessDate}
		for _, d := range slices.Concat(debts[key], known[key].Debts) {
			if !slices.Contains(dates, d.Date) {
				then.date, then.now, dates = d.Date, d.Now, append(dates, d.Date)
				owed[then] = append(owed[then], key)
			}
		}
	}
	return owed, err
}

// failingTasks gives the dates of the scan's tasks that are being retried or are dead, by their items' keys.
// One that has expired was not wanted so late, and a digest is checked by its own date as it is sent.
func (u *run) failingTasks(tx *store.Tx) (map[string][]debt, error) {
	debts := map[string][]debt{}
	if u.scan.Action.Target == "" || u.scan.per == perRun {
		return debts, nil
	}
	ids, err := store.Column[string](tx, `SELECT DISTINCT failed_task FROM findings WHERE scan = $1 AND decision = 'failed' AND failed_task <> ''`, u.scan.ID)
	if err != nil || len(ids) == 0 {
		return debts, err
	}
	tasks, err := task.Named(tx, u.scan.Namespace, ids)
	if err != nil {
		return nil, err
	}
	failures, err := task.Failures(tx, tasks)
	for _, t := range tasks {
		_, failing := failures[t.Seq]
		if scan, found := finderOf(t); scan == u.scan.ID && found != nil && found.Key != "" && (failing || t.End == wire.Dead) {
			debts[found.Key] = append(debts[found.Key], debt{Date: found.Date, Now: found.Now})
		}
	}
	return debts, err
}

// settle judges some items as of an earlier moment. Those that it may not or cannot read stay owed, and count as failed.
func (u *run) settle(ctx context.Context, then moment, keys []string, mayRead bool) error {
	s := u.session
	o, err := s.outlook(ctx, then)
	if err != nil {
		return err
	}
	items := unread(keys, errTooManyOwed)
	if mayRead && u.spent(0) == nil {
		if keys, err = u.leftBehind(ctx, then, keys); err != nil {
			return err
		}
		items = s.readEach(ctx, o, keys)
	}
	verdicts, err := s.decide(ctx, o, items, nil)
	if err != nil || len(verdicts) == 0 {
		return err
	}
	asking, stop := context.WithDeadline(ctx, u.deadline)
	defer stop()
	s.prepare(o, verdicts, func() { u.advisor.advise(ctx, asking, verdicts) })
	var wanted int64
	for i, v := range verdicts {
		if v.matched || v.Err != nil {
			wanted++
			continue
		}
		// Only its debt goes. How it stands now is for the run's own reading to say.
		verdicts[i] = &verdict{Item: source.Item{Key: v.Key}, was: v.was, next: v.was.recall, settled: true}
	}
	err = u.commit(ctx, func(j *task.Journal, p *progress) error {
		p.report.Counts.Scanned += wanted
		if u.advisor != nil {
			p.report.Counts.Tokens = u.advisor.spent
		}
		_, err := (&commit{session: s, outlook: o, journal: j, counts: &p.report.Counts}).write(verdicts)
		return err
	})
	for _, v := range verdicts {
		if v.Err != nil {
			s.failedLate[v.Key] = true
		}
	}
	return err
}

// leftBehind leaves out the items that the run's own reading will pick, where its action stands for the earlier one.
func (u *run) leftBehind(ctx context.Context, then moment, keys []string) ([]string, error) {
	if u.session.owesEachDate() || then.date > u.report.Request.BusinessDate {
		return keys, nil
	}
	o, err := u.session.outlook(ctx, moment{now: u.report.StartedAt, date: u.report.Request.BusinessDate, shard: then.shard, shards: then.shards})
	if err != nil {
		return nil, err
	}
	var left []string
	for _, item := range u.session.readEach(ctx, o, keys) {
		if why, err := u.session.objectionTo(ctx, o, item, "", true); err != nil || why == finishedItem || item.Presence != source.Present {
			left = append(left, item.Key)
		}
	}
	return left, nil
}

func unread(keys []string, why error) []source.Item {
	items := make([]source.Item, len(keys))
	for i, key := range keys {
		items[i] = source.Item{Key: key, Err: why}
	}
	return items
}

// readEach gives an item for each key, with its error if it cannot be read. A source that can only list is listed once.
func (s *session) readEach(ctx context.Context, o *outlook, keys []string) []source.Item {
	if !s.source.Traits().Finds {
		return s.search(ctx, o, keys)
	}
	items := make([]source.Item, len(keys))
	for i, key := range keys {
		item, err := s.lookUp(ctx, o, key)
		if items[i] = item; err != nil {
			items[i] = source.Item{Key: key, Err: err}
		}
	}
	return items
}

// search stands in for a source that can only list.
func (s *session) search(ctx context.Context, o *outlook, keys []string) []source.Item {
	found := map[string]source.Item{}
	complete, err := s.eachPage(ctx, o, func(page []source.Item) (bool, error) {
		for _, item := range page {
			if slices.Contains(keys, item.Key) {
				found[item.Key] = item
			}
		}
		return len(found) < len(keys), nil
	})
	if err == nil && !complete {
		err = errors.New("the listing is too long to search; give the scan's request an item path")
	}
	items := unread(keys, err)
	for i, key := range keys {
		if item, listed := found[key]; listed {
			items[i] = item
		} else if err == nil {
			items[i].Presence = source.Deleted
		}
	}
	return items
}

// sendLateLines gives lines that were owed a digest of their own date, by which they are checked as they are sent.
func (c *commit) sendLateLines(verdicts []*verdict, saved map[string]int64) error {
	byRecipient := map[string]*Found{}
	for _, v := range verdicts {
		for _, id := range v.newLines() {
			if byRecipient[id] == nil {
				byRecipient[id] = &Found{Run: c.run, Now: c.now, Date: c.date, Shards: c.shards, To: id}
			}
			byRecipient[id].Findings = append(byRecipient[id].Findings, saved[v.Key])
		}
	}
	if len(byRecipient) == 0 {
		return nil
	}
	lockScan(c.journal.Tx(), c.ID)
	return c.sendDigests(c.journal, slices.SortedFunc(maps.Values(byRecipient), func(a, b *Found) int { return cmp.Compare(a.To, b.To) }))
}

// debtsInWords is for an explanation, and is empty if nothing is owed.
func (s *session) debtsInWords(debts []debt) string {
	if len(debts) == 0 {
		return ""
	}
	dates := make([]string, len(debts))
	for i, d := range debts {
		dates[i] = d.Date
	}
	return fmt.Sprintf("It failed for %s, which is still owed. The next run tries again, and so does duly scan run %s --business-date %s. ",
		strings.Join(dates, ", "), s.Name, dates[0])
}

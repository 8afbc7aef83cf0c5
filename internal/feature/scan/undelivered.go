package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

var (
	reasonLineReassigned = i18n.Say("its line had not been sent, and is now for someone else")
	reasonDigestMissed   = i18n.Say("its digest had not been delivered")
)

// undeliveredLine is an item's line in a digest that is open, dead or expired.
type undeliveredLine struct {
	digest *task.Record
	// failure is nil unless the digest is being retried.
	failure   *task.Failure
	findingID int64
	// to lists everyone in whose digests the finding went.
	to []string
}

func (l undeliveredLine) mayHaveBeenSent() bool {
	return l.digest.State() == wire.Running || l.digest.Unknown || (l.failure != nil && l.failure.MaybeSent)
}

// undeliveredLines holds a scan's undelivered lines by their items' keys. They are read once for each moment that a run judges by.
type undeliveredLines struct {
	readFor moment
	byKey   map[string][]undeliveredLine
}

// amendment is what a run does about an item's undelivered lines.
type amendment struct {
	// stale has the lines for people whom the item no longer names. They are taken out of their digests.
	stale []undeliveredLine
	// renews says that the item has no new occasion. Its new finding then takes the place of the kept lines,
	// and it gets new lines only for the people who are not in addressed.
	renews    bool
	kept      []undeliveredLine
	addressed []string
}

// listDigests returns the scan's digests that are in these states.
func (s *session) listDigests(ctx context.Context, states ...wire.State) ([]*task.Record, error) {
	filter := wire.Filter{Scan: s.Name}
	for _, state := range states {
		filter.State = append(filter.State, string(state))
	}
	var digests []*task.Record
	page := wire.Page{Limit: maxLines}
	for {
		list, err := s.service.Tasks.List(ctx, s.Namespace, filter, page)
		if err != nil {
			return nil, err
		}
		var ids []string
		for _, t := range list.Items {
			ids = append(ids, t.ID)
		}
		var tasks []*task.Record
		err = s.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
			tasks, err = task.LoadByIDs(tx, s.Namespace, ids)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			if t.Owner == s.ID && isDigest(t) {
				digests = append(digests, t)
			}
		}
		if list.Next == "" {
			return digests, nil
		}
		page.Cursor = list.Next
	}
}

func (s *session) loadUndelivered(ctx context.Context) (byKey map[string][]undeliveredLine, err error) {
	digests, err := s.listDigests(ctx, wire.Scheduled, wire.Running, wire.Dead, wire.Expired)
	if err != nil || len(digests) == 0 {
		return nil, err
	}
	err = s.service.DB.Read(ctx, func(tx *store.Tx) error {
		byKey = map[string][]undeliveredLine{}
		failures, err := task.Failures(tx, digests)
		if err != nil {
			return err
		}
		for _, t := range digests {
			findings, err := loadFindings(tx, `seq {in $1}`, foundOf(t).Findings)
			if err != nil {
				return err
			}
			var failure *task.Failure
			if found, failing := failures[t.Seq]; failing {
				failure = &found
			}
			for _, f := range findings {
				byKey[f.Key] = append(byKey[f.Key], undeliveredLine{digest: t, failure: failure, findingID: f.ID, to: f.To})
			}
		}
		return nil
	})
	return byKey, err
}

// compareWithDigests looks at what became of the lines that matching items were given earlier.
// A rule over changes does not meet its items again, so its lines are checked only as they are sent.
func (s *session) compareWithDigests(ctx context.Context, env *environment, verdicts []*verdict) error {
	if s.Action.Digest == nil || s.Preview || s.ID == 0 || s.picksEvents() {
		return nil
	}
	if s.undelivered.readFor != env.moment {
		byKey, err := s.loadUndelivered(ctx)
		if err != nil {
			return err
		}
		s.undelivered = undeliveredLines{readFor: env.moment, byKey: byKey}
	}
	for _, v := range verdicts {
		if lines := s.undelivered.byKey[v.Key]; len(lines) > 0 && v.matched && v.Err == nil {
			s.reviewLines(env, v, lines)
		}
	}
	return nil
}

// reviewLines acts on an item again if one of its lines was missed, or is for the wrong person.
// Otherwise the item counts as failing while one of its digests is being retried.
func (s *session) reviewLines(env *environment, v *verdict, lines []undeliveredLine) {
	current := s.currentAddressees(v.vars, v.next.Readers)
	renewal := amendment{renews: true}
	var failing *undeliveredLine
	anyMissed := false
	for _, line := range lines {
		found := foundOf(line.digest)
		if s.per == perDay && found.Date != env.date {
			continue
		}
		renewal.addressed = append(renewal.addressed, line.to...)
		if !line.mayHaveBeenSent() && current.excludes(found.To) {
			renewal.stale = append(renewal.stale, line)
			continue
		}
		renewal.kept = append(renewal.kept, line)
		anyMissed = anyMissed || line.digest.Missed()
		if line.failure != nil {
			failing = &line
		}
	}
	switch {
	case v.needsAction:
		v.amendment = amendment{stale: renewal.stale}
	case len(renewal.stale) > 0:
		v.requestAction(reasonLineReassigned)
		v.amendment = renewal
	case anyMissed:
		v.requestAction(reasonDigestMissed)
		v.amendment = renewal
	case failing != nil:
		v.failure = actionIsFailing(failing.failure.Detail)
		v.actionID = failing.digest.ID
		v.currentTask = failing.digest
	}
}

// lineEdits maps the id of a finding in a digest to that of the finding which takes its place, or to 0 if none does.
type lineEdits map[int64]int64

// amendDigests takes stale lines out of their digests, and renews the kept ones. findingIDs has the new findings by their keys.
func (c *commit) amendDigests(verdicts []*verdict, findingIDs map[string]int64) error {
	editsByDigest := map[int64]lineEdits{}
	replace := func(lines []undeliveredLine, replacement int64) {
		for _, line := range lines {
			if editsByDigest[line.digest.Seq] == nil {
				editsByDigest[line.digest.Seq] = lineEdits{}
			}
			editsByDigest[line.digest.Seq][line.findingID] = replacement
		}
	}
	for _, v := range verdicts {
		if v.acting() {
			replace(v.amendment.stale, 0)
			replace(v.amendment.kept, findingIDs[v.Key])
		}
	}
	if len(editsByDigest) == 0 {
		return nil
	}
	digests, err := c.journal.LockIn(slices.Sorted(maps.Keys(editsByDigest)), wire.Scheduled, wire.Dead, wire.Expired)
	if err != nil {
		return err
	}
	for _, t := range digests {
		c.amendDigest(t, editsByDigest[t.Seq])
	}
	return c.journal.Write()
}

// amendDigest edits a digest's lines. It cancels a digest that has none left.
func (c *commit) amendDigest(t *task.Record, edits lineEdits) {
	var findingIDs []int64
	for _, id := range foundOf(t).Findings {
		if replacement, replaced := edits[id]; replaced {
			id = replacement
		}
		if id != 0 && !slices.Contains(findingIDs, id) {
			findingIDs = append(findingIDs, id)
		}
	}
	if len(findingIDs) == 0 {
		tally(c.journal, t, t.End, -1)
		c.journal.End(t, wire.Cancelled, withdrawnBecause(itemReassigned.text()))
		tally(c.journal, t, t.End, 1)
		return
	}
	c.journal.SetData(t, dataWithFindings(t, findingIDs))
	if t.Missed() { // The new findings count as failed until the digest is sent again.
		markFindings(c.journal.Tx(), task.Event{Record: t})
	}
}

package scan

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// undeliveredLine is an item's line in a digest that is open, dead or expired.
type undeliveredLine struct {
	digest *task.Record
	// failure is nil unless the digest is being retried.
	failure *task.Failure
	finding int64
	// to are all whose digests the finding went in.
	to []string
}

// undeliveredLines are a scan's, by their items' keys. They are read once for each pass.
type undeliveredLines struct {
	pass  moment
	byKey map[string][]undeliveredLine
}

// amendment is what a run does about an item's undelivered lines.
type amendment struct {
	// stale lines are for someone whom the item no longer names, and leave their digests.
	stale []undeliveredLine
	// renews says that the item has no new occasion. Its new finding then takes the place of the kept lines,
	// and gets further lines only for those who are not among addressed.
	renews    bool
	kept      []undeliveredLine
	addressed []string
}

// digestsIn lists the scan's digests that are in these states.
func (s *session) digestsIn(ctx context.Context, states ...wire.State) (digests []*task.Record, err error) {
	filter := wire.Filter{Scan: s.Name}
	for _, state := range states {
		filter.State = append(filter.State, string(state))
	}
	for page := (wire.Page{Limit: maxLines}); ; {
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
			tasks, err = task.Named(tx, s.Namespace, ids)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			if t.Owner == s.ID && foundOf(t).Findings != nil {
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
	digests, err := s.digestsIn(ctx, wire.Scheduled, wire.Running, wire.Dead, wire.Expired)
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
			findings, _, err := loadFindings(tx, math.MaxInt, `seq {in $1}`, foundOf(t).Findings)
			if err != nil {
				return err
			}
			line := undeliveredLine{digest: t}
			if failure, failing := failures[t.Seq]; failing {
				line.failure = &failure
			}
			for _, f := range findings {
				line.finding, line.to = f.ID, f.To
				byKey[f.Key] = append(byKey[f.Key], line)
			}
		}
		return nil
	})
	return byKey, err
}

// compareWithDigests looks at what became of the lines that matching items were given earlier.
// A rule over changes does not meet its items again, so its lines are looked after only as they are sent.
func (s *session) compareWithDigests(ctx context.Context, o *outlook, verdicts []*verdict) error {
	if s.Action.Digest == nil || s.Preview || s.ID == 0 || s.onEvents() {
		return nil
	}
	if s.undelivered.pass != o.moment {
		byKey, err := s.loadUndelivered(ctx)
		if err != nil {
			return err
		}
		s.undelivered = undeliveredLines{pass: o.moment, byKey: byKey}
	}
	for _, v := range verdicts {
		if lines := s.undelivered.byKey[v.Key]; len(lines) > 0 && v.matched && v.Err == nil {
			s.reviewLines(o, v, lines)
		}
	}
	return nil
}

// reviewLines has an item acted on again if one of its lines was missed, or is for the wrong person. One that is being retried fails.
func (s *session) reviewLines(o *outlook, v *verdict, lines []undeliveredLine) {
	present := s.addresseesNow(v.vars, v.next.Readers)
	var amended amendment
	var reason string
	var failing *undeliveredLine
	for _, line := range lines {
		t := line.digest
		if s.per == perDay && foundOf(t).Date != o.date {
			continue
		}
		amended.addressed = append(amended.addressed, line.to...)
		mayBeSent := t.State() == wire.Running || t.Unknown || (line.failure != nil && line.failure.MaybeSent)
		if !mayBeSent && present.leavesOut(foundOf(t).To) {
			amended.stale = append(amended.stale, line)
			reason = "its line had not been sent, and is now for someone else"
			continue
		}
		amended.kept = append(amended.kept, line)
		if t.Missed() && reason == "" {
			reason = "its digest had not been delivered"
		}
		if line.failure != nil {
			failing = &line
		}
	}
	switch {
	case v.reason != "":
		v.amendment = amendment{stale: amended.stale}
	case reason != "":
		amended.renews = true
		v.reason, v.amendment = reason, amended
	case failing != nil:
		v.failure, v.actionID, v.holder = actionFails+failing.failure.Detail.TODO(), failing.digest.ID, failing.digest
	}
}

// amendDigests takes stale lines out of their digests, and renews the kept ones. saved has the new findings' numbers by their keys.
func (c *commit) amendDigests(verdicts []*verdict, saved map[string]int64) error {
	// edits gives, for each digest, the finding that takes another's place, or 0 for none.
	edits := map[int64]map[int64]int64{}
	note := func(lines []undeliveredLine, replacement int64) {
		for _, line := range lines {
			if edits[line.digest.Seq] == nil {
				edits[line.digest.Seq] = map[int64]int64{}
			}
			edits[line.digest.Seq][line.finding] = replacement
		}
	}
	for _, v := range verdicts {
		if v.acting() {
			note(v.amendment.stale, 0)
			note(v.amendment.kept, saved[v.Key])
		}
	}
	if len(edits) == 0 {
		return nil
	}
	digests, err := c.journal.LockIn(slices.Sorted(maps.Keys(edits)), wire.Scheduled, wire.Dead, wire.Expired)
	if err != nil {
		return err
	}
	for _, t := range digests {
		c.amendDigest(t, edits[t.Seq])
	}
	return c.journal.Write()
}

// amendDigest withdraws a digest that has no line left.
func (c *commit) amendDigest(t *task.Record, replacements map[int64]int64) {
	var findings []int64
	for _, seq := range foundOf(t).Findings {
		if replacement, replaced := replacements[seq]; replaced {
			seq = replacement
		}
		if seq != 0 && !slices.Contains(findings, seq) {
			findings = append(findings, seq)
		}
	}
	if len(findings) == 0 {
		tally(c.journal, t, t.End, -1)
		c.journal.End(t, wire.Cancelled, i18n.TODO(withdrawn+reassignedItem))
		tally(c.journal, t, t.End, 1)
		return
	}
	c.journal.SetData(t, dataWith(t, findings))
	if t.Missed() { // the new findings count as failed until the digest is sent again
		markFindings(c.journal.Tx(), task.Event{Record: t})
	}
}

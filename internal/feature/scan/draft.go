package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// draft is an action that is about to be sent. Its items are looked at once more.
type draft struct {
	service *Service
	scan    *scan
	task    *task.Record
	payload []byte
	// moved has the new addressees of the lines that are no longer for a digest's recipient, by their findings' numbers.
	moved map[int64]addressees
	// keys are those of its items, and listed is nil until they have been searched for.
	keys   []string
	listed []source.Item
}

// Draft implements task.Composer.
func (s *Service) Draft(j *task.Journal, claimed []*task.Record) ([]task.Draft, error) {
	all, err := s.scans.Current(j.Tx())
	if err != nil {
		return nil, err
	}
	drafts := make([]task.Draft, len(claimed))
	for i, t := range claimed {
		drafts[i] = &draft{service: s, scan: all.ByID(t.Owner), task: t, payload: t.Payload, moved: map[int64]addressees{}}
	}
	return drafts, nil
}

// Review implements task.Composer. Consult has read all that is needed.
func (*Service) Review(*store.Tx, []task.Draft) error { return nil }

// Guarded implements task.Draft.
func (*draft) Guarded() bool { return true }

// Compose implements task.Draft.
func (d *draft) Compose(_, _ int64) task.Composition { return task.Composition{Payload: d.payload} }

// Consult implements task.Draft.
func (d *draft) Consult(ctx context.Context, _ task.AskGuard) (bool, target.Outcome) {
	d.awaitEarlierPart(ctx)
	why, err := d.check(ctx)
	switch {
	case err != nil:
		return false, unchecked(err)
	case why != "":
		return false, target.Outcome{Kind: wire.OutcomeSkipped, Detail: i18n.TODO(target.Printable(withdrawn + why)), Withdrawn: true}
	}
	return true, target.Outcome{}
}

func (d *draft) check(ctx context.Context) (why string, err error) {
	s, found := d.scan, foundOf(d.task)
	if s.Deleted && s.readers != nil {
		return deletedScan, nil
	}
	findings := []wire.Finding{{Key: found.Key}}
	var to addressee
	// After an unknown outcome the action itself may be what finished the item.
	if found.Findings == nil && d.payload != nil && s.readers == nil && (d.task.Unknown || !s.rechecks()) {
		return "", nil
	}
	var known map[string]remembered
	if err := d.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if found.Findings != nil {
			if findings, to, err = s.linesOf(tx, found); err == nil && len(findings) == 0 {
				err = errors.New("its findings have been pruned")
			}
		}
		d.keys = make([]string, len(findings))
		for i, f := range findings {
			d.keys[i] = f.Key
		}
		if err == nil {
			known, err = recallItems(tx, s.ID, d.keys)
		}
		return err
	}); err != nil {
		return "", err
	}
	opened, err := d.service.open(ctx, s)
	if err != nil {
		return "", err
	}
	defer opened.close()
	opened.hurried = true
	var untold []string
	var doubted []int64
	var doubt error
	findings = slices.DeleteFunc(findings, func(f wire.Finding) bool {
		objection, err := d.objection(ctx, opened, f, known[f.Key])
		if err != nil {
			doubt, doubted = cmp.Or(doubt, err), append(doubted, f.ID)
			return true
		}
		// An item that is opened again must not count as told. An erased line's item may have been, since.
		closed := objection == unreadableItem && s.standing() && (!f.Erased && d.payload != nil || known[f.Key].Presence == source.Hidden)
		if why = cmp.Or(why, objection); objection == finishedItem || closed {
			untold = append(untold, f.Key)
		}
		return objection != ""
	})
	if isThrottled(doubt) || (doubt != nil && d.task.Unknown) {
		return "", doubt
	}
	if len(untold) > 0 {
		taskID := d.task.ID
		if found.Findings != nil {
			taskID = ""
		}
		err = d.service.DB.Write(ctx, func(tx *store.Tx) error { return forgetActs(tx, s.ID, untold, taskID) })
	}
	if err == nil {
		err = d.forward(ctx)
	}
	if err == nil && doubt != nil && len(findings) > 0 {
		err = d.setAside(ctx, doubted)
	}
	if err != nil || len(findings) == 0 {
		return why, cmp.Or(err, doubt)
	}
	if found.Findings != nil {
		part, count := d.task.Terms.Part, len(findings)
		if part != nil {
			count = part.Rows
		}
		d.payload, err = wire.Marshal(s.wordDigest(found, part, findings, to, s.digestTitle(found, to, count)))
	}
	return "", err
}

// objection asks the source where it can be asked, and else goes by what the last run saw. So does a line whose source is away, unless it must wait.
func (d *draft) objection(ctx context.Context, s *session, f wire.Finding, last remembered) (string, error) {
	found, standing := *foundOf(d.task), s.standing() && !d.task.Unknown
	isDigest := found.Findings != nil
	if !isDigest && s.readers != nil {
		found.To = cmp.Or(s.recipientIn(d.payload), found.To)
	}
	switch {
	case f.Erased || d.payload == nil:
		return unreadableItem, nil
	case f.Change == hidden || f.Change == deleted || (last.Presence != source.Present && s.onEvents()): // there is nothing left to ask about
	case isDigest && (standing || s.readers != nil || (s.rechecks() && (!s.source.Traits().Exact || s.forwards()))):
		_, _ = fmt.Sscanf(last.shard, "%d/%d", &found.Shard, &found.Shards) // written by shardName
		if why, err := d.objectionToLine(ctx, s, &found, f, standing); err == nil || s.holdsLine(err) {
			return why, err
		}
	case standing || s.readers != nil || (s.rechecks() && !s.source.Traits().Exact):
		if why, err := s.objection(ctx, &found, f.Key, nil, standing); !errors.Is(err, source.ErrCannotFind) {
			return why, err
		}
	}
	switch {
	case standing && !last.Matched && last.seq != 0 && !d.matchesForItsDate(ctx, s, f.Key, last):
		return finishedItem, nil
	case s.readers != nil && last.lacksReaders():
		return "", errReadersUnread
	case s.readers != nil:
		return s.barred(found.To, last.Readers), nil
	}
	return "", nil
}

// matchesForItsDate is for an item that only a run for a later date has found not to match, which says nothing of the action's own.
// It searches the listing, once for all of a digest's lines. An item that cannot be judged is not taken to be finished.
func (d *draft) matchesForItsDate(ctx context.Context, s *session, key string, last remembered) bool {
	found := foundOf(d.task)
	if !s.dated() || last.Stop == nil || last.Stop.Date <= found.Date || last.Presence == source.Hidden {
		return false
	}
	o, err := s.outlook(ctx, moment{now: found.Now, date: found.Date, shards: 1})
	if err != nil {
		return true
	}
	if d.listed == nil {
		d.listed = s.readEach(ctx, o, d.keys)
	}
	why, err := s.objectionTo(ctx, o, d.listed[slices.Index(d.keys, key)], found.To, true)
	return why == "" || err != nil
}

// objectionToLine also notes a line whose item now names other people. One that may have been sent is not passed on.
func (d *draft) objectionToLine(ctx context.Context, s *session, found *Found, f wire.Finding, standing bool) (string, error) {
	o, err := s.outlook(ctx, moment{now: found.Now, date: found.Date, shard: found.Shard, shards: found.Shards})
	if err != nil {
		return "", err
	}
	item, err := s.lookUp(ctx, o, f.Key)
	if err != nil {
		return "", err
	}
	why, err := s.objectionTo(ctx, o, item, found.To, standing)
	if err != nil || why == finishedItem || item.Presence != source.Present || d.task.Unknown || !s.forwards() {
		return why, err
	}
	if present := s.addresseesOfItem(o, f, item); present.leavesOut(found.To) {
		d.moved[f.ID] = present
		return cmp.Or(why, reassignedItem), nil
	}
	return why, nil
}

package scan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// draft is an action that is about to be sent. Its items are checked once more.
type draft struct {
	service *Service
	scan    *scan
	task    *task.Record
	// payload is nil if the task has been erased.
	payload []byte
	// reassigned has the new addressees of the lines that are no longer for the digest's recipient, by their findings' ids.
	reassigned map[int64]addressees
	// keys are those of the action's items. items are in the same order, and are nil until they have been searched for.
	keys  []string
	items []source.Item
}

// Draft implements task.Composer.
func (s *Service) Draft(j *task.Journal, claimed []*task.Record) ([]task.Draft, error) {
	all, err := s.scans.Current(j.Tx())
	if err != nil {
		return nil, err
	}
	drafts := make([]task.Draft, len(claimed))
	for i, t := range claimed {
		drafts[i] = &draft{service: s, scan: all.ByID(t.Owner), task: t, payload: t.Payload, reassigned: map[int64]addressees{}}
	}
	return drafts, nil
}

// Review implements task.Composer. It has nothing to do, since Consult has read all that is needed.
func (*Service) Review(*store.Tx, []task.Draft) error { return nil }

// Guarded implements task.Draft.
func (*draft) Guarded() bool { return true }

// Compose implements task.Draft.
func (d *draft) Compose(_, _ int64) task.Composition { return task.Composition{Payload: d.payload} }

// Consult implements task.Draft.
func (d *draft) Consult(ctx context.Context, _ task.AskGuard) (bool, target.Outcome) {
	d.awaitEarlierPart(ctx)
	why, err := d.check(ctx)
	if err != nil {
		return false, uncheckedOutcome(err)
	}
	if why != noObjection {
		detail := target.PrintableText(withdrawnBecause(why.text()))
		return false, target.Outcome{Kind: wire.OutcomeSkipped, Detail: detail, Withdrawn: true}
	}
	return true, target.Outcome{}
}

// check objects if none of the action's items is left to send. Otherwise it words a digest from the lines that are left.
func (d *draft) check(ctx context.Context) (objection, error) {
	if d.scan.Deleted && d.scan.readers != nil {
		return scanDeleted, nil
	}
	if d.needsNoCheck() {
		return noObjection, nil
	}
	found := foundOf(d.task)
	content, err := d.load(ctx, found)
	if err != nil {
		return noObjection, err
	}
	s, err := d.service.open(ctx, d.scan)
	if err != nil {
		return noObjection, err
	}
	defer s.close()
	s.hurried = true

	result := d.checkItems(ctx, s, content)
	// A digest that may have been sent cannot be split, and one that is throttled need not be.
	if result.doubt != nil && (isThrottled(result.doubt) || d.task.Unknown) {
		return noObjection, result.doubt
	}
	if err := d.saveResult(ctx, result); err != nil {
		return noObjection, err
	}
	if len(result.toSend) == 0 {
		return result.objection, result.doubt
	}
	if found.Findings == nil {
		return noObjection, nil
	}
	return noObjection, d.wordPayload(found, result.toSend, content.to)
}

func (d *draft) needsNoCheck() bool {
	if isDigest(d.task) || d.payload == nil || d.scan.readers != nil {
		return false
	}
	// After an unknown outcome, the action itself may be what finished the item.
	return d.task.Unknown || !d.scan.rechecks()
}

// draftContent is what the store has on a draft's items.
type draftContent struct {
	// findings are a digest's lines. Any other task has one, with only its key.
	findings []finding
	to       addressee
	memory   map[string]itemRow
}

func (d *draft) load(ctx context.Context, found *ActionData) (draftContent, error) {
	content := draftContent{findings: []finding{{Key: found.Key}}}
	err := d.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if found.Findings != nil {
			content.findings, content.to, err = d.scan.loadDigest(tx, found)
			if err != nil {
				return err
			}
			if len(content.findings) == 0 {
				return i18n.Errorf("its findings have been pruned")
			}
		}
		d.keys = make([]string, len(content.findings))
		for i, f := range content.findings {
			d.keys[i] = f.Key
		}
		content.memory, err = loadItems(tx, d.scan.ID, d.keys)
		return err
	})
	return content, err
}

// checkResult is what the last check has made of a draft's items.
type checkResult struct {
	toSend []finding
	// objection is the first that any item met.
	objection objection
	// untoldKeys are the items that must be acted on again if they come back.
	untoldKeys []string
	// inDoubt has the findings whose items could not be checked, and doubt is the first of their errors.
	inDoubt []int64
	doubt   error
}

func (d *draft) checkItems(ctx context.Context, s *session, content draftContent) checkResult {
	result := checkResult{toSend: content.findings[:0]} // It filters in place.
	for _, f := range content.findings {
		last := content.memory[f.Key]
		why, err := d.checkItem(ctx, s, f, last)
		switch {
		case err != nil:
			result.inDoubt = append(result.inDoubt, f.ID)
			if result.doubt == nil {
				result.doubt = err
			}
		case why == noObjection:
			result.toSend = append(result.toSend, f)
		default:
			result.objection = cmp.Or(result.objection, why)
			if why == itemFinished || (why == itemUnreadable && d.isStillHidden(f, last)) {
				result.untoldKeys = append(result.untoldKeys, f.Key)
			}
		}
	}
	return result
}

// isStillHidden reports whether an unreadable item must count as not told, in case it is opened again.
// If its line or its task was erased, the item may have been opened and told since. Only its memory can then say.
func (d *draft) isStillHidden(f finding, last itemRow) bool {
	wasErased := f.Erased || d.payload == nil
	return d.scan.mustStillMatch() && (!wasErased || last.Presence == source.Hidden)
}

// saveResult stores what follows for the items that are not sent with this task.
func (d *draft) saveResult(ctx context.Context, result checkResult) error {
	if len(result.untoldKeys) > 0 {
		taskID := d.task.ID
		if isDigest(d.task) {
			taskID = ""
		}
		err := d.service.DB.Write(ctx, func(tx *store.Tx) error { return forgetActions(tx, d.scan.ID, result.untoldKeys, taskID) })
		if err != nil {
			return err
		}
	}
	if err := d.forwardReassigned(ctx); err != nil {
		return err
	}
	if len(result.inDoubt) > 0 && len(result.toSend) > 0 {
		return d.postponeLines(ctx, result.inDoubt)
	}
	return nil
}

func (d *draft) wordPayload(found *ActionData, findings []finding, to addressee) (err error) {
	part := d.task.Terms.Part
	count := len(findings)
	if part != nil {
		count = part.Rows
	}
	title := d.scan.digestTitle(found, to, count)
	d.payload, err = wire.Marshal(d.scan.wordDigest(found, part, findings, to, title))
	return err
}

// checkItem asks the source about an item. If the source cannot look up one item, it goes by what the last run saw.
// So does a digest's line whose source is down, unless the line must wait.
func (d *draft) checkItem(ctx context.Context, s *session, f finding, last itemRow) (objection, error) {
	if f.Erased || d.payload == nil {
		return itemUnreadable, nil
	}
	found := *foundOf(d.task)
	isLine := found.Findings != nil
	if !isLine && s.readers != nil {
		found.To = cmp.Or(s.recipientIn(d.payload), found.To)
	}
	mustMatch := s.mustStillMatch() && !d.task.Unknown
	mayBeHidden := s.rechecks() && !s.source.Traits().Exact
	mustAsk := mustMatch || s.readers != nil || mayBeHidden
	isGone := f.Change == hidden || f.Change == deleted || (last.Presence != source.Present && s.picksEvents())
	switch {
	case isGone:
		// The action is the notice of that, so there is nothing to ask about.
	case isLine && (mustAsk || (s.rechecks() && s.canForward())):
		if last.shard != "" {
			found.Shard, found.Shards = parseShardName(last.shard)
		}
		why, err := d.recheckLine(ctx, s, &found, f, mustMatch)
		if err == nil || s.lineMustWait(err) {
			return why, err
		}
	case mustAsk:
		why, err := s.recheck(ctx, &found, f.Key, nil, mustMatch)
		if !errors.Is(err, source.ErrCannotFind) {
			return why, err
		}
	}

	hasStopped := last.seq != 0 && !last.Matched
	switch {
	case mustMatch && hasStopped && !d.matchesForItsDate(ctx, s, f.Key, last):
		return itemFinished, nil
	case s.readers == nil:
		return noObjection, nil
	case last.lacksReaders():
		return noObjection, errReadersUnread
	}
	return s.objectionToRecipient(found.To, last.Readers), nil
}

// matchesForItsDate is for an item that stopped matching only in a run for a later date, which says nothing of the action's own date.
// It searches the listing, once for all of a digest's lines. An item that cannot be judged counts as matching.
func (d *draft) matchesForItsDate(ctx context.Context, s *session, key string, last itemRow) bool {
	found := foundOf(d.task)
	stoppedLater := last.Stop != nil && last.Stop.Date > found.Date
	if !s.isDated() || !stoppedLater || last.Presence == source.Hidden {
		return false
	}
	env, err := s.environmentAt(ctx, moment{now: found.Now, date: found.Date, shards: 1})
	if err != nil {
		return true
	}
	if d.items == nil {
		d.items = s.readEach(ctx, env, d.keys)
	}
	item := d.items[slices.Index(d.keys, key)]
	why, err := s.objectionTo(ctx, env, item, found.To, true)
	return err != nil || why == noObjection
}

// recheckLine is recheck for a digest's line. It also notes a line whose item now names other people, unless it may have been sent.
func (d *draft) recheckLine(ctx context.Context, s *session, found *ActionData, f finding, mustMatch bool) (objection, error) {
	env, err := s.environmentAt(ctx, found.moment())
	if err != nil {
		return noObjection, err
	}
	item, err := s.lookUp(ctx, env, f.Key)
	if err != nil {
		return noObjection, err
	}
	why, err := s.objectionTo(ctx, env, item, found.To, mustMatch)
	if err != nil {
		return noObjection, err
	}
	if why == itemFinished || item.Presence != source.Present || d.task.Unknown || !s.canForward() {
		return why, nil
	}
	current := s.addresseesOfItem(env, f, item)
	if !current.excludes(found.To) {
		return why, nil
	}
	d.reassigned[f.ID] = current
	return cmp.Or(why, itemReassigned), nil
}

package scan

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/store"
)

// These are the values of the variable change.
const (
	added     = "added"
	changed   = "changed"
	unchanged = "unchanged"
	deleted   = "deleted"
	hidden    = "hidden"
)

// unlisted is the presence of an item that a listing lacked, though the source still has it.
// Pages may have shifted during the listing, so the item counts as gone only the second time.
const unlisted source.Presence = -1

// keyFilter reports whether an item may be remembered. If it says no, the item certainly is not.
type keyFilter func(key string) bool

// decide works out what to do about some items. It leaves out those that have never mattered, and still do not.
// mayBeRemembered may be nil.
func (s *session) decide(ctx context.Context, env *environment, items []source.Item, mayBeRemembered keyFilter) ([]*verdict, error) {
	if err := s.checkFieldsOfWhen(ctx, env, items); err != nil {
		return nil, err
	}
	verdicts := s.newVerdicts(env, items, mayBeRemembered)
	if len(verdicts) == 0 {
		return nil, nil
	}
	err := s.service.DB.Read(ctx, func(tx *store.Tx) error { return s.loadMemory(tx, env, verdicts) })
	if err != nil {
		return nil, err
	}
	if err := s.upgradeMemory(ctx, env, verdicts); err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		if v.Err == nil {
			s.judge(ctx, env, v)
		}
	}
	if err := s.checkFieldsOfMatches(ctx, env, verdicts); err != nil {
		return nil, err
	}
	if err := s.compareWithTasks(ctx, env, verdicts); err != nil {
		return nil, err
	}
	if err := s.compareWithDigests(ctx, env, verdicts); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(verdicts, s.isIrrelevant), nil
}

// isIrrelevant reports whether there is nothing to do about an item, and nothing to remember of it.
func (s *session) isIrrelevant(v *verdict) bool {
	needsSnapshot := s.tracksChanges && v.Presence == source.Present
	return v.was.seq == 0 && !v.matched && v.next.Stop == nil && v.Err == nil && !needsSnapshot
}

// newVerdicts starts a verdict for each item. Where it can, it drops the many items that neither match nor are remembered,
// so that the store is not asked about them.
func (s *session) newVerdicts(env *environment, items []source.Item, mayBeRemembered keyFilter) []*verdict {
	canDrop := mayBeRemembered != nil && !s.tracksChanges && s.when != nil
	scope := expr.NewScope(env.vars)
	seen := map[string]bool{}
	var verdicts []*verdict
	for _, item := range items {
		if canDrop && isUsable(item) && !mayBeRemembered(item.Key) {
			scope.Set("item", s.inZone(item.Fields))
			scope.Set("key", item.Key)
			if holds, err := scope.Holds(s.when); err == nil && !holds {
				continue
			}
		}
		if !isValidKey(item.Key) {
			if item.Err == nil {
				item.Err = i18n.Errorf("its key must be 1 to %d bytes of UTF-8 text without NUL, and is %.80q",
					source.MaxKeyBytes, item.Key)
			}
			item.Key = ""
		} else if seen[item.Key] {
			continue // Pages that shift while they are read can give an item twice.
		}
		seen[item.Key] = true
		verdicts = append(verdicts, &verdict{Item: item})
	}
	return verdicts
}

func isUsable(item source.Item) bool { return item.Err == nil && item.Presence == source.Present }

func isValidKey(key string) bool {
	return key != "" && len(key) <= source.MaxKeyBytes && plain.IsStorable(key)
}

// loadMemory fills in what is remembered of each item, and how the item has changed.
func (s *session) loadMemory(tx *store.Tx, env *environment, verdicts []*verdict) error {
	known, err := s.findItemRows(tx, verdicts)
	if err != nil {
		return err
	}
	var changedSeqs []int64
	for _, v := range verdicts {
		s.startFromMemory(v, known[v.Key])
		if !s.tracksChanges || v.Err != nil {
			continue
		}
		v.detectChange()
		if v.finding.Change != unchanged && v.was.Hash != "" {
			changedSeqs = append(changedSeqs, v.was.seq)
		}
	}
	if err := s.fillInDays(tx, verdicts); err != nil {
		return err
	}
	snapshots, err := loadSnapshots(tx, changedSeqs)
	if err != nil {
		return err
	}
	for _, v := range verdicts {
		if v.finding.Change == unchanged {
			v.previous = v.Fields
		} else {
			v.previous = fieldsOf(snapshots[v.was.seq])
		}
		s.ignoreNewColumns(env, v)
	}
	return nil
}

// findItemRows returns the items' rows by their present keys, even if they are remembered under earlier ones.
func (s *session) findItemRows(tx *store.Tx, verdicts []*verdict) (map[string]itemRow, error) {
	keys := make([]string, len(verdicts))
	for i, v := range verdicts {
		keys[i] = v.Key
	}
	known, err := loadItems(tx, s.memoryID(), keys)
	if err != nil {
		return nil, err
	}
	if err := s.loadVersions(tx); err != nil {
		return nil, err
	}
	if err := s.findUnderFormerKeys(tx, verdicts, known); err != nil {
		return nil, err
	}
	if err := s.findUnderBooleanKeys(tx, verdicts, known); err != nil {
		return nil, err
	}
	return known, nil
}

// startFromMemory copies the item's memory, and resets what each run works out again.
func (s *session) startFromMemory(v *verdict, was itemRow) {
	v.was = was
	v.next = was.itemMemory
	v.next.Unlisted = v.Presence == unlisted
	switch {
	case v.Presence == unlisted && was.Unlisted:
		v.Presence = source.Deleted
	case v.Presence == unlisted:
		v.Presence = source.Present
	case v.Presence == source.Hidden:
		v.snapshot = dropSnapshot
	}
	v.next.Presence = v.Presence
	v.next.Error = i18n.Text{}
	v.next.Matched = false
	v.next.Watched = false
	if !s.tracksChanges {
		v.next.Hash = "" // Its snapshot is not kept up to date.
	}
}

// detectChange compares the item with the hash of its last snapshot.
func (v *verdict) detectChange() {
	if v.Presence != source.Present {
		v.next.Hash = ""
		v.snapshot = dropSnapshot
		v.finding.Change = deleted
		if v.Presence == source.Hidden {
			v.finding.Change = hidden
		}
		return
	}
	snapshot := v.encodeFields(v.Fields)
	v.next.Hash = hashOf(snapshot)
	switch v.was.Hash {
	case v.next.Hash:
		v.finding.Change = unchanged
	case "":
		v.finding.Change = added
	default:
		v.finding.Change = changed
	}
	// An item with a new key gets a new row, which needs the snapshot too.
	if v.finding.Change != unchanged || v.formerKey != "" {
		v.snapshot = snapshot
	}
}

package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/expr"
	"github.com/duly-scheduler/duly/internal/reminder"
	"github.com/duly-scheduler/duly/internal/source"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

// The values of change.
const (
	added     = "added"
	changed   = "changed"
	unchanged = "unchanged"
	deleted   = "deleted"
	hidden    = "hidden"
)

// unlisted is the presence of an item that a listing lacked, though the source still has it.
// Pages may have shifted under the listing, so it counts as gone only the second time.
const unlisted source.Presence = -1

// keptDays is how many business dates an item is remembered as acted on for.
const keptDays = 62

// verdict is what is to become of one item. Working it out writes nothing.
type verdict struct {
	source.Item
	was remembered
	// next is what to remember, unless it fails, and snapshot is as itemsTable takes it.
	next     recall
	snapshot []byte
	previous map[string]any
	vars     expr.Vars

	matched bool
	// reason says why it is to be acted on, and is empty if it is not.
	reason  string
	mark    string
	finding wire.Finding

	// actionID names the task or the reminder that it would have, and last is the task that it had.
	actionID string
	last     *task.Record
	// taken says that another's task has that id, and is in good order.
	taken bool
	task  *task.Owned
	wish  *reminder.Wish
	// withdraws says that the last task is to be taken back, and unheard that nobody may be told.
	withdraws, unheard bool
}

// fail leaves the memory of the item as it was, so that the next run finds the same change.
func (v *verdict) fail(part string, err error) {
	if err != nil && v.Err == nil {
		v.Err, v.reason = fmt.Errorf("%s: %w", part, err), ""
	}
}

// decide works out what to do about some items. It leaves out those that have never mattered, and still do not.
// listed, unless it is nil, tells whether an item may be remembered as listed.
func (s *session) decide(ctx context.Context, o *outlook, items []source.Item, listed func(key string) bool) ([]*verdict, error) {
	verdicts := s.sift(o, items, listed)
	if len(verdicts) == 0 {
		return nil, nil
	}
	if err := s.service.DB.Read(ctx, func(tx *store.Tx) error { return s.remember(tx, verdicts) }); err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		if v.Err == nil {
			s.judge(o, v)
		}
	}
	if err := s.compareWithTasks(ctx, o, verdicts); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(verdicts, func(v *verdict) bool {
		return v.was.seq == 0 && !v.matched && v.Err == nil && (!s.follows || v.Presence != source.Present)
	}), nil
}

// sift spares the store a question about the many items that neither match nor are remembered.
func (s *session) sift(o *outlook, items []source.Item, listed func(key string) bool) (verdicts []*verdict) {
	scope, met := expr.NewScope(o.vars), map[string]bool{}
	for _, item := range items {
		if listed != nil && !s.follows && s.when != nil && item.Err == nil && item.Presence == source.Present && !listed(item.Key) {
			scope.Set("item", item.Fields)
			scope.Set("key", item.Key)
			if holds, err := scope.Holds(s.when); !holds && err == nil {
				continue
			}
		}
		if err := checkKey(item.Key); err != nil {
			item.Key, item.Err = "", cmp.Or(item.Err, err)
		}
		// Pages that shift while they are read can give an item twice.
		if item.Key == "" || !met[item.Key] {
			met[item.Key], verdicts = true, append(verdicts, &verdict{Item: item})
		}
	}
	return verdicts
}

func checkKey(key string) error {
	if key == "" || len(key) > source.MaxKeyBytes || storable(key) != key {
		return fmt.Errorf("its key must be 1 to %d bytes of UTF-8 text without NUL, and is %.80q", source.MaxKeyBytes, key)
	}
	return nil
}

// remember fills in what is known of each item, and how it has changed.
func (s *session) remember(tx *store.Tx, verdicts []*verdict) error {
	keys := make([]string, len(verdicts))
	for i, v := range verdicts {
		keys[i] = v.Key
	}
	known, err := recallItems(tx, s.memory(), keys)
	var moved []int64
	for _, v := range verdicts {
		v.was = known[v.Key]
		v.next = v.was.recall
		if v.next.Unlisted = v.Presence == unlisted; v.next.Unlisted && v.was.Unlisted {
			v.Presence = source.Deleted
		} else if v.next.Unlisted {
			v.Presence = source.Present
		}
		if v.Presence == source.Hidden {
			v.snapshot = dropSnapshot
		}
		v.next.Presence, v.next.Error, v.next.Matched = v.Presence, "", false
		if s.follows && v.Err == nil {
			if s.compare(v); v.finding.Change != unchanged && v.was.Hash != "" {
				moved = append(moved, v.was.seq)
			}
		}
	}
	if err != nil {
		return err
	}
	snapshots, err := recallSnapshots(tx, moved)
	for _, v := range verdicts {
		if v.previous = fieldsOf(snapshots[v.was.seq]); v.finding.Change == unchanged {
			v.previous = v.Fields
		}
	}
	return err
}

func (s *session) compare(v *verdict) {
	if v.Presence != source.Present {
		v.next.Hash, v.snapshot = "", dropSnapshot
		v.finding.Change = map[source.Presence]string{source.Deleted: deleted, source.Hidden: hidden}[v.Presence]
		return
	}
	snapshot, err := snapshotOf(v.Fields)
	v.fail("its fields", err)
	switch v.next.Hash = digest(snapshot); v.was.Hash {
	case v.next.Hash:
		v.finding.Change = unchanged
	case "":
		v.finding.Change, v.snapshot = added, snapshot
	default:
		v.finding.Change, v.snapshot = changed, snapshot
	}
}

// varsFor gives an item's variables. One that is gone is seen as it last was.
func (s *session) varsFor(o *outlook, v *verdict) expr.Vars {
	vars := maps.Clone(o.vars)
	vars["item"], vars["key"], vars["change"], vars["diff"] = v.Fields, v.Key, v.finding.Change, ""
	if v.previous != nil {
		vars["previous"] = v.previous
	}
	if v.Presence != source.Present {
		vars["item"] = v.previous // a nil map, if it has been erased, has no fields
	} else if v.snapshot != nil && (v.previous != nil || s.uses("diff")) {
		vars["diff"] = diffOf(v.previous, v.Fields)
	}
	return vars
}

// judge applies the rule.
func (s *session) judge(o *outlook, v *verdict) {
	if v.Presence != source.Present && (!s.onEvents() || v.was.Hash == "" || (s.when != nil && !s.when.Uses("change"))) {
		s.noteUnmatched(v)
		return
	}
	v.vars, v.matched = s.varsFor(o, v), true
	var err error
	if s.when != nil {
		v.matched, err = s.when.Holds(v.vars)
		v.fail("when", err)
	}
	if s.readers != nil && (v.matched || v.was.Acts > 0) {
		v.next.Readers, err = s.readersOf(v.vars)
		v.fail("readers", err)
	}
	if v.next.Matched = v.matched && !s.onEvents(); !v.matched {
		s.noteUnmatched(v)
		return
	}
	text := func(name string, e *expr.Expression) string {
		if e == nil {
			return ""
		}
		value, err := e.Value(v.vars)
		v.fail(name, err)
		return storable(textOf(value))
	}
	f := &v.finding
	f.Level, f.Link = text("level", s.level), text("link", s.link)
	f.ItemVersion = cmp.Or(text("item_version", s.itemVersion), v.Version)
	if v.vars["level"], v.vars["link"] = f.Level, f.Link; v.Err == nil {
		v.mark = s.markOf(o, v)
		v.reason = s.whyAct(o, v)
	}
}

// noteUnmatched lets an item that comes to match again count as a change of level.
func (s *session) noteUnmatched(v *verdict) {
	if s.per == perLevel {
		v.next.Marks = nil
	}
}

func (s *scan) readersOf(vars expr.Vars) ([]string, error) {
	value, err := s.readers.Value(vars)
	if err != nil {
		return nil, err
	}
	text, err := expr.ToJSON(value)
	if err != nil {
		return nil, err
	}
	return namesIn(expr.FromJSON(text))
}

// namesIn reads a name, or a list of names and such lists. What is empty is nobody.
func namesIn(value any) (names []string, err error) {
	switch value := value.(type) {
	case []any:
		for _, member := range value {
			more, memberErr := namesIn(member)
			names, err = append(names, more...), cmp.Or(err, memberErr)
		}
		slices.Sort(names)
		return slices.Compact(names), err
	case map[string]any, bool:
		return nil, errors.New("must give a name, or a list of names")
	}
	name := textOf(value)
	if len(name) > wire.MaxIDBytes || storable(name) != name {
		return nil, fmt.Errorf("gives a name that is longer than %d bytes, or is not text", wire.MaxIDBytes)
	} else if name == "" {
		return nil, nil
	}
	return []string{name}, nil
}

// markOf is what the item would be acted on for.
func (s *session) markOf(o *outlook, v *verdict) string {
	switch s.per {
	case perLevel:
		return v.finding.Level
	case perDay:
		return o.date
	case perRun:
		return strconv.FormatInt(o.run, 10)
	case perChange:
		snapshot, err := snapshotOf(v.Fields)
		v.fail("its fields", err)
		return digest(snapshot)
	case perItem:
	}
	return ""
}

// whyAct is empty for an item that has been acted on, and need not be again.
func (s *session) whyAct(o *outlook, v *verdict) string {
	was := v.was
	switch {
	case s.Action.Reminder != nil:
		return "its reminder follows it"
	case was.ActedAt == 0:
		return "it matched, and had not been acted on"
	case s.per == perChange && s.follows && v.finding.Change != unchanged:
		return "it was " + v.finding.Change
	case s.per != perItem && !slices.Contains(was.Marks, v.mark):
		return map[per]string{
			perLevel: "its level is now " + v.mark, perChange: "it has changed", perDay: "it had not been acted on for " + v.mark, perRun: "it is acted on in every run",
		}[s.per]
	// Runs never start to the millisecond, and a daily one must not miss "every day" by a second.
	case s.every > 0 && o.now-was.ActedAt >= (s.every-min(s.every/50, 15*time.Minute)).Milliseconds():
		return fmt.Sprintf("%s had passed since it was last acted on", wire.DurationOf(s.every))
	}
	return ""
}

// acted is what to remember of an item that has been acted on.
func (s *session) acted(o *outlook, v *verdict) recall {
	next := v.next
	next.Acts, next.ActedAt, next.Marks, next.Finished = v.was.Acts+1, o.now, []string{v.mark}, false
	if s.per == perDay {
		days := slices.Compact(slices.Sorted(slices.Values(append(next.Marks, v.was.Marks...))))
		next.Marks = days[max(0, len(days)-keptDays):]
	}
	if s.Action.Reminder != nil {
		next.Reminder = v.actionID
	} else {
		next.Task = v.actionID
	}
	return next
}

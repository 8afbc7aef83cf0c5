package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/store"
)

// Release 1.0.0 read a date as its midnight, and a TINYINT(1) as a boolean. What it remembered of an item was made from those values,
// mostly as hashes, which no migration can redo. So such an item is also judged as that release saw it.
// Whatever then agrees with the memory has not changed, and is remembered in the present form.

// upgradeMemory brings up to date what release 1.0.0 remembered of these items. It runs after loadMemory and before judge.
func (s *session) upgradeMemory(ctx context.Context, env *environment, verdicts []*verdict) error {
	for _, v := range verdicts {
		if !v.was.Legacy || v.Err != nil {
			continue
		}
		retyping, err := s.loadRetyping(ctx, env)
		if err != nil {
			return err
		}
		legacy := &verdict{Item: v.Item, was: v.was, next: v.next, previous: v.previous, snapshot: v.snapshot, finding: v.finding}
		legacy.Key = cmp.Or(v.formerKey, v.Key)
		legacy.Fields = legacyFields(v.Item, retyping)
		if s.tracksChanges {
			upgradeSnapshot(v, legacy, retyping)
			s.ignoreNewColumns(env, v)
		}
		if v.was.Acts > 0 {
			s.upgradeActs(ctx, env, v, legacy)
		} else {
			v.next.Legacy = false
		}
	}
	return nil
}

// findUnderBooleanKeys finds the memory of the items 0 and 1, if their key is a TINYINT(1). Release 1.0.0 called them false and true.
func (s *session) findUnderBooleanKeys(tx *store.Tx, verdicts []*verdict, known map[string]itemRow) error {
	for _, v := range verdicts {
		number, isNumber := v.Fields[s.Query.Key].(int)
		if !isNumber || (number != 0 && number != 1) || known[v.Key].seq != 0 {
			continue
		}
		key := strconv.FormatBool(number == 1)
		found, err := loadItems(tx, s.memoryID(), []string{key})
		if err != nil {
			return err
		}
		if was := found[key]; was.Legacy {
			v.formerKey = key
			known[v.Key] = was
		}
	}
	return nil
}

// loadRetyping returns the fields whose types have changed since release 1.0.0. It asks the source once in a session.
func (s *session) loadRetyping(ctx context.Context, env *environment) (source.Retyping, error) {
	retyper, hasAny := s.source.Reader.(source.Retyper)
	if !hasAny {
		return source.Retyping{}, nil
	}
	if s.retyping == nil {
		retyping, err := retyper.Retyping(ctx, env.ask)
		if err != nil {
			return source.Retyping{}, s.source.opened.Scrub(err)
		}
		s.retyping = &retyping
	}
	return *s.retyping, nil
}

// legacyFields returns an item's fields as release 1.0.0 read them.
func legacyFields(item source.Item, retyping source.Retyping) map[string]any {
	if item.Fields == nil {
		return nil
	}
	fields := maps.Clone(item.Fields)
	for _, name := range retyping.Dates {
		fields[name] = mapValues(fields[name], func(value any) (any, bool) {
			date, isDate := value.(expr.Date)
			return time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, retyping.Zone), isDate
		})
	}
	for name, midnight := range item.Midnights {
		fields[name] = midnight
	}
	for _, name := range retyping.Flags {
		if number, isNumber := fields[name].(int); isNumber {
			fields[name] = number != 0
		}
	}
	return fields
}

// upgradeSnapshot keeps a change of type from counting as a change of the item.
func upgradeSnapshot(v, legacy *verdict, retyping source.Retyping) {
	if v.finding.Change == changed {
		snapshot, err := snapshotOf(legacy.Fields)
		if err == nil && hashOf(snapshot) == v.was.Hash {
			v.markUnchanged()
		}
	}
	if v.finding.Change == unchanged {
		legacy.markUnchanged()
		return
	}
	previous := maps.Clone(v.previous)
	for _, name := range slices.Concat(retyping.Dates, retyping.Flags) {
		value, found := previous[name]
		if !found {
			continue
		}
		if textOf(value) == textOf(legacy.Fields[name]) {
			previous[name] = v.Fields[name] // Converting it would be wrong, since true may stand for 2.
		} else {
			previous[name] = mapValues(value, toPresentType)
		}
	}
	v.previous = previous
}

// toPresentType turns a boolean into a number, and a midnight into a date. SQLite may have kept the midnight in UTC.
func toPresentType(value any) (any, bool) {
	switch value := value.(type) {
	case bool:
		if value {
			return 1, true
		}
		return 0, true
	case time.Time:
		for _, t := range []time.Time{value, value.UTC()} {
			if t.Format(time.TimeOnly) == "00:00:00" {
				return expr.DateOf(t, nil), true
			}
		}
	}
	return nil, false
}

// upgradeActs makes what was done for an item count for the item as it is read now. That has to wait until the item matches.
func (s *session) upgradeActs(ctx context.Context, env *environment, v, legacy *verdict) {
	present := *v
	s.judge(ctx, env, &present)
	if !present.matched || present.Err != nil {
		return
	}
	v.next.Legacy = false
	legacySession := s.asLegacy()
	legacyEnv := *env
	legacyEnv.vars = maps.Clone(env.vars)
	legacyEnv.vars["now"] = legacySession.localTime(env.now)
	legacySession.judge(ctx, &legacyEnv, legacy)
	if !legacy.matched || legacy.Err != nil {
		return
	}
	v.legacy = legacy
	if i := slices.Index(v.was.Marks, legacy.mark); i >= 0 {
		v.was.Marks = slices.Clone(v.was.Marks)
		v.was.Marks[i] = present.mark
		v.next.Marks = v.was.Marks
	}
	id := present.renderText("id", s.id)
	legacyID := legacy.renderText("id", s.id)
	if id != legacyID && legacyID == cmp.Or(v.was.Reminder, v.was.Task) {
		v.was.Alias = alias{For: id, ID: legacyID}
		v.next.Alias = v.was.Alias
	}
}

// asLegacy returns the session as release 1.0.0 had it. That took a zone only from the scan or its source.
func (s *session) asLegacy() *session {
	legacy := *s
	legacy.isLegacy = true
	legacy.setZones(schedule.ScanZones{Own: s.zonesGiven.Own, Source: s.zonesGiven.Source})
	return &legacy
}

// alias keeps the ID that release 1.0.0 gave an action. The same template now gives For.
type alias struct {
	For string `json:"for"`
	ID  string `json:"id"`
}

func (a alias) resolve(id string) string {
	if id == a.For {
		return a.ID
	}
	return id
}

// upgradeReminder adds to a rendered reminder what release 1.0.0 would have made of the same row.
func (s *session) upgradeReminder(v *verdict) {
	legacy := v.legacy
	if legacy == nil || v.reminder == nil {
		return
	}
	legacy.vars["judgement"] = v.vars["judgement"]
	legacy.vars["judgement_error"] = v.vars["judgement_error"]
	s.asLegacy().renderReminder(legacy)
	if legacy.reminder == nil || legacy.Err != nil {
		return
	}
	v.reminder.FormerDueAt = legacy.next.DueAt
	v.reminder.Restated = slices.Contains(v.was.Marks, legacy.mark) && !v.was.Finished
}

// isLegacyQuestion reports whether a hash is that of the question which release 1.0.0 would ask about the item as it is now.
func (e *enricher) isLegacyQuestion(v *verdict, hash string) bool {
	if v.legacy == nil {
		return false
	}
	_, legacyHash, err := e.questionAbout(v.legacy)
	return err == nil && legacyHash == hash
}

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
// mostly as hashes, which no migration can redo. So such an item is also judged as that release saw it:
// whatever then agrees with the memory has not changed, and is remembered in today's form.

// upgrade brings up to date what release 1.0.0 remembered of these items. It comes between remember and judge.
func (s *session) upgrade(ctx context.Context, o *outlook, verdicts []*verdict) error {
	for _, v := range verdicts {
		if !v.was.Former || v.Err != nil {
			continue
		}
		retyping, err := s.retypingOf(ctx, o)
		if err != nil {
			return err
		}
		former := &verdict{Item: v.Item, was: v.was, next: v.next, previous: v.previous, snapshot: v.snapshot, finding: v.finding}
		former.Key, former.Fields = cmp.Or(v.formerKey, v.Key), formerFields(v.Item, retyping)
		if s.follows {
			upgradeSnapshot(v, former, retyping)
			s.passOverNewColumns(o, v)
		}
		if v.was.Acts > 0 {
			s.upgradeActs(ctx, o, v, former)
		} else {
			v.next.Former = false
		}
	}
	return nil
}

// followFlagKeys finds the memory of the items 0 and 1, if their key is a TINYINT(1): they were false and true.
func (s *session) followFlagKeys(tx *store.Tx, verdicts []*verdict, known map[string]remembered) error {
	for _, v := range verdicts {
		number, isNumber := v.Fields[s.Query.Key].(int)
		if !isNumber || (number != 0 && number != 1) || known[v.Key].seq != 0 {
			continue
		}
		key := strconv.FormatBool(number == 1)
		found, err := recallItems(tx, s.memory(), []string{key})
		if err != nil {
			return err
		}
		if was := found[key]; was.Former {
			v.formerKey, known[v.Key] = key, was
		}
	}
	return nil
}

// retypingOf asks the source once in a session.
func (s *session) retypingOf(ctx context.Context, o *outlook) (source.Retyping, error) {
	retyper, hasAny := s.source.Reader.(source.Retyper)
	if !hasAny {
		return source.Retyping{}, nil
	}
	if s.retyping == nil {
		retyping, err := retyper.Retyping(ctx, o.ask)
		if err != nil {
			return retyping, s.source.opened.Scrub(err)
		}
		s.retyping = &retyping
	}
	return *s.retyping, nil
}

// formerFields are an item's fields as release 1.0.0 read them.
func formerFields(item source.Item, retyping source.Retyping) map[string]any {
	if item.Fields == nil {
		return nil
	}
	fields := maps.Clone(item.Fields)
	for _, name := range retyping.Dates {
		fields[name] = rewritten(fields[name], func(value any) (any, bool) {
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

// upgradeSnapshot leaves of an item's change only what is not one of type.
func upgradeSnapshot(v, former *verdict, retyping source.Retyping) {
	if v.finding.Change == changed {
		snapshot, err := snapshotOf(former.Fields)
		if err == nil && digest(snapshot) == v.was.Hash {
			v.finding.Change, v.previous = unchanged, v.Fields
			former.finding.Change, former.previous = unchanged, former.Fields
			return
		}
	}
	if v.finding.Change == unchanged {
		former.previous = former.Fields
		return
	}
	previous := maps.Clone(v.previous)
	for _, name := range slices.Concat(retyping.Dates, retyping.Flags) {
		value, found := previous[name]
		switch {
		case !found:
		case textOf(value) == textOf(former.Fields[name]): // true may stand for 2
			previous[name] = v.Fields[name]
		default:
			previous[name] = rewritten(value, retyped)
		}
	}
	v.previous = previous
}

// retyped gives today's type to a boolean or a midnight, which SQLite may have kept in UTC.
func retyped(value any) (any, bool) {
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

// upgradeActs lets what was done for an item count for it as it is read now. That has to wait until the item matches.
func (s *session) upgradeActs(ctx context.Context, o *outlook, v, former *verdict) {
	present := *v
	s.judge(ctx, o, &present)
	if !present.matched || present.Err != nil {
		return
	}
	v.next.Former = false
	released, then := s.asReleased(o)
	released.judge(ctx, then, former)
	if !former.matched || former.Err != nil {
		return
	}
	v.former = former
	if at := slices.Index(v.was.Marks, former.mark); at >= 0 {
		v.was.Marks = slices.Clone(v.was.Marks)
		v.was.Marks[at] = present.mark
		v.next.Marks = v.was.Marks
	}
	id, formerID := present.text("id", s.id), former.text("id", s.id)
	if id != formerID && formerID == cmp.Or(v.was.Reminder, v.was.Task) {
		v.was.Alias = alias{For: id, ID: formerID}
		v.next.Alias = v.was.Alias
	}
}

// asReleased is the session and the outlook as release 1.0.0 had them: it took a zone only from the scan or its source.
func (s *session) asReleased(o *outlook) (*session, *outlook) {
	released, then := *s, *o
	released.released = true
	released.takeZones(schedule.ScanZones{Own: s.zonesGiven.Own, Source: s.zonesGiven.Source})
	then.vars = maps.Clone(o.vars)
	then.vars["now"] = released.local(o.now)
	return &released, &then
}

// alias keeps the id that release 1.0.0 gave an action, where the same template now gives another.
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

// upgradeReminder tells a rendered reminder what release 1.0.0 would have made of the same row.
func (s *session) upgradeReminder(o *outlook, v *verdict) {
	former := v.former
	if former == nil || v.wish == nil {
		return
	}
	former.vars["judgement"], former.vars["judgement_error"] = v.vars["judgement"], v.vars["judgement_error"]
	released, _ := s.asReleased(o)
	released.renderReminder(former)
	if former.wish == nil || former.Err != nil {
		return
	}
	v.wish.FormerDueAt = former.next.DueAt
	v.wish.Restated = slices.Contains(v.was.Marks, former.mark) && !v.was.Finished
}

// formerlyAsked reports whether a question is the one that release 1.0.0 would have asked about the item as it is now.
func (a *advisor) formerlyAsked(v *verdict, asked string) bool {
	if v.former == nil {
		return false
	}
	_, question, err := a.questionAbout(v.former)
	return err == nil && question == asked
}

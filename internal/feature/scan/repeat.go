package scan

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/wire"
)

// These reasons are given for very many items, so they are made once.
var (
	reasonFirstMatch       = i18n.Say("it matched, and had not been acted on")
	reasonReminder         = i18n.Say("its reminder follows it")
	reasonReplacesReminder = i18n.Say("this action takes the place of its reminder")
	reasonMatchedAgain     = i18n.Say("it matched again, after it had stopped")
	reasonContentChanged   = i18n.Say("it has changed")
	reasonEveryRun         = i18n.Say("it is acted on in every run")

	reasonsByChange = map[string]i18n.Text{
		added:   i18n.Say("item|it was added"),
		changed: i18n.Say("item|it was changed"),
		deleted: i18n.Say("item|it was deleted"),
		hidden:  i18n.Say("item|it was hidden"),
	}
)

func reasonNewDate(date string) i18n.Text   { return i18n.Say("it had not been acted on for %s", date) }
func reasonDateMoved(name string) i18n.Text { return i18n.Say("its date %s had moved", name) }

// stop is when an item that had been acted on was found to match no longer.
type stop struct {
	// Date is the earliest business date for which a run found so.
	Date string `json:"date,omitempty"`
	// At and Version are the time of the first such run, and the scan's version in it.
	At      int64 `json:"at,omitzero"`
	Version int64 `json:"version"`
}

// noteUnmatched remembers that an item has stopped matching.
func (s *session) noteUnmatched(env *environment, v *verdict) {
	// A rule over changes stops matching after each change. Noting that costs a write, so it is done only if a repeat depends on it.
	needless := s.Action.Reminder != nil || (s.picksEvents() && s.per != perMatch && s.per != perLevel)
	if v.was.Acts == 0 || needless {
		return
	}
	if s.isDated() && env.date < v.was.lastDay() {
		return // A run for an earlier date says nothing of how the item stands now.
	}
	if earlier := v.was.Stop; earlier == nil {
		v.next.Stop = &stop{Date: env.date, At: env.now, Version: s.Version}
	} else if env.date < earlier.Date {
		v.next.Stop = &stop{Date: env.date, At: earlier.At, Version: earlier.Version}
	}
}

// decideAction decides whether an item that matches needs an action.
func (s *session) decideAction(ctx context.Context, env *environment, v *verdict) {
	if s.Action.Reminder != nil {
		v.requestAction(reasonReminder)
		return
	}
	v.backdated = (s.per == perMatch || s.per == perLevel) && s.isBackdated(env, v)
	s.takeMarks(env, v)
	switch {
	case v.Err != nil:
		return
	case v.was.Reminder != "":
		v.requestAction(reasonReplacesReminder)
	case v.backdated && env.date != s.today():
		return
	case v.was.ActedAt == 0:
		v.requestAction(reasonFirstMatch)
	default:
		s.decideRepeat(ctx, env, v)
	}
	// Remember the item as it stands, so that what an edit of the scan has made of it does not look like a change later.
	if !v.needsAction && !v.backdated {
		s.keepMarks(v, &v.next)
	}
}

// takeMarks works out what identifies the item's present occasion.
func (s *session) takeMarks(env *environment, v *verdict) {
	switch s.per {
	case perMatch:
		v.parts = s.datesOf(v)
	case perLevel:
		v.mark = v.finding.Level
	case perRun:
		v.mark = strconv.FormatInt(env.run, 10)
	case perChange:
		v.mark = hashOf(v.encodeFields(v.Fields))
		v.parts = v.was.Parts
		// Hashing each field is slow, so the stored hashes are used again while they still hold.
		sameRule := s.version(v.was.Version).rule.hash == s.rule.hash
		if v.parts == nil || !slices.Contains(v.was.Marks, v.mark) || !sameRule {
			v.parts = s.fieldHashes(v)
		}
	case perItem, perDay:
	}
}

func (s *session) keepMarks(v *verdict, next *itemMemory) {
	next.Version = s.Version
	next.Marks = []string{v.mark}
	next.Parts = v.parts
	next.Stop = nil
}

// decideRepeat decides whether an item that has been acted on needs another action.
func (s *session) decideRepeat(ctx context.Context, env *environment, v *verdict) {
	// The item's marks count only if the version that took them had the same repeat.per.
	earlier := s.version(v.was.Version)
	switch s.per {
	case perMatch:
		s.repeatPerMatch(ctx, env, earlier, v)
	case perLevel:
		if !v.backdated && (s.matchesAnew(ctx, env, v) || s.hasOtherLevel(earlier, v)) {
			v.requestAction(i18n.Say("its level is now %s", v.mark))
		}
	case perChange:
		s.repeatPerChange(ctx, env, earlier, v)
	case perDay:
		if !slices.Contains(v.was.Days, env.date) {
			v.requestAction(reasonNewDate(env.date))
		}
	case perRun:
		if earlier.per != perRun || !slices.Contains(v.was.Marks, v.mark) {
			v.requestAction(reasonEveryRun)
		}
	case perItem:
	}
	v.newOccasion = s.rule.isPerMatch && v.needsAction
	if !v.needsAction && periodHasPassed(s.every, v.was.ActedAt, env.now) {
		v.requestAction(i18n.Say("%s had passed since it was last acted on", wire.DurationOf(s.every)))
	}
}

// hasEvent reports whether the item has been added, changed, deleted or hidden since the last run.
func (s *session) hasEvent(v *verdict) bool {
	// A scan that has only begun to track changes sees every item as added.
	isFirstSnapshot := v.finding.Change == added && v.was.Presence == v.Presence
	return s.tracksChanges && v.finding.Change != unchanged && !isFirstSnapshot
}

func (s *session) repeatPerMatch(ctx context.Context, env *environment, earlier *scan, v *verdict) {
	pickedForEvent := s.hasEvent(v) && s.picksEvents()
	if pickedForEvent && !s.wasOnlyTouched(env, v) {
		v.requestAction(reasonsByChange[v.finding.Change])
		return
	}
	if name := s.movedDate(env, v, v.parts); name != "" && earlier.per == perMatch {
		v.requestAction(reasonDateMoved(name))
		return
	}
	if !pickedForEvent && s.matchesAnew(ctx, env, v) {
		v.requestAction(reasonMatchedAgain)
	}
}

func (s *session) repeatPerChange(ctx context.Context, env *environment, earlier *scan, v *verdict) {
	switch {
	case s.hasEvent(v):
		v.requestAction(reasonsByChange[v.finding.Change])
	case earlier.per != perChange:
		s.repeatWithoutHashes(ctx, env, earlier, v)
	case s.hasOtherContent(earlier, v):
		v.requestAction(reasonContentChanged)
	}
}

// repeatWithoutHashes is for an item that was acted on under another repeat.per, so that its content was not kept.
// It looks for other proof that this match is not the one that was acted on.
func (s *session) repeatWithoutHashes(ctx context.Context, env *environment, earlier *scan, v *verdict) {
	if s.rule.picksDay && !slices.Contains(v.was.Days, env.date) && earlier.rule.hash == s.rule.hash {
		v.requestAction(reasonNewDate(env.date))
		return
	}
	if earlier.per == perMatch {
		if name := s.movedDate(env, v, s.datesOf(v)); name != "" {
			v.requestAction(reasonDateMoved(name))
			return
		}
	}
	if !s.picksEvents() && !s.isBackdated(env, v) && s.matchesAnew(ctx, env, v) {
		v.requestAction(reasonMatchedAgain)
	}
}

// isBackdated reports whether a run is for a date before the item's last action or stop. A date that is owed stays owed after a stop.
func (s *session) isBackdated(env *environment, v *verdict) bool {
	if !s.isDated() {
		return false
	}
	isOwed := env.late || slices.ContainsFunc(v.was.OwedDates, func(d owedDate) bool { return d.Date == env.date })
	beforeStop := v.was.Stop != nil && env.date < v.was.Stop.Date
	return env.date < v.was.lastDay() || (beforeStop && !isOwed)
}

// matchesAnew reports whether an item has come back because it or the time has changed, and not because the rule was edited.
func (s *session) matchesAnew(ctx context.Context, env *environment, v *verdict) bool {
	if v.was.Stop == nil || v.backdated || (env.late && env.date < v.was.Stop.Date) {
		return false
	}
	stoppedUnder := s.version(v.was.Stop.Version)
	return env.lastRule == s.rule.hash || stoppedUnder.rule.hash == s.rule.hash || s.wouldPick(ctx, stoppedUnder, env, v)
}

// hasOtherLevel grades the item with the expression that graded it last, so that editing level neither repeats an action nor hides a rise.
func (s *session) hasOtherLevel(earlier *scan, v *verdict) bool {
	if earlier.per != perLevel {
		return false
	}
	if earlier.Level == s.Level {
		return !slices.Contains(v.was.Marks, v.mark)
	}
	level, err := earlier.level.Value(v.vars)
	return err == nil && !slices.Contains(v.was.Marks, plain.Storable(textOf(level)))
}

// hasOtherContent reports whether the item differs from when it was acted on. Columns that have only been added or removed do not count.
func (s *session) hasOtherContent(earlier *scan, v *verdict) bool {
	if slices.Contains(v.was.Marks, v.mark) {
		return false
	}
	sameRule := earlier.rule.hash == s.rule.hash
	if sameRule && (s.SQL == "" || v.was.Parts == nil) {
		return true
	}
	for name, hash := range v.parts {
		if before, had := v.was.Parts[name]; had && before != hash {
			return true
		}
	}
	return false
}

// partName is a field's name in the memory's Parts. It tells a computed column from one of the same name that was computed differently.
func (s *scan) partName(fieldName string) string {
	if expression := s.rule.Computed[strings.ToLower(fieldName)]; expression != "" {
		return fieldName + " " + shortHashOf([]byte(expression))
	}
	return fieldName
}

func (s *scan) fieldHashes(v *verdict) map[string]string {
	hashes := make(map[string]string, len(v.Fields))
	for name, value := range v.Fields {
		hashes[s.partName(name)] = shortHashOf(v.encodeFields(map[string]any{"": value}))
	}
	return hashes
}

// changedFields lists the fields that an item and its last snapshot both have, with different values.
func changedFields(v *verdict) []string {
	var names []string
	for name, value := range v.Fields {
		if before, had := v.previous[name]; had && textOf(before) != textOf(value) {
			names = append(names, name)
		}
	}
	return names
}

// ignoreNewColumns counts an item as unchanged if it has only gained or lost fields, through its table or through an edit of the scan.
func (s *session) ignoreNewColumns(env *environment, v *verdict) {
	edited := env.lastRule != "" && env.lastRule != s.rule.hash
	if v.finding.Change != changed || v.previous == nil || (s.SQL == "" && !edited) {
		return
	}
	names := changedFields(v)
	if edited {
		earlier := s.versionWithRule(env.lastRule)
		names = slices.DeleteFunc(names, func(name string) bool { return earlier.partName(name) != s.partName(name) })
	}
	if len(names) == 0 {
		v.markUnchanged()
	}
}

// periodHasPassed is false for a period of 0. It allows the period to be 2% short, and 15 minutes at most.
// Runs never start to the millisecond, and a daily run must not miss "every day" by a second.
func periodHasPassed(period time.Duration, last, now int64) bool {
	tolerance := min(period/50, 15*time.Minute)
	return period > 0 && now-last >= (period-tolerance).Milliseconds()
}

package scan

import (
	"cmp"
	"context"
	"maps"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/plain"
)

// judge applies the rule to an item.
func (s *session) judge(ctx context.Context, env *environment, v *verdict) {
	if v.Presence != source.Present && !s.canMatchWhenGone(v) {
		s.noteUnmatched(env, v)
		return
	}
	v.vars = s.varsFor(env, v)
	v.matched = true
	if s.when != nil {
		holds, err := s.when.Holds(v.vars)
		v.matched = holds
		v.check("when", err)
	}
	if s.readers != nil && (v.matched || v.was.Acts > 0) {
		readers, err := s.readersOf(v.vars)
		v.next.Readers = readers
		v.next.ReadersRead = err == nil && len(readers) == 0
		v.check("readers", err)
	}
	v.next.Matched = v.matched && !s.picksEvents()
	if !v.matched {
		s.noteUnmatched(env, v)
		return
	}
	v.finding.Level = v.evaluate("level", s.level)
	v.finding.Link = v.evaluate("link", s.link)
	v.finding.ItemVersion = cmp.Or(v.evaluate("item_version", s.itemVersion), v.Version)
	v.vars["level"] = v.finding.Level
	v.vars["link"] = v.finding.Link
	if v.Err == nil {
		s.decideAction(ctx, env, v)
	}
}

// canMatchWhenGone reports whether the rule can pick an item for having been deleted or hidden. That needs a snapshot of it.
func (s *session) canMatchWhenGone(v *verdict) bool {
	return s.picksEvents() && v.was.Hash != "" && (s.when == nil || s.when.Uses("change"))
}

// evaluate returns the value of a setting as text, or "" if the scan lacks the setting. An error fails the item.
func (v *verdict) evaluate(setting string, e *expr.Expression) string {
	if e == nil {
		return ""
	}
	value, err := e.Value(v.vars)
	v.check(setting, err)
	return plain.Storable(textOf(value))
}

// varsFor returns an item's variables. An item that is gone is seen as it last was.
func (s *session) varsFor(env *environment, v *verdict) expr.Vars {
	vars := maps.Clone(env.vars)
	vars["item"] = s.inZone(v.Fields)
	vars["key"] = v.Key
	vars["change"] = v.finding.Change
	vars["diff"] = ""
	if v.previous != nil {
		vars["previous"] = s.inZone(v.previous)
	}
	if v.Presence != source.Present {
		vars["item"] = s.inZone(v.previous) // If the snapshot has been erased, this is a nil map, which has no fields.
	} else if v.snapshot != nil && (v.previous != nil || s.uses("diff")) {
		vars["diff"] = diffOf(v.previous, v.Fields)
	}
	return vars
}

// varsForUnchanged returns the variables of an item that is read again outside a run.
func (s *session) varsForUnchanged(env *environment, item source.Item) expr.Vars {
	v := &verdict{Item: item}
	v.markUnchanged()
	return s.varsFor(env, v)
}

func (v *verdict) markUnchanged() {
	v.finding.Change = unchanged
	v.previous = v.Fields
}

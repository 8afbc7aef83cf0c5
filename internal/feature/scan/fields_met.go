package scan

import (
	"context"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
)

// An item of an HTTP source, or a column of JSON, may lack a field that other items have. So a name counts as a mistake only
// when an evaluation needs it, and no item is known ever to have had it.

// findingsSearched is how many of a scan's last findings are searched for a field that its items now lack.
const findingsSearched = 100

// id is the same for a field of item and for that field of previous.
func (m mention) id() string { return expr.Field{Variable: "item", Path: m.Path}.String() }

// pathLookup is the result of following a path into an item's fields.
type pathLookup struct {
	found bool
	// parent is the object on the way that lacks missingName. It is nil if the path is found, or if it meets a value that is not an object.
	parent      map[string]any
	missingName string
}

func lookUpPath(fields map[string]any, path []string) pathLookup {
	var value any = fields
	for _, name := range path {
		object, isObject := value.(map[string]any)
		if !isObject {
			return pathLookup{}
		}
		member, found := object[name]
		if !found {
			return pathLookup{parent: object, missingName: name}
		}
		value = member
	}
	return pathLookup{found: true}
}

// noteFields notes which of the required fields an item has.
func (s *session) noteFields(fields map[string]any) {
	if s.met == nil {
		s.met = map[string]bool{}
		s.unmet = slices.Clone(s.mentions().required)
	}
	s.unmet = slices.DeleteFunc(s.unmet, func(m mention) bool {
		found := lookUpPath(fields, m.Path).found
		if found {
			s.met[m.id()] = true
		}
		return found
	})
}

// checkFieldsOfWhen fails if the condition needs a field that no item has.
func (s *session) checkFieldsOfWhen(ctx context.Context, env *environment, items []source.Item) error {
	for _, item := range items {
		if !isUsable(item) {
			continue
		}
		s.noteFields(item.Fields)
		if len(s.unmet) == 0 {
			return nil
		}
	}
	isInWhen := func(m mention) bool { return m.setting == "when" }
	for _, item := range items {
		if !slices.ContainsFunc(s.unmet, isInWhen) {
			return nil
		}
		if !isUsable(item) {
			continue
		}
		// Which fields a rule over changes reads depends on the memory, so all of them count.
		isNeeded := func(m mention) bool { return isInWhen(m) && (s.picksEvents() || s.whenReads(env, item, m)) }
		if err := s.checkFields(ctx, env, item, isNeeded); err != nil {
			return err
		}
	}
	return nil
}

// whenReads reports whether the condition gets as far as reading a field, when it is evaluated for an item.
func (s *session) whenReads(env *environment, item source.Item, m mention) bool {
	reached := s.mentions().when.Reached(s.varsFor(env, &verdict{Item: item}))
	return slices.ContainsFunc(reached, func(f expr.Field) bool { return f.Variable == m.Variable && startsWith(f.Path, m.Path) })
}

// checkFieldsOfMatches fails if a setting that is evaluated for matching items needs a field that no item has.
func (s *session) checkFieldsOfMatches(ctx context.Context, env *environment, verdicts []*verdict) error {
	for _, v := range verdicts {
		if v.Presence != source.Present || v.Fields == nil || !v.matched {
			continue
		}
		if err := s.checkFields(ctx, env, v.Item, func(m mention) bool { return m.setting != "when" }); err != nil {
			return err
		}
	}
	return nil
}

// checkFieldsBeforeSend is for the last check of an action, where a wrong name would withdraw the action or let it through.
func (s *session) checkFieldsBeforeSend(ctx context.Context, env *environment, item source.Item, mustMatch bool) error {
	if mustMatch {
		if err := s.checkFieldsOfWhen(ctx, env, []source.Item{item}); err != nil {
			return err
		}
	}
	s.noteFields(item.Fields)
	return s.checkFields(ctx, env, item, func(m mention) bool { return m.setting == "readers" })
}

// checkFields fails if an item lacks a needed field, and no other item has it either.
func (s *session) checkFields(ctx context.Context, env *environment, item source.Item, isNeeded func(mention) bool) error {
	_, isTabular := s.source.Reader.(source.Tabular)
	for _, m := range slices.Clone(s.unmet) {
		lookup := lookUpPath(item.Fields, m.Path)
		if lookup.parent == nil || !isNeeded(m) {
			continue
		}
		if _, isColumn := item.Fields[m.Path[0]]; isTabular && !isColumn {
			return s.checkColumns([]mention{m}, slices.Sorted(maps.Keys(item.Fields)))
		}
		if err := s.searchForField(ctx, env, m.id()); err != nil {
			return err
		}
		if !s.met[m.id()] {
			fault := i18n.Say("names %s, which no item has had (if it is optional, write %s)", m.Field, m.String()+" ?? nil")
			return problem.Field(m.setting, "%s", withSuggestion(fault, lookup.missingName, slices.Sorted(maps.Keys(lookup.parent))))
		}
	}
	return nil
}

// searchForField looks for a field among those that earlier runs have met, and then in the whole listing.
func (s *session) searchForField(ctx context.Context, env *environment, id string) error {
	if s.met[id] {
		return nil
	}
	if err := s.service.DB.Read(ctx, s.loadFieldsMet); err != nil {
		return err
	}
	if s.met[id] {
		return nil
	}
	everything := *env
	everything.ask = source.Pass{Vars: env.ask.Vars, Shards: 1}
	_, err := s.eachPage(ctx, &everything, func(items []source.Item) (more bool, err error) {
		for _, item := range items {
			if isUsable(item) {
				s.noteFields(item.Fields)
			}
		}
		return !s.met[id], nil
	})
	return err
}

// loadFieldsMet notes the fields that the positions list, and those of the last findings, which also cover earlier versions of the scan.
func (s *session) loadFieldsMet(tx *store.Tx) error {
	positions, err := loadPositions(tx, s.memoryID())
	if err != nil {
		return err
	}
	for _, p := range positions {
		for _, id := range p.Fields {
			s.met[id] = true
		}
	}
	s.unmet = slices.DeleteFunc(s.unmet, func(m mention) bool { return s.met[m.id()] })
	const latest = `scan = $1 AND found_at >= 0 ORDER BY run DESC, seq DESC LIMIT $2`
	findings, _, err := loadFindingsUpTo(tx, pageBytes, latest, s.ID, findingsSearched)
	if err != nil {
		return err
	}
	for _, f := range findings {
		values, _ := expr.FromJSON(f.Values).(map[string]any)
		s.noteFields(values)
	}
	return nil
}

// fieldsMet adds the fields that this session has met to those that a position lists.
func (s *session) fieldsMet(earlier []string) []string {
	return sortedSet(slices.AppendSeq(slices.Clone(earlier), maps.Keys(s.met)))
}

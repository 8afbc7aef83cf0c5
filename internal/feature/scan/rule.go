package scan

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// rule describes how a scan picks its items, in its query and in when.
type rule struct {
	userdb.Rule
	// hash differs between versions that may pick other items, or read other fields.
	hash string
	// nested has the paths that when follows into an item's fields, such as fields.duedate.
	nested []string
	// dated says that the business date decides which items match, or at which level.
	dated bool
	// picksDay says that it picks the items of one date.
	picksDay bool
	// isPerMatch says that repeat.per is match, the default. If the rule picks the items of one date, the scan's per is still day.
	isPerMatch bool
}

// analyseRule works out what the rule looks at.
func (s *scan) analyseRule() error {
	clock := userdb.Clock{Parameters: slices.Clone(clockVariables), Days: slices.Clone(dateVariables)}
	daysInWhen := slices.Clone(dateVariables)
	for name, template := range s.vars {
		if template.Uses(clockVariables...) {
			clock.Parameters = append(clock.Parameters, name)
		}
		if template.IsDay(dateVariables) {
			clock.Days = append(clock.Days, name)
			daysInWhen = append(daysInWhen, "vars."+name)
		}
	}
	s.rule.Rule = userdb.RuleOf(s.unquotedQuery().SQL, clock)
	s.addFieldsOfWhen()
	s.rule.dated = s.ruleUses(dateVariables...)
	s.rule.picksDay = s.rule.PicksDay || s.when.PicksDay(daysInWhen)
	s.rule.isPerMatch = s.per == perMatch && s.Action.Reminder == nil
	if s.rule.isPerMatch && s.rule.picksDay {
		s.per = perDay
	} else if s.rule.isPerMatch {
		s.Clock = &clock
	}
	encoded, err := strictjson.Merge(Spec{
		Source: s.Source, Query: source.Query{SQL: s.SQL, Request: s.Request, Files: s.Files}, Vars: s.Vars, When: s.When,
	})
	s.rule.hash = hashOf(encoded)
	return err
}

// addFieldsOfWhen adds the fields that the condition reads to those that the query does.
func (s *scan) addFieldsOfWhen() {
	usesUnixTime := slices.ContainsFunc(s.when.Strings(), func(name string) bool { return name == "Unix" || name == "UnixMilli" })
	for _, f := range s.when.Fields() {
		if f.Variable != "item" {
			continue
		}
		path := strings.Join(f.Path, ".")
		if len(f.Path) > 1 {
			s.rule.nested = append(s.rule.nested, path)
		}
		s.rule.Named = append(s.rule.Named, strings.ToLower(path))
		if usesUnixTime {
			s.rule.Timed = append(s.rule.Timed, strings.ToLower(path))
		}
	}
}

// isDated reports whether a run for another business date may see an item differently.
func (s *session) isDated() bool { return s.rule.dated || s.source.Traits().Dated }

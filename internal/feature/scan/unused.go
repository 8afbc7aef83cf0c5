package scan

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
)

// checkUnused refuses the settings that would be accepted and then ignored, and braces that nothing would fill in.
func (s *scan) checkUnused() error {
	var r field.Reader
	r.Add(s.checkOwnNames())
	if s.Action.Reminder != nil && s.Action.Priority != "" {
		r.Fail("action.priority", "does not go with a reminder; give the priority to its policy")
	}
	if s.Action.Reminder != nil && s.Action.Recheck != nil {
		r.Fail("action.recheck", "does not go with a reminder; say what becomes of it with action.reminder.gone")
	}
	r.Check("query", expr.CheckLiteral(s.SQL, "bind a value as :NAME, such as :business_date"))
	for _, pattern := range s.Files {
		r.Check("files", expr.CheckLiteral(pattern, "match more files, and choose among them in when"))
	}
	r.Check("action.target", expr.CheckLiteral(s.Action.Target, "make a scan for each target"))
	if s.Action.Digest != nil {
		r.Check("action.digest.via", expr.CheckLiteral(s.Action.Digest.Via, "make a scan for each channel"))
	}
	if s.Enrich != nil {
		r.Check("enrich.model", expr.CheckLiteral(s.Enrich.Model, "name one model"))
	}
	return r.Err()
}

// unquotedQuery returns the query that the source is given, in which escaped braces have become plain ones.
func (s *scan) unquotedQuery() source.Query {
	query := s.Query
	query.SQL = expr.Unquote(query.SQL)
	query.Files = slices.Clone(query.Files)
	for i, pattern := range query.Files {
		query.Files[i] = expr.Unquote(pattern)
	}
	return query
}

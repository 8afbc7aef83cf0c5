package userdb

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Statement is one that a user wrote, with :NAME for its parameters.
type Statement struct {
	tokens []token
	// verb is the main one, which may follow a WITH.
	verb string
}

// verbs leaves out whatever could end a transaction, change a connection's settings, or reach a file.
var verbs = []string{"SELECT", "VALUES", "INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "CALL"}

// Parse reads one statement that reads or changes rows. Its errors follow the name of a field.
func (d Dialect) Parse(text string) (*Statement, error) {
	tokens, err := d.split(text)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(tokens, func(t token) bool { return t.kind == word })
	if first < 0 {
		return nil, i18n.Errorf("is required; give an SQL statement")
	}
	s := &Statement{tokens: tokens, verb: strings.ToUpper(tokens[first].text)}
	if s.verb == "WITH" {
		s.verb = "SELECT" // unless another follows: a query may be in parentheses
		if at := s.find(verbs...); at >= 0 {
			s.verb = strings.ToUpper(tokens[at].text)
		}
	}
	if !slices.Contains(verbs, s.verb) {
		return nil, i18n.Errorf("must read or change rows; begin it with SELECT, INSERT, UPDATE, DELETE, REPLACE, MERGE, CALL or WITH")
	}
	return s, nil
}

// ParseSelect is Parse for a statement that must be a query.
func (d Dialect) ParseSelect(text string) (*Statement, error) {
	s, err := d.Parse(text)
	if err == nil && !s.selects() {
		return nil, i18n.Errorf("must be a SELECT; only an sql target may write")
	}
	return s, err
}

func (s *Statement) selects() bool { return s.verb == "SELECT" || s.verb == "VALUES" }

func (s *Statement) returnsRows() bool { return s.selects() || s.find("RETURNING") >= 0 }

// Counts reports whether a database says how many rows the statement matched.
func (s *Statement) Counts() bool { return s.verb != "CALL" }

// find returns the place of the first of some keywords outside all parentheses, or -1.
func (s *Statement) find(keywords ...string) int {
	for i, t := range s.tokens {
		if t.depth == 0 && slices.ContainsFunc(keywords, t.is) && (i == 0 || s.tokens[i-1].text != ".") {
			return i
		}
	}
	return -1
}

// Names lists the parameters, each once.
func (s *Statement) Names() (names []string) {
	for _, t := range s.tokens {
		if t.kind == parameter && !slices.Contains(names, t.text[1:]) {
			names = append(names, t.text[1:])
		}
	}
	return names
}

var clocks = []string{
	"now", "'now'", "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp", "curdate", "curtime",
	"sysdate", "utc_date", "utc_time", "utc_timestamp", "clock_timestamp", "statement_timestamp", "transaction_timestamp",
}

// ReadsClock reports whether the statement asks the database for the time.
func (s *Statement) ReadsClock() bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return slices.Contains(clocks, strings.ToLower(t.text)) })
}

// ReadsDate reports whether a statement asks its database for the date.
func (s *Statement) ReadsDate() bool {
	var words []string
	for _, t := range s.tokens {
		if t.kind != blank {
			words = append(words, strings.ToLower(t.text))
		}
	}
	for i, word := range words {
		if word == "current_date" || word == "curdate" || slices.Equal(words[i:min(i+4, len(words))], []string{"date", "(", "'now'", ")"}) {
			return true
		}
	}
	return false
}

// Unordered drops a final ORDER BY, unless it decides which rows are selected.
// Left inside another query, it would have the database sort every row for each page.
func (s *Statement) Unordered() *Statement {
	order := s.find("ORDER")
	if order < 0 || s.find("LIMIT", "OFFSET", "FETCH") > order || s.distinctOn() {
		return s
	}
	return &Statement{tokens: s.tokens[:order], verb: s.verb}
}

func (s *Statement) distinctOn() bool {
	rest := s.tokens[s.find("DISTINCT")+1:]
	next := slices.IndexFunc(rest, func(t token) bool { return t.kind != blank })
	return next >= 0 && rest[next].is("ON")
}

// Portable is a statement whose dialect is not known until it is run.
type Portable struct {
	statements [dialects]*Statement
	errs       [dialects]error
}

// NewPortable fails only if parse does in every dialect.
func NewPortable(parse func(Dialect) (*Statement, error)) (*Portable, error) {
	var p Portable
	for d := range Dialect(dialects) {
		p.statements[d], p.errs[d] = parse(d)
	}
	if !slices.Contains(p.errs[:], nil) {
		return nil, p.errs[0]
	}
	return &p, nil
}

// In returns the statement as one dialect reads it.
func (p *Portable) In(d Dialect) (*Statement, error) { return p.statements[d], p.errs[d] }

// Names lists the parameters that every dialect sees.
func (p *Portable) Names() []string {
	readings := slices.DeleteFunc(slices.Clone(p.statements[:]), func(s *Statement) bool { return s == nil })
	return slices.DeleteFunc(readings[0].Names(), func(name string) bool {
		return slices.ContainsFunc(readings, func(s *Statement) bool { return !slices.Contains(s.Names(), name) })
	})
}

package store

import (
	"fmt"
	"strings"
)

// Dialect spells the few clauses in which databases differ.
//
// Portable SQL has the parameters $1, $2 and so on, and marks each such clause with braces. Nothing else in it is touched.
// Each field here is a format, and its comment shows the mark whose parts it takes.
type Dialect struct {
	// $1
	Parameter string
	// seq {in $1}, where the parameter is a list
	In string
	// seq {in found $1 SELECT …}; see InFound
	InFound string
	// {shares nodes $1}: a column of words with commas has one of those in a list
	Shares string
	// SELECT … {for update}, and SELECT … {for update skip locked}
	ForUpdate, SkipLocked string
	// INSERT … {on conflict (id) update} state = {new state}
	Upsert, New string
	// INSERT … {on conflict ignore}, and {on conflict (id) ignore} for one key alone
	Ignore string
	// INSERT … {returning seq}, for the keys of new rows
	Returning string
}

// InFound returns the rest of a condition, to follow a column: that the column is among the results of the query lookUp.
// That query is run once for each text in the parameter list, which it can read as value.
// With "a = $1 AND b {in $2}" instead, a planner may read all the rows that have that a.
func InFound(lookUp, list string) string { return `{in found ` + list + ` ` + lookUp + `}` }

// Spell returns a portable statement in the dialect.
func (d *Dialect) Spell(sql string) (string, error) {
	var spelled strings.Builder
	for {
		at := strings.IndexAny(sql, "'{$")
		if at < 0 {
			return spelled.String() + sql, nil
		}
		spelled.WriteString(sql[:at])
		token, rest, err := d.spellToken(sql[at], sql[at+1:])
		if err != nil {
			return "", err
		}
		spelled.WriteString(token)
		sql = rest
	}
}

// spellToken reads the rest of a text in quotes, a parameter or a mark.
func (d *Dialect) spellToken(first byte, sql string) (spelled, rest string, err error) {
	if first == '$' {
		rest = strings.TrimLeft(sql, "0123456789")
		number := sql[:len(sql)-len(rest)]
		return fmt.Sprintf(d.Parameter, number), rest, nil
	}
	closing := "}"
	if first == '\'' {
		closing = "'"
	}
	inside, rest, closed := strings.Cut(sql, closing)
	if !closed {
		return "", "", fmt.Errorf("a statement lacks the closing %s of %c%s", closing, first, sql)
	}
	if first == '\'' {
		return "'" + inside + "'", rest, nil
	}
	mark, err := d.Spell(inside)
	if err != nil {
		return "", "", err
	}
	spelled, err = d.spellMark(mark)
	return spelled, rest, err
}

func (d *Dialect) spellMark(mark string) (string, error) {
	if parts, ok := strings.CutPrefix(mark, "in found "); ok {
		list, lookUp, _ := strings.Cut(parts, " ")
		return fmt.Sprintf(d.InFound, list, lookUp), nil
	}
	word, rest, _ := strings.Cut(mark, " ")
	switch {
	case word == "in":
		return fmt.Sprintf(d.In, rest), nil
	case word == "shares":
		column, list, _ := strings.Cut(rest, " ")
		return fmt.Sprintf(d.Shares, column, list), nil
	case word == "new":
		return fmt.Sprintf(d.New, rest), nil
	case word == "returning":
		return fmt.Sprintf(d.Returning, rest), nil
	case mark == "for update":
		return d.ForUpdate, nil
	case mark == "for update skip locked":
		return d.SkipLocked, nil
	}
	if conflict, ok := strings.CutPrefix(mark, "on conflict "); ok {
		if key, updates := strings.CutSuffix(conflict, "update"); updates {
			return fmt.Sprintf(d.Upsert, strings.TrimSpace(key)), nil
		}
		if key, ignores := strings.CutSuffix(conflict, "ignore"); ignores {
			return fmt.Sprintf(d.Ignore, strings.TrimSpace(key)), nil
		}
	}
	return "", fmt.Errorf("{%s} is no mark of portable SQL; store.Dialect lists them", mark)
}

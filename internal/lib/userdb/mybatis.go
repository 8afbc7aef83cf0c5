package userdb

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// myBatisPattern matches a parameter as MyBatis writes it: #{id}, ${id} or #{id,jdbcType=BIGINT}.
var myBatisPattern = regexp.MustCompile(`^[#$]\{\s*([\pL_][\pL\d_.]*)[^{}\n]*\}`)

// myBatisMistake gives the remedy for such a parameter at the start of text, or nil if there is none.
func myBatisMistake(text string) error {
	match := myBatisPattern.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	return i18n.Errorf("has %s, which binds nothing here; write :%s", match[0], match[1])
}

// lostOperand finds a #{id} that MySQL takes for a comment, where that leaves an operator or a comma with nothing after it.
// Anywhere else it may be a true comment, in a statement that works.
func lostOperand(tokens []token) error {
	var before token
	for i, t := range tokens {
		if t.kind != blank {
			before = t
		}
		needsOperand := before.kind == symbol && strings.ContainsAny(before.text, "=<>+-,")
		if t.mistake != nil && needsOperand && lacksOperand(tokens[i:]) {
			return t.mistake
		}
	}
	return nil
}

func lacksOperand(rest []token) bool {
	at := slices.IndexFunc(rest, func(t token) bool { return t.kind != blank })
	return at < 0 || slices.Contains([]string{",", ")", "AND", "OR", "WHERE"}, strings.ToUpper(rest[at].text))
}

// WithHint puts the likely cause before a syntax error of this query. It leaves any other error, or nil, as it is.
func (q *Query) WithHint(err error) error {
	const syntaxError = 1064
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok && e.Number == syntaxError && q.mistake != nil {
		return i18n.Errorf("it %w. %w", q.mistake, err)
	}
	return err
}

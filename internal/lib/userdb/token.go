package userdb

import (
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

type tokenKind int

const (
	symbol tokenKind = iota
	blank            // space, or a comment
	word
	quoted
	parameter
)

// token is a piece of a statement, inside depth parentheses.
type token struct {
	kind  tokenKind
	text  string
	depth int
	// mistake is set on a MySQL comment that begins like a parameter of MyBatis.
	mistake error
}

func (t token) is(keyword string) bool { return t.kind == word && strings.EqualFold(t.text, keyword) }

var (
	wordPattern      = regexp.MustCompile(`^[\w[:^ascii:]][\w$[:^ascii:]]*`)
	parameterPattern = regexp.MustCompile(`^:[\pL_][\pL\d_]*(\.[\pL\d_]+)*`)
	dollarPattern    = regexp.MustCompile(`^\$([\pL_][\pL\d_]*)?\$`)
	positionPattern  = regexp.MustCompile(`^\$\d`)
)

// split cuts one statement into tokens, without its comments or its final semicolon.
func (d Dialect) split(text string) ([]token, error) {
	var tokens []token
	depth, ended := 0, false
	for text != "" {
		var before token
		if len(tokens) > 0 {
			before = tokens[len(tokens)-1]
		}
		kind, size, err := d.next(text, before)
		if err != nil {
			return nil, err
		}
		t := token{kind: kind, text: text[:size], depth: depth}
		if kind == blank {
			t.mistake = myBatisMistake(t.text)
		}
		text = text[size:]
		switch {
		case t.text == ";":
			ended = true
			continue
		case kind == blank && t.text != "\n":
			t.text = " "
		case kind == blank:
		case ended:
			return nil, i18n.Errorf("has more than one statement; give one, without a semicolon inside it")
		case t.text == "(":
			depth++
		case t.text == ")":
			depth--
			if depth < 0 {
				return nil, i18n.Errorf("closes a parenthesis that it did not open")
			}
		}
		tokens = append(tokens, t)
	}
	if depth > 0 {
		return nil, i18n.Errorf("leaves a parenthesis open")
	}
	if err := lostOperand(tokens); err != nil {
		return nil, err
	}
	return tokens, nil
}

// next measures the token that text begins with.
func (d Dialect) next(text string, before token) (_ tokenKind, size int, err error) {
	switch c := text[0]; {
	case c == 0:
		return 0, 0, i18n.Errorf("has a NUL character; remove it")
	case c <= ' ':
		return blank, 1, nil
	case (c == '$' || c == '#' && d != MySQL) && myBatisPattern.MatchString(text):
		return 0, 0, myBatisMistake(text)
	case d == MySQL && c == '#', strings.HasPrefix(text, "--") && (d != MySQL || len(text) == 2 || text[2] <= ' '):
		line, _, _ := strings.Cut(text, "\n")
		return blank, len(line), nil
	case d == MySQL && (strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!")):
		return 0, 0, i18n.Errorf("has a comment that MySQL would run; write its contents plainly")
	case d == MySQL && strings.HasPrefix(text, "/*+"): // a hint
		size, err = d.commentSize(text)
		return quoted, size, err
	case strings.HasPrefix(text, "/*"):
		size, err = d.commentSize(text)
		return blank, size, err
	case c == '\'', c == '"', c == '`' && d != Postgres:
		size, err = quoteSize(text, text[:1], text[:1], d == MySQL && c != '`' || d == Postgres && c == '\'' && before.is("E"))
		return quoted, size, err
	case c == '[' && d == SQLite:
		size, err = quoteSize(text, "[", "]", false)
		return quoted, size, err
	case d == Postgres && dollarPattern.MatchString(text):
		tag := dollarPattern.FindString(text)
		size, err = quoteSize(text, tag, tag, false)
		return quoted, size, err
	case c == '?' && d != Postgres, d != MySQL && positionPattern.MatchString(text):
		return 0, 0, i18n.Errorf("has a parameter without a name; write :NAME")
	case strings.HasPrefix(text, "::"):
		return symbol, 2, nil
	case parameterPattern.MatchString(text) && !d.slices(before):
		return parameter, len(parameterPattern.FindString(text)), nil
	case wordPattern.MatchString(text):
		return word, len(wordPattern.FindString(text)), nil
	}
	return symbol, 1, nil
}

// slices reports whether a colon after this token is that of an array's slice, as in a[1:n].
func (d Dialect) slices(before token) bool { return d == Postgres && before.kind == word }

func (d Dialect) commentSize(text string) (int, error) {
	for i, depth := 2, 1; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "*/"):
			i++
			depth--
			if depth == 0 {
				return i + 1, nil
			}
		case d == Postgres && strings.HasPrefix(text[i:], "/*"):
			i++
			depth++
		}
	}
	return 0, i18n.Errorf("leaves a comment open; close it with */")
}

func quoteSize(text, open, end string, backslashes bool) (int, error) {
	for i := len(open); i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\', len(open) == 1 && open == end && strings.HasPrefix(text[i:], end+end):
			i++
		case strings.HasPrefix(text[i:], end):
			return i + len(end), nil
		}
	}
	return 0, i18n.Errorf("leaves a quotation open; close it with %s", end)
}

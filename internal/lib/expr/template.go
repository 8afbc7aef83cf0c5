package expr

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Template is text with {{ expressions }}. What they give is data: it is never read as a template again.
type Template struct {
	texts       []string // one before each expression, and one at the end
	expressions []*Expression
}

// CompileTemplate checks a template whose expressions may use the named variables.
func CompileTemplate(source string, variables []string) (*Template, error) {
	texts, sources, closed := cutTemplate(source)
	if !closed {
		return nil, i18n.Errorf("a {{ is never closed; add }}, or write %s for braces that are text", EscapedBraces)
	}
	t := Template{texts: texts}
	for _, source := range sources {
		expression, err := Compile(source, variables)
		if err != nil {
			return nil, i18n.Errorf("%s; %s", err, i18n.Say("write %s for braces that are text", EscapedBraces))
		}
		t.expressions = append(t.expressions, expression)
	}
	return &t, nil
}

// cutTemplate parts a template's texts from the sources of its expressions. Escaped braces are text.
func cutTemplate(template string) (texts, sources []string, closed bool) {
	var literal strings.Builder
	for {
		text, rest, found := strings.Cut(template, "{{")
		literal.WriteString(text)
		if !found {
			return append(texts, literal.String()), sources, true
		}
		end := closingBraces(rest)
		if end < 0 {
			return append(texts, literal.String()), sources, false
		}
		source := rest[:end]
		template = rest[end+2:]
		if whole := "{{" + source + "}}"; escapedText.FindString(whole) == whole {
			literal.WriteString(strings.Trim(strings.TrimSpace(source), `'"`))
			continue
		}
		texts = append(texts, literal.String())
		sources = append(sources, source)
		literal.Reset()
	}
}

// Parts gives the texts and the expressions of a template, or of a piece of one, without compiling it.
func Parts(template string) (texts, sources []string) {
	texts, sources, _ = cutTemplate(template)
	return texts, sources
}

// Texts returns what stands before each expression, and then the end. A template without expressions has just one.
func (t *Template) Texts() []string { return t.texts }

// closingBraces finds the }} that is outside the expression's own strings and maps.
func closingBraces(source string) int {
	var quote byte
	for i, depth := 0, 0; i < len(source); i++ {
		switch c := source[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case depth == 0 && strings.HasPrefix(source[i:], "}}"):
			return i
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return -1
}

// Text renders the template. A value that is missing leaves nothing; lists and maps are written as JSON.
func (t *Template) Text(vars Vars) (string, error) { return t.text(vars, false, nil) }

// StrictText is Text that refuses a missing value.
func (t *Template) StrictText(vars Vars) (string, error) { return t.text(vars, true, nil) }

// text passes each value through reword, unless that is nil.
func (t *Template) text(vars Vars, strict bool, reword func(*Expression, string) string) (string, error) {
	text := []byte(t.texts[0])
	for i, expression := range t.expressions {
		value, err := expression.json(vars, strict)
		if err != nil {
			return "", err
		}
		value = unquoted(value)
		if reword != nil {
			value = []byte(reword(expression, string(value)))
		}
		text = append(text, value...)
		text = append(text, t.texts[i+1]...)
		if len(text) > wire.MaxPayloadBytes {
			return "", errTooLarge
		}
	}
	return string(text), nil
}

// Value renders the template. One that is exactly one expression keeps that value's type.
func (t *Template) Value(vars Vars) (any, error) {
	if len(t.expressions) == 1 && t.texts[0] == "" && t.texts[1] == "" {
		return t.expressions[0].Value(vars)
	}
	return t.Text(vars)
}

// json renders the template as a JSON value. One that is exactly one expression keeps that value's type.
func (t *Template) json(vars Vars) ([]byte, error) {
	value, err := t.Value(vars)
	if err != nil {
		return nil, err
	}
	return ToJSON(value)
}

func (e *Expression) json(vars Vars, strict bool) ([]byte, error) {
	value, err := e.evaluate(vars, strict, false)
	if err != nil {
		return nil, err
	}
	return ToJSON(value)
}

// Document is JSON whose string values are templates.
type Document struct {
	literals  [][]byte // one before each template, and one at the end
	templates []*Template
}

// CompileDocument checks the templates in a JSON value.
func CompileDocument(source []byte, variables []string) (*Document, error) {
	var d Document
	decoder := jsontext.NewDecoder(bytes.NewReader(source))
	for copied := 0; ; {
		before := int(decoder.InputOffset())
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			d.literals = append(d.literals, source[copied:])
			return &d, nil
		} else if err != nil {
			return nil, err
		}
		parent, members := decoder.StackIndex(decoder.StackDepth())
		isName := parent == '{' && members%2 == 1
		if token.Kind() != '"' || isName || !strings.Contains(token.String(), "{{") {
			continue
		}
		template, err := CompileTemplate(token.String(), variables)
		if err != nil {
			return nil, err
		}
		d.literals = append(d.literals, source[copied:before+bytes.IndexByte(source[before:], '"')])
		d.templates = append(d.templates, template)
		copied = int(decoder.InputOffset())
	}
}

// IsConstant reports whether the document has no expressions, and so is always the same.
func (d *Document) IsConstant() bool {
	return !slices.ContainsFunc(d.templates, func(t *Template) bool { return len(t.expressions) > 0 })
}

// JSON renders the document.
func (d *Document) JSON(vars Vars) ([]byte, error) {
	out := bytes.Clone(d.literals[0])
	for i, template := range d.templates {
		value, err := template.json(vars)
		if err != nil {
			return nil, err
		}
		out = append(out, value...)
		out = append(out, d.literals[i+1]...)
		if len(out) > wire.MaxPayloadBytes {
			return nil, errTooLarge
		}
	}
	return out, nil
}

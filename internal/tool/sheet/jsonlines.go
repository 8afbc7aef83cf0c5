package sheet

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func jsonLines(ctx context.Context, start func() *lineReader) records {
	return func(yield func(record, error) bool) {
		lines := start()
		var decoder jsontext.Decoder
		for text, ok := lines.next(); ok && ctx.Err() == nil; text, ok = lines.next() {
			if strings.TrimSpace(text) == "" {
				continue
			}
			r := record{line: lines.line, names: []string{}}
			decoder.Reset(strings.NewReader(text), jsontext.AllowInvalidUTF8(true)) // a payload may hold half of a surrogate pair
			if err := r.readObject(&decoder); err != nil {
				cause := i18n.Of(err).Map(func(words string) string { return strings.TrimPrefix(words, "jsontext: ") })
				r.flaw = i18n.Say("it is not one JSON object (%s); write one whole object on each line", cause)
			} else if strings.Contains(text, "\ufffd") {
				r.flaw = lostCharacters
			}
			if !yield(r, nil) {
				return
			}
		}
		if err := errors.Join(ctx.Err(), lines.Err()); err != nil {
			yield(record{}, err)
		}
	}
}

func (r *record) readObject(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return i18n.Errorf("it does not begin with {")
	}
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		r.names = append(r.names, name.String())
		if len(r.names) > MaxColumns {
			return i18n.Errorf("it has too many names")
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		c := cell{json: value.Clone()}
		switch value.Kind() {
		case 'n':
		case '"':
			text, _ := jsontext.AppendUnquote(nil, value) // such a half becomes U+FFFD
			c.text = string(text)
			if value[1] == '\\' { // see [appendString]
				c.text = meant(c.text)
			}
		default: // a number keeps all its digits
			c.text = string(value)
		}
		r.cells = append(r.cells, c)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return i18n.Errorf("more follows it")
	}
	return nil
}

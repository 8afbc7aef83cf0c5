package strictjson

import (
	"bytes"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// maxRawBytes is more than any payload or definition may be. Those have their own limits, which are checked later.
const maxRawBytes = 2 << 20

// survey reads through JSON before it is decoded, and keeps none of it. Three bytes, "{},", can decode to a struct of
// hundreds, so a limit on bytes does not bound memory. The survey also refuses the text that a Go string should not get.
type survey struct {
	in *jsontext.Decoder
	// listItems is the limit of one list or map, and items the count for all of them so far.
	listItems, items int
}

// needsSurvey is false for most requests, which are too small to pass a limit and have no escape to look at.
func needsSurvey(data []byte, listItems int) bool {
	// The commas count the items of a list. The first item of each has none, but takes at least two bytes.
	return len(data) > wire.MaxRequestItems || bytes.Count(data, []byte(",")) >= listItems || hasEscape(data)
}

func hasEscape(data []byte) bool { return bytes.Contains(data, []byte(`\u`)) }

// runSurvey leaves faults of syntax to the decoder, which stops at the same place.
func runSurvey(data []byte, of *shape, listItems int) error {
	// To look for repeated names, it would have to remember them all.
	in := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	s := survey{in: in, listItems: listItems}
	err := s.value(of)
	if refusal, ok := problem.As(err); ok {
		return refusal
	}
	return nil
}

func (s *survey) value(of *shape) error {
	if of.isRaw() {
		return s.raw()
	}
	if kind := s.in.PeekKind(); kind == '[' || kind == '{' {
		return s.collection(of, kind == '{')
	}
	_, err := s.scalar()
	return err
}

func (s *survey) raw() error {
	value, err := s.in.ReadValue()
	if err != nil {
		return err
	}
	if len(value) > maxRawBytes {
		return problem.FieldStatus(http.StatusRequestEntityTooLarge, fieldName(s.in.StackPointer()),
			"is %d bytes, but a payload may be %d KiB and a definition 1 MiB; make it smaller", len(value), wire.MaxPayloadBytes>>10)
	}
	return nil
}

// scalar reads a value that is no list or object, or a member's name.
func (s *survey) scalar() (jsontext.Value, error) {
	value, err := s.in.ReadValue()
	switch {
	case err != nil || !hasEscape(value):
		return value, err
	case hasNUL(value):
		return nil, problem.Field(fieldName(s.in.StackPointer()),
			`contains the NUL character (\u0000), which only a payload, a result or data may hold; remove it`)
	case !value.IsValid():
		return nil, problem.FieldStatus(http.StatusBadRequest, fieldName(s.in.StackPointer()), notUnicode)
	}
	return value, nil
}

// collection reads a list, or an object.
func (s *survey) collection(of *shape, isObject bool) error {
	if _, err := s.in.ReadToken(); err != nil {
		return err
	}
	for count := 1; s.in.PeekKind() != ']' && s.in.PeekKind() != '}'; count++ {
		var name []byte
		var err error
		if isObject {
			name, err = s.name()
			if err != nil {
				return err
			}
		}
		if !of.isField(name) {
			s.items++
		}
		if err := s.value(of.member(name)); err != nil {
			return err
		}
		if err := s.checkCounts(count); err != nil {
			return err
		}
	}
	_, err := s.in.ReadToken()
	return err
}

func (s *survey) name() ([]byte, error) {
	quoted, err := s.scalar()
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(quoted, '\\') >= 0 {
		name, _ := jsontext.AppendUnquote(nil, quoted) // the decoder refuses a name that is not UTF-8
		return name, nil
	}
	return quoted[1 : len(quoted)-1], nil
}

// checkCounts is called after each item, with the count of its list so far.
func (s *survey) checkCounts(count int) error {
	if count > s.listItems {
		return problem.FieldStatus(http.StatusRequestEntityTooLarge, fieldName(s.in.StackPointer().Parent()),
			"has more than %d entries; shorten it, or split it between requests", s.listItems)
	}
	if s.items > wire.MaxRequestItems {
		return problem.New(http.StatusRequestEntityTooLarge,
			"the lists and maps of this request have more than %d entries in all; split the batch", wire.MaxRequestItems)
	}
	return nil
}

// hasNUL reports whether a JSON string has the escape \u0000.
func hasNUL(quoted []byte) bool {
	for {
		_, escape, found := bytes.Cut(quoted, []byte(`\`))
		if !found || bytes.HasPrefix(escape, []byte("u0000")) {
			return found
		}
		quoted = escape[1:] // the character after a backslash starts no escape
	}
}

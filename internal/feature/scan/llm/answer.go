package llm

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

const maxTextBytes = 8 << 10

// checkAnswer returns the members of an answer that were asked for. Its errors never quote the answer, since that may quote the item.
func (q Question) checkAnswer(content string) ([]byte, error) {
	var given map[string]jsontext.Value
	if err := json.Unmarshal([]byte(objectIn(content)), &given); err != nil {
		return nil, i18n.Errorf("the model's answer is not a JSON object; try format: json_schema, or another model")
	}
	kept := make(map[string]any, len(q.Fields))
	for _, name := range q.Fields.names() {
		value, err := q.Fields[name].read(given[name], q.Quotable)
		if err != nil {
			return nil, i18n.Errorf("the model's answer was rejected: %q %w", name, err)
		}
		kept[name] = value
	}
	return json.Marshal(kept, json.Deterministic(true))
}

// objectIn drops what models put round an object: a fence, a sentence, blank lines.
func objectIn(content string) string {
	start := strings.IndexByte(content, '{')
	end := strings.LastIndexByte(content, '}')
	if start < 0 || end < start {
		return ""
	}
	return content[start : end+1]
}

// read checks one member of an answer. Its errors follow the member's name.
func (t Type) read(given jsontext.Value, quotable []string) (any, error) {
	var value any
	if err := json.Unmarshal(given, &value); err != nil || value == nil {
		return nil, i18n.Errorf("answer|is missing")
	}
	switch value := value.(type) {
	case string:
		if t.jsonType() == "string" {
			return value, t.checkText(value, quotable)
		}
	case bool:
		if t.Name == typeBoolean {
			return value, nil
		}
	case float64:
		if t.Name != typeInteger && t.Name != typeNumber {
			break
		}
		if whole, err := strconv.ParseInt(string(given), 10, 64); err == nil {
			return whole, nil // A float64 could lose some of its digits.
		}
		isExactInteger := value == math.Trunc(value) && math.Abs(value) < 1<<53
		if t.Name == typeNumber || isExactInteger {
			return value, nil
		}
	}
	return nil, i18n.Errorf("answer|is not %s", t.describe())
}

func (t Type) checkText(text string, quotable []string) error {
	switch {
	case len(text) > maxTextBytes:
		return i18n.Errorf("is longer than %d KiB; ask for less in the prompt", maxTextBytes>>10)
	case strings.ContainsRune(text, 0):
		return i18n.Errorf("answer|contains the NUL character")
	case t.Words != nil && !slices.Contains(t.Words, text):
		return i18n.Errorf("answer|is not %s", t.describe())
	case t.Name == typeQuote && !isQuotation(text, quotable):
		return i18n.Errorf("is a quotation that is not in the item")
	}
	return nil
}

// isQuotation reports whether text is in one of the sources, ignoring white space. Empty text claims nothing, so it passes.
func isQuotation(text string, sources []string) bool {
	text = withoutSpace(text)
	return text == "" || slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(withoutSpace(source), text) })
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

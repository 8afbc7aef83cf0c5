package editor

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// plainLines undoes, or foresees, what a browser does to the text of an input.
var plainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\ufffd")

func jsonText(text string) json.RawMessage {
	quoted, _ := wire.Marshal(text) // any text can be written
	return quoted
}

func jsonList(items []json.RawMessage) json.RawMessage {
	list, _ := wire.Marshal(items) // each is valid
	return list
}

// textOf is how an input shows a value. A list has an item on each line, if it can be read back so.
func (s *shape) textOf(value json.RawMessage) string {
	var text string
	var items []json.RawMessage
	switch {
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		if read, _ := s.valueOf(text); !s.takesAnything() || bytes.HasPrefix(read, []byte(`"`)) && !json.Valid([]byte(text)) {
			return plainLines.Replace(text)
		}
	case s.Items != nil && json.Unmarshal(value, &items) == nil:
		lines := make([]string, len(items))
		for i, item := range items {
			lines[i] = s.Items.textOf(item)
		}
		text = strings.Join(lines, "\n")
		if read, _ := s.valueOf(text); bytes.Equal(read, value) {
			return text
		}
	}
	if len(value) > shortJSON {
		return pretty(value)
	}
	return string(value)
}

const shortJSON = 40

// valueOf reads an input: nothing if it is empty, JSON where the shape takes that, and else text.
// Its error is for text that sets out to be an object or a list, and is not.
func (s *shape) valueOf(text string) (json.RawMessage, error) {
	trimmed := strings.TrimSpace(text)
	if text == "" || (trimmed == "" && !s.is("string")) {
		return nil, nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, []byte(text))
	switch value := compact.Bytes(); {
	case err == nil && s.takes(value) && (value[0] != '"' || s.takesAnything()):
		return value, nil
	case s.Items != nil:
		var items []json.RawMessage
		for line := range strings.SplitSeq(text, "\n") {
			if strings.TrimSpace(line) != "" {
				item, _ := s.Items.valueOf(line)
				items = append(items, item)
			}
		}
		return jsonList(items), nil
	case err != nil && strings.IndexAny(trimmed, "{[") == 0 && !strings.HasPrefix(trimmed, "{{") && s.takes([]byte(trimmed)):
		return jsonText(text), err
	}
	return jsonText(text), nil
}

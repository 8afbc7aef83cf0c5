package expr

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestJSONOfTooManyValuesIsRefused(t *testing.T) {
	tooMany := "[" + strings.Repeat("{},", maxJSONValues) + "{}]"
	if _, err := ReadJSON([]byte(tooMany)); err == nil || !strings.Contains(err.Error(), "1000000") {
		t.Errorf("got %v", err)
	}
	commas := strings.Repeat(",", 2*maxJSONValues)
	if got, err := ReadJSON([]byte(`"` + commas + `"`)); err != nil || got != commas {
		t.Errorf("a long text was not read: %v", err)
	}
}

// FuzzFromJSON holds FromJSON to the standard library's reading.
func FuzzFromJSON(f *testing.F) {
	for _, text := range []string{
		`{"a":1,"a":{"b":[]},"c":{}}`, `[1, 0.5, 1e999, -0, 0.50000000000000000000, 12345678901234567890]`, `["\ud83d\u0041", true, null]`,
		"\"a\xff\xfeb\"", `{"a":1} trailing`, `12x`, `[1,]`, `{"a"}`, `{1:2}`, `[`, `]`, ``, `[}`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		var want any
		_ = decoder.Decode(&want) // what is not JSON is nil
		if got := FromJSON(data); !reflect.DeepEqual(got, withNumbers(want)) {
			t.Errorf("%q: got %#v, want %#v", data, got, want)
		}
	})
}

func withNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = withNumbers(item)
		}
	case []any:
		for i, item := range value {
			value[i] = withNumbers(item)
		}
	case json.Number:
		return numberOf(value.String())
	}
	return value
}

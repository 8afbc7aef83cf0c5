package wire

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMarshalKeepsPayloadBytes(t *testing.T) {
	payload := json.RawMessage("{ \"n\": 9007199254740993,\n\"s\": \"<é\\u00e9>\" }")
	for _, v := range []any{
		NewTask{Payload: payload}, TaskEdit{Payload: payload}, Completion{Result: payload}, Task{Payload: payload}, Task{Result: payload},
		TaskBatch{Tasks: []NewTask{{}, {Payload: payload}}}, List[Task]{Items: []Task{{Payload: payload}}, Next: "x"},
	} {
		if got, err := Marshal(v); err != nil || !json.Valid(got) || !strings.Contains(string(got), string(payload)) {
			t.Errorf("%T gave %s, %v", v, got, err)
		}
	}
}

func TestMarshalRefusesAPayloadThatIsNotOneValue(t *testing.T) {
	if got, err := Marshal(NewTask{Payload: json.RawMessage(`1, "target": "other"`)}); err == nil {
		t.Errorf("got %s", got)
	}
}

func TestEncodings(t *testing.T) {
	for want, v := range map[string]any{
		`{"items":[]}`:               List[Task]{},
		`{"labels":{}}`:              TaskEdit{Labels: map[string]string{}},
		`"2027-03-01T01:00:00.000Z"`: Time{time.Date(2027, 3, 1, 9, 0, 0, 0, time.FixedZone("", 8*3600))},
		`"0ms"`:                      DurationOf(0),
		`"1ms"`:                      DurationOf(time.Nanosecond),
		`"1d1h30m5ms"`:               DurationOf(25*time.Hour + 30*time.Minute + 5*time.Millisecond),
	} {
		if got, err := Marshal(v); string(got) != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestStringsTakeOneOrMany(t *testing.T) {
	for text, want := range map[string]Strings{`"a"`: {"a"}, `["a","b"]`: {"a", "b"}, `7`: nil} {
		var got Strings
		if err := json.Unmarshal([]byte(text), &got); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
}

func TestDefinitionKeepsItsDocument(t *testing.T) {
	const text = `{"kind":"Target","name":"orders","n":9007199254740993}`
	var d Definition
	if err := json.Unmarshal([]byte(text), &d); err != nil || d.Name != "orders" {
		t.Fatalf("got %+v, %v", d, err)
	}
	if got, err := Marshal(d); string(got) != text {
		t.Errorf("got %s, %v", got, err)
	}
}

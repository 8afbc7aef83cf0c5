package strictjson

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/wire"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

var faults = []struct {
	body          string
	status        int
	start, remedy string
}{
	{`{"tasks": [{}, {"when": 1}]}`, 422, "tasks[1].when: ", "use id, target, at"},
	{`{"Tasks": []}`, 422, "Tasks: ", "use tasks"},
	{`{"tasks": [{"id": 7}]}`, 422, "tasks[0].id: ", "put it in quotes"},
	{`{"tasks": {}}`, 422, "tasks: ", "a list"},
	{`{"tasks": [{"id": "a", "id": "b"}]}`, 400, "tasks[0].id: ", "twice"},
	{`{"tasks": [{"id": "a\u0000"}]}`, 422, "tasks[0].id: ", "NUL"},
	{`{"tasks": [{"payload": {"a": ["\u0000"]}}]}`, 422, "tasks[0].payload.a[0]: ", "NUL"},
	{`{"tasks": [{"labels": {"\u0000": ""}}]}`, 422, `tasks[0].labels.\u0000: `, "NUL"},
	{"{\"tasks\": [{\"id\": \"\x00\"}]}", 400, "tasks[0].id: ", "not valid"},
	{"{\"tasks\": [{\"payload\": \"\xff\"}]}", 400, "tasks[0].payload: ", "UTF-8"},
	{`{"tasks": [{"id": "\ud800 alone"}]}`, 400, "tasks[0].id: ", "UTF-8"},
	{`{"tasks": [{"payload": ` + nested(10_000) + `}]}`, 422, "tasks[0].payload[0]", "flatten"},
	{`{"tasks": [`, 400, "tasks", "ends too soon"},
	{`{} {}`, 400, "the JSON", "not valid"},
	{`[]`, 400, "the body", "an object"},
}

func TestDecodeNamesTheFault(t *testing.T) {
	for _, c := range faults {
		p, ok := errors.AsType[*wire.Problem](Decode([]byte(c.body), new(wire.TaskBatch)))
		if !ok || p.Status != c.status || !strings.HasPrefix(p.Detail, c.start) || !strings.Contains(p.Detail, c.remedy) {
			t.Errorf("%.60q: got %+v", c.body, p)
		}
	}
}

func TestDecodeKeepsAPayload(t *testing.T) {
	for _, payload := range []string{`{ "n":  9007199254740993 }`, `"\\u0000"`, `"\"` + nested(100) + `"`, nested(64)} {
		var batch wire.TaskBatch
		if err := Decode([]byte("\ufeff"+`{"tasks": [{"payload": `+payload+`}]}`), &batch); err != nil {
			t.Fatalf("%s: %v", payload, err)
		}
		if got := batch.Tasks[0].Payload; string(got) != payload || CheckDepth("payload", got) != nil {
			t.Errorf("got %s, want %s", got, payload)
		}
	}
	for _, payload := range []string{nested(65), `["", "\\", "\\\"]", ` + nested(64) + `]`} {
		if CheckDepth("payload", []byte(payload)) == nil {
			t.Errorf("65 levels were taken: %.20s", payload)
		}
	}
}

func TestAtMost(t *testing.T) {
	tooMany := problem.Field("tasks", "too many")
	for limit, want := range map[int]error{1: tooMany, 2: nil} {
		if err := Decode([]byte(`{"tasks": [{}, {}]}`), new(wire.TaskBatch), AtMost[wire.NewTask](limit, tooMany)); !errors.Is(err, want) {
			t.Errorf("limit %d: got %v", limit, err)
		}
	}
}

func TestMerge(t *testing.T) {
	got, err := Merge(struct{}{}, map[string]int{"b": 1, "a": 2}, struct{}{}, map[string]int{"c": 3})
	if string(got) != `{"a":2,"b":1,"c":3}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func FuzzDecodeRefusesOrKeepsCleanText(f *testing.F) {
	f.Add(`{"tasks": [{"id": "a", "payload": [1, "\\"]}]}`)
	for _, c := range faults {
		f.Add(c.body[:min(len(c.body), 200)])
	}
	f.Fuzz(func(t *testing.T, body string) {
		var batch wire.TaskBatch
		if err := Decode([]byte(body), &batch); err != nil {
			if p, ok := errors.AsType[*wire.Problem](err); !ok || p.Status/100 != 4 || !utf8.ValidString(p.Detail) {
				t.Errorf("got %#v", err)
			}
			return
		}
		text, err := wire.Marshal(batch)
		if err != nil || !utf8.Valid(text) || indexNUL(text) >= 0 {
			t.Errorf("took %q, %v", text, err)
		}
	})
}

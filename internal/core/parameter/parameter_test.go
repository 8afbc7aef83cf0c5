package parameter_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const timeout = `{"type": "duration", "values": {"default": "30m", "flash": "5m", "7": "2h"}, "min": "1m", "max": "24h"}`

var (
	admin  = audit.Actor{Namespace: "default", Name: "admin"}
	editor = audit.Actor{Namespace: "default", Name: "editor", Limited: true}
)

type fixture struct{ *tasktest.Fixture }

func each(t *testing.T, test func(t *testing.T, f fixture)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		f := fixture{tasktest.New(t, kind(t), new(storetest.Clock))}
		f.Catalog = catalog.New(f.DB, map[wire.Kind]catalog.Kind{
			wire.KindTarget: task.TargetKind{Kind: f.Kind}, wire.KindParameter: parameter.Kind{},
		})
		f.Must(f.save(admin, "timeout", timeout))
		test(t, f)
	})
}

func key(name string) catalog.Key { return catalog.Key{Kind: wire.KindParameter, Name: name} }

func (f fixture) save(actor audit.Actor, name, document string) error {
	_, _, err := f.Catalog.Save(f.T.Context(), actor, key(name), []byte(document), 0)
	return err
}

func timeoutWith(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(timeout) }

func expect(t *testing.T, err error, status int, text string) {
	t.Helper()
	if tasktest.Status(err) != status || (err != nil && !strings.Contains(err.Error(), text)) {
		t.Errorf("got %v (%d), want %d and %q", err, tasktest.Status(err), status, text)
	}
}

func TestFaultsNameTheKeyAndTheBound(t *testing.T) {
	for document, want := range map[string]string{
		timeoutWith(`"5m"`, `"59s"`):                               "values.flash: is 59s, below the min of 1m",
		timeoutWith(`"2h"`, `"25h"`):                               "values.7: is 25h, above the max of 24h",
		timeoutWith(`"5m"`, `5`):                                   "values.flash: must be a duration",
		timeoutWith(`"5m"`, `"-5m"`):                               "values.flash",
		timeoutWith(`"5m"`, `null`):                                "values.flash: must be a duration",
		timeoutWith(`"24h"`, `"1s"`):                               "max: is below min",
		timeoutWith(`default`, `usual`):                            "values.default: is required",
		timeoutWith(`flash`, ``):                                   "the key",
		timeoutWith(`duration`, `length`):                          "type: must be duration, integer",
		`{"type": "int", "values": {"default": 1.5}}`:              "must be a whole number",
		`{"type": "int", "values": {"default": -1}, "min": 0}`:     "below the min of 0",
		`{"type": "number", "values": {"default": 1e999}}`:         "must be a number",
		`{"type": "number", "values": {"default": 1.5}, "max": 1}`: "above the max of 1",
		`{"type": "bool", "values": {"default": "true"}}`:          "must be true or false",
		`{"type": "string", "values": {"default": 1}}`:             "must be text",
		`{"type": "text", "values": {"default": "a"}, "min": "a"}`: "min: is only for",
	} {
		_, _, err := parameter.Kind{}.Check("default", []byte(document), nil)
		expect(t, err, 422, want)
	}
}

func TestLookup(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Must(f.save(admin, "n", `{"type": "int", "values": {"default": 9007199254740993}}`))
		f.Must(f.save(admin, "x", `{"type": "number", "values": {"default": 2}}`))
		f.Must(f.save(admin, "on", `{"type": "bool", "values": {"default": true, "b": false}}`))
		f.Must(f.save(admin, "word", `{"type": "string", "values": {"default": ""}}`))
		f.Must(f.save(admin, "gone", timeout))
		f.Must(f.Catalog.Delete(t.Context(), admin, key("gone"), 0))
		var all *catalog.Snapshot[parameter.Parameter]
		f.Must(f.DB.Read(t.Context(), func(tx *store.Tx) (err error) {
			all, err = parameter.NewDirectory().Current(tx)
			return err
		}))
		for _, c := range []struct {
			want any // nil for an error
			args []any
		}{
			{30 * time.Minute, []any{"timeout"}}, {30 * time.Minute, []any{"timeout", nil}}, {30 * time.Minute, []any{"timeout", "other"}},
			{5 * time.Minute, []any{"timeout", "flash"}}, {2 * time.Hour, []any{"timeout", 7}}, {2 * time.Hour, []any{"timeout", 7.0}},
			{9007199254740993, []any{"n"}}, {2.0, []any{"x"}}, {false, []any{"on", "b"}}, {"", []any{"word"}},
			{nil, []any{"gone"}}, {nil, []any{"never"}}, {nil, nil}, {nil, []any{1}}, {nil, []any{"n", []any{}}}, {nil, []any{"n", 1, 2}},
		} {
			if got, err := parameter.Lookup(all, "default")(c.args...); got != c.want || (err != nil) != (c.want == nil) {
				t.Errorf("param%v is %v, %v; want %v", c.args, got, err, c.want)
			}
		}
		if _, err := parameter.Lookup(all, "other")("timeout"); err == nil {
			t.Error("another namespace sees the parameter")
		}
	})
}

func TestAnEditorChangesOnlyValuesAndIsLogged(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		ctx := t.Context()
		apply := func(document string) error {
			_, err := f.Catalog.Apply(ctx, editor, wire.Apply{Documents: []json.RawMessage{json.RawMessage(document)}})
			return err
		}
		rollback := func(version int64) error {
			_, err := f.Catalog.Rollback(ctx, editor, key("timeout"), version, 0)
			return err
		}
		named := func(document string) string { return `{"kind": "Parameter", "name": "timeout", ` + document[1:] }

		f.Must(f.save(editor, "timeout", timeoutWith(`"30m"`, `"45m"`, `flash`, `sale`)))
		log, err := audit.List(ctx, f.DB, "default", wire.AuditQuery{}, wire.Page{})
		f.Must(err)
		const detail = "values.default from 30m to 45m, values.flash removed (it was 5m), values.sale set to 5m"
		if got := log.Items[0]; got.Actor != "editor" || got.Detail != detail {
			t.Errorf("logged %+v", got)
		}
		log, err = audit.List(i18n.WithReader(ctx, i18n.Chinese), f.DB, "default", wire.AuditQuery{}, wire.Page{})
		f.Must(err)
		const inChinese = "values.default：30m → 45m；values.flash 已删除（原为 5m）；values.sale 设为 5m"
		if got := log.Items[0]; got.Detail != inChinese || got.DetailCode != "parameter.changed" {
			t.Errorf("logged %+v", got)
		}
		f.Must(rollback(1))
		f.Must(apply(named(timeoutWith(`"5m"`, `"1m"`, `"24h"`, `"1d"`))))

		const bounds = "only an admin may change a parameter's type, min or max"
		expect(t, f.save(editor, "timeout", timeoutWith(`"24h"`, `"48h"`)), 403, bounds)
		expect(t, f.save(editor, "timeout", timeoutWith(`, "min": "1m"`, ``)), 403, bounds)
		expect(t, apply(named(`{"type": "text", "values": {"default": "a"}}`)), 403, bounds)
		expect(t, f.save(editor, "new", timeout), 403, "create a parameter")
		expect(t, f.Catalog.Delete(ctx, editor, key("timeout"), 0), 403, "delete a parameter")
		expect(t, apply(`{"kind": "Target", "name": "t"}`), 403, "only an admin may save targets")

		f.Must(f.save(admin, "timeout", timeoutWith(`"24h"`, `"3h"`)))
		expect(t, rollback(1), 403, bounds)
		f.Must(f.Catalog.Delete(ctx, admin, key("timeout"), 0))
		expect(t, rollback(0), 403, "create a parameter")
	})
}

func TestATaskTakesItsDelayFromAParameter(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Define("t")
		order := func(id, name, key string) wire.NewTask {
			return wire.NewTask{ID: id, Target: "t", AfterParameter: wire.ParameterKey{Name: name, Key: key}}
		}
		create := func(task wire.NewTask) error {
			_, _, err := f.Tasks.Create(i18n.English, f.Caller, task)
			return err
		}
		f.Must(create(order("early", "timeout", "flash")))
		f.Must(f.save(editor, "timeout", timeoutWith(`"5m"`, `"10m"`)))
		f.Must(create(order("early", "timeout", "flash")))
		_, err := f.Tasks.CreateBatch(t.Context(), f.Caller, wire.TaskBatch{Tasks: []wire.NewTask{
			order("late", "timeout", "flash"), order("usual", "timeout", "other"), order("rebooked", "timeout", ""),
		}})
		f.Must(err)
		_, _, err = f.Tasks.Replace(t.Context(), f.Call("rebooked"), order("", "timeout", "7"))
		f.Must(err)
		for id, want := range map[string]time.Duration{
			"early": 5 * time.Minute, "late": 10 * time.Minute, "usual": 30 * time.Minute, "rebooked": 2 * time.Hour,
		} {
			if task := f.Get(id); task.DueAt.Sub(task.CreatedAt.Time).Round(time.Minute) != want {
				t.Errorf("%s was made at %s and is due at %s, not %s later", id, task.CreatedAt, task.DueAt, want)
			}
		}

		expect(t, create(order("early", "timeout", "")), 409, "different request")
		expect(t, create(wire.NewTask{ID: "usual", Target: "t", After: "0s"}), 409, "different request")
		both := order("x", "timeout", "")
		both.After = "1s"
		expect(t, create(both), 422, "cannot stand beside")
		expect(t, create(order("x", "", "flash")), 422, "is required")
		f.Must(f.save(admin, "n", `{"type": "integer", "values": {"default": 1}}`))
		expect(t, create(order("x", "n", "")), 422, "has the type integer")

		f.Must(f.Catalog.Delete(t.Context(), admin, key("timeout"), 0))
		f.Must(create(order("early", "timeout", "flash")))
		expect(t, create(order("x", "timeout", "")), 422, "after_parameter.name: there is no parameter")
		_, _, err = f.Tasks.Replace(t.Context(), f.Call("early"), order("", "timeout", "flash"))
		expect(t, err, 422, "there is no parameter")
	})
}

package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// stores wants each of these texts in a definition as the API gives it.
func (s *site) stores(kind wire.Kind, name string, texts ...string) {
	s.t.Helper()
	document := string(must(s.api.Definition(s.t.Context(), kind, name)).Document)
	for _, text := range texts {
		if !strings.Contains(document, text) {
			s.t.Errorf("%s lacks %s", document, text)
		}
	}
}

func TestAnEditorChangesATimeout(t *testing.T) {
	s := start(t)
	editor := s.as(wire.Editor)
	editor.get("/parameters").is(http.StatusOK, "No parameters yet")
	s.apply(`{"kind": "Parameter", "name": "timeout", "description": "<script>\"x\"", "type": "duration", "min": "1m", "max": "24h",
		"values": {"default": "30m", "flash": "5m", "<b>\"": "90500ms"}}`,
		`{"kind": "Parameter", "name": "most", "type": "integer", "values": {"default": 9007199254740993}}`,
		`{"kind": "Parameter", "name": "open", "type": "boolean", "values": {"default": true}}`,
		`{"kind": "Parameter", "name": "note", "type": "text", "values": {"default": "a\r\nb"}}`)
	list := editor.get("/parameters").is(http.StatusOK, `<script>"x"`, "from 1 minute to 1 day", "now 5 minutes", "now 90500ms").
		lacks("new/parameters")
	if strings.Contains(list.body, `<script>"`) || strings.Contains(list.body, "<b>") {
		t.Error("markup got into the page")
	}
	flash := func(version, was, value string, more ...string) page {
		return editor.post("/parameters/timeout", append([]string{"version", version, "next", "parameters",
			"key", "default", "was", "30m", "value", "30m", "key", "flash", "was", was, "value", value}, more...)...)
	}
	for _, bad := range []string{"30s", "25h", "10", "soon", ""} {
		flash("1", "5m", bad).is(http.StatusUnprocessableEntity, `aria-describedby="timeout_2_fault" value="`+bad+`"`,
			`id="timeout_2_fault">Must be a length of time from 1 minute to 1 day. Write 90s`)
	}
	flash("1", "5m", "9m", "new_key", "flash", "new_value", "7m").
		is(http.StatusUnprocessableEntity, "there already", `value="9m"`, `value="7m"`)
	flash("1", "5m", "5m", "new_value", "7m").is(http.StatusUnprocessableEntity, "Give the key")
	flash("1", "5m", "5m", "new_key", "vip", "new_value", "2d").is(http.StatusUnprocessableEntity, `id="timeout_new_fault"`, `value="vip"`)
	saved := flash("1", "5m", " 10m", "max", "9d").
		is(http.StatusOK, "in force now: flash is 10 minutes", "Last changed by editor")
	if saved.place != "/parameters" {
		t.Errorf("ended at %s", saved.place)
	}

	editor.post("/parameters/timeout", "version", "1", "key", "default", "was", "30m", "value", "40m",
		"key", "flash", "was", "5m", "value", "5m").
		is(http.StatusPreconditionFailed, "Someone else has changed this", `value="40m"`, "now 10 minutes", `name="version" value="2"`).
		lacks(`value="5m"`)
	s.stores(wire.KindParameter, "timeout", `"flash":"10m"`, `"default":"30m"`, `"max":"24h"`, `"version":2`)
	flash("2", "10m", "10m", "remove", "flash", "new_key", "vip", "new_value", "1h").
		is(http.StatusOK, "flash is removed; vip is 1 hour").lacks(`value="flash"`)

	editor.post("/parameters/most", "version", "1", "new_key", "a", "new_value", "1.5").
		is(http.StatusUnprocessableEntity, `_fault">Must be a whole number.`)
	for name, want := range map[string][2]string{
		"most": {"7", `{"a":7,"default":9007199254740993}`}, "open": {"false", `"a":false`}, "note": {"7", `{"a":"7","default":"a\r\nb"}`},
	} {
		editor.post("/parameters/"+name, "version", "1", "new_key", "a", "new_value", want[0]).is(http.StatusOK)
		s.stores(wire.KindParameter, name, want[1])
	}

	viewer := s.as(wire.Viewer)
	viewer.get("/parameters/timeout").is(http.StatusOK, "30 minutes").lacks(`name="value"`)
	viewer.post("/parameters/timeout", "version", "3", "new_key", "a", "new_value", "1h").is(http.StatusForbidden)
}

func TestAParametersFormOffersEachTypeOnce(t *testing.T) {
	start(t).as(wire.Admin).get("/new/parameters").
		is(http.StatusOK, `value="integer"`, `value="text"`, `value="boolean"`).lacks(`value="int"`, `value="string"`, `value="bool"`)
}

func TestTheSwitchPausesAndResumes(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Schedule", "name": "nightly", "cron": "0 0 1 1 *", "zone": "UTC", "target": "inbox"}`)
	operator, editor := s.as(wire.Operator), s.as(wire.Editor)
	for kind, name := range map[wire.Kind]string{wire.KindTarget: "inbox", wire.KindSchedule: "nightly", wire.KindAlert: "missed"} {
		place := "/" + kind.Collection() + "/" + name
		editor.post(place + "/pause").is(http.StatusForbidden)
		operator.post(place+"/pause", "next", "tasks").is(http.StatusOK, name+" is paused.")
		s.stores(kind, name, `"paused":true`)
		operator.post(place+"/resume", "next", "tasks").is(http.StatusOK, name+" is on again.")
		if d := must(s.api.Definition(t.Context(), kind, name)); strings.Contains(string(d.Document), `"paused":true`) {
			t.Errorf("still paused: %s", d.Document)
		}
	}
}

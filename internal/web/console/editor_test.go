package console_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/wire"
)

// holds wants a definition at a version, with exactly these fields.
func (s *site) holds(kind wire.Kind, name string, version int64, fields string) {
	s.t.Helper()
	d := must(s.api.Definition(s.t.Context(), kind, name))
	if differs := cmp.Diff(ownFields([]byte(fields)), ownFields(d.Document)); differs != "" || d.Version != version {
		s.t.Errorf("%s is at version %d, want %d\n%s", name, d.Version, version, differs)
	}
}

func ownFields(document []byte) (fields map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	must(0, decoder.Decode(&fields))
	for _, name := range []string{"kind", "name", "version", "updated_at", "updated_by", "updated_as", "status"} {
		delete(fields, name)
	}
	return fields
}

const signingKey = "whsec_c2lnbmluZy1rZXktb2YtdGhlLXRlc3QtMDEyMzQ1Njc4OQ=="

// awkward are definitions whose values an input cannot hold as they are.
var awkward = []string{
	`{"kind":"Target","name":"hook","type":"http","url":"https://u:hidden-1@example.com/?token=hidden-2",
		"idempotent":false,"preview":true,"retry":{},
		"secret":["` + signingKey + `","` + signingKey + `"],"headers":{"X-A.b":"hidden-3","X-Empty":""},
		"then":[{"target":"inbox","payload":null},{"target":"inbox","payload":"007"},
			{"target":"inbox","payload":"7"},{"target":"inbox","payload":""},
			{"target":"inbox","payload":"[{{ id }}]"},
			{"target":"inbox","payload":{"z":12345678901234567890.10,"a":"</textarea><script>\u2028é","m":[]}}]}`,
	`{"kind":"Target","name":"queue","type":"kafka","brokers":["127.0.0.1:1"],"topic":"007","tls":{},"paused":true}`,
	`{"kind":"Policy","name":"催办","title":" \"><script>x</script> ","body":"\n a\r\nb\rc\n\n","tracking":false,
		"steps":[{"before":"1d","at":"09:00","title":"true"},{"overdue":"1h","escalate":true}]}`,
	`{"kind":"Parameter","name":"codes","type":"text",
		"values":{"default":"007","a":"7","b":"true","c":"","d":"\"q\"","e":"x\r\ny"," k ":"[1"}}`,
	`{"kind":"Parameter","name":"share","type":"number","min":0,"values":{"default":1.50,"big":1e3}}`,
	`{"kind":"Calendar","name":"days","holidays":["2030-05-01","2030-06-01..2030-06-03"],"years":[2030]}`,
}

func TestSavingWithoutAnEditChangesNothing(t *testing.T) {
	s := start(t)
	s.apply(awkward...)
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	demo := strings.NewReplacer("RECEIVER", receiver.URL, "SIGNING_KEY", signingKey).
		Replace(string(must(os.ReadFile("../../app/demo/definitions.yaml"))))
	must(s.api.Apply(t.Context(), wire.Apply{Documents: must(manifest.Read("demo", strings.NewReader(demo))).Documents()}))
	admin := s.as(wire.Admin)
	for _, kind := range wire.Kinds() {
		for _, d := range must(s.api.Definitions(t.Context(), kind, wire.Page{})).Items {
			admin.savesUnchanged(d.Header)
		}
	}
}

func (v *visitor) savesUnchanged(d wire.Header) {
	v.t.Helper()
	form := v.editor("/" + d.Kind.Collection() + "/" + d.Name + "/edit")
	form.lacks("hidden-", signingKey, `name="yaml"`)
	if strings.Contains(form.body, "<script>") {
		v.t.Errorf("%s has a definition's text as markup", form.place)
	}
	form.save()
	text := form.press("yaml", http.StatusOK)
	text.lacks("hidden-", signingKey)
	text.save()
	text.press("form", http.StatusOK).save()
	if now := must(v.api.Definition(v.t.Context(), d.Kind, d.Name)); now.Version != d.Version {
		v.t.Errorf("%s %s has a new version: %s", d.Kind, d.Name, now.Document)
	}
}

// The examples name secrets and databases that only their own servers have, so here they go through the form without being saved.
func TestTheFormHoldsEveryExample(t *testing.T) {
	admin := start(t).as(wire.Admin)
	files := must(filepath.Glob("../../../examples/*/*.yaml"))
	if len(files) == 0 {
		t.Fatal("there are no examples")
	}
	for _, file := range files {
		for _, document := range must(manifest.Load(file)).Documents() {
			var d wire.Header
			must(0, json.Unmarshal(document, &d))
			text := admin.editor("/new/"+d.Kind.Collection()+"?yaml=true").fill("yaml", string(must(manifest.YAML(document)))).
				press("form", http.StatusOK).press("yaml", http.StatusOK).values.Get("yaml")
			back := must(manifest.Read(file, strings.NewReader(text))).Documents()[0]
			if differs := cmp.Diff(ownFields(document), ownFields(back)); differs != "" {
				t.Errorf("%s: %s\n%s", file, d.Name, differs)
			}
		}
	}
}

func TestAnEditorWritesAPolicy(t *testing.T) {
	s := start(t)
	editor := s.as(wire.Editor)
	form := editor.editor("/new/policies").fill("name", "007", "steps[0].before", "9d", "body", "Dear {{ to }},\n\n  pay.\n").
		press("add steps", 200).fill("steps[1].before", "soon", "steps[1].at", "09:00").
		press("add steps", 200).fill("steps[2].overdue", "1d", "steps[2].escalate", "true", "tracking", "false").
		press("remove steps[0]", 200).press("save", 422, "soon").marks("steps[0].before")

	text := form.press("yaml", 200).press("save", 422, "line 8: steps[0].before").marks("yaml")
	good := strings.Replace(strings.Replace(text.values.Get("yaml"), "soon", "3d", 1), `"09:00"`, "09:00", 1)
	text.fill("yaml", good+"colour: red\n").press("form", 422, "colour: is not a field", "colour: red").
		fill("yaml", good+"---\n"+good).press("save", 422, "must hold one definition").
		fill("yaml", "steps: [\n\tx: : y").press("form", 422, "line 2: not valid YAML").
		fill("yaml", good).press("form", 200).save()
	const saved = `{"body":"Dear {{ to }},\n\n  pay.\n","tracking":false,
		"steps":[{"before":"3d","at":"09:00"},{"overdue":"1d","escalate":true}]}`
	s.holds(wire.KindPolicy, "007", 1, saved)

	again := editor.editor("/new/policies").fill("steps[0].before", "1h").press("save", 422).marks("name")
	again.fill("name", "007").press("save", 409, "is taken").marks("name")
	for _, name := range []string{"a/b", "..", "a?b#c"} {
		again.fill("name", name).press("save", 422).marks("name")
	}
	s.holds(wire.KindPolicy, "007", 1, saved)

	editor.with("duly_language", "zh").get("/policies/007/edit").is(200, "提醒步骤", "到期前多久发送。", `<option value="inbox">`)
	editor.get("/new/targets").is(403)
	editor.get("/new/parameters").is(403)
	viewer := s.as(wire.Viewer)
	viewer.get("/policies/007/edit").is(403)
	viewer.post("/policies/007/delete").is(403)
	viewer.post("/policies/007/rollback", "version", "1", "seen", "1").is(403)
}

func TestAnAdminMakesATargetAndEditsBesideItsSecrets(t *testing.T) {
	s := start(t)
	admin := s.as(wire.Admin)
	admin.get("/new/targets").is(200, "new/targets?type=kafka")
	admin.editor("/new/targets?type=http").fill("name", "hook", "url", "https://example.com/", "secret", signingKey, "retry.attempts", "3").
		press("add headers", 200).press("add headers", 200).press("add then", 200).
		fill("headers[0].key", "A", "headers[0].value", "1", "headers[1].key", "A",
			"then[0].target", "inbox", "then[0].payload", `{"a": }`).
		press("yaml", 422, "is given twice", "is not JSON").marks("headers[0].value headers[1].value then[0].payload").
		press("remove headers[1]", 200).fill("then[0].payload", `{"a": 1}`).save()
	admin.editor("/targets/hook/edit").fill("retry.attempts", "", "timeout", "5s").save()
	s.holds(wire.KindTarget, "hook", 2,
		`{"type":"http","url":"https://example.com/","secret":"********","headers":{"A":"********"},
		"timeout":"5s","then":[{"target":"inbox","payload":{"a":1}}]}`)
	s.apply(`{"kind":"Target","name":"hook","type":"http","url":"https://example.com/","secret":"` + signingKey + `","headers":{"A":"1"},
		"timeout":"5s","then":[{"target":"inbox","payload":{"a":1}}]}`)
	if d := must(s.api.Definition(t.Context(), wire.KindTarget, "hook")); d.Version != 2 {
		t.Error("the edit changed a secret")
	}

	admin.editor("/new/parameters").fill("name", "code", "type", "text", "values[0].value", "42").save()
	s.holds(wire.KindParameter, "code", 1, `{"type":"text","values":{"default":"42"}}`)
	s.as(wire.Editor).editor("/parameters/code/edit").fill("values[0].value", "true").save()
	s.holds(wire.KindParameter, "code", 2, `{"type":"text","values":{"default":"true"}}`)
	admin.editor("/parameters/code/edit").fill("type", "boolean").save()
	s.holds(wire.KindParameter, "code", 3, `{"type":"boolean","values":{"default":true}}`)
}

func TestAConcurrentEditIsShownAndNeverOverwrittenUnasked(t *testing.T) {
	s := start(t)
	s.apply(`{"kind":"Contact","name":"lin","zone":"UTC"}`)
	form := s.as(wire.Editor).editor("/contacts/lin/edit").fill("language", "zh")
	s.apply(`{"kind":"Contact","name":"lin","zone":"Asia/Dubai"}`)
	form = form.press("save", 412, "Someone else has changed", "<mark>Asia/Dubai</mark>").
		press("yaml", 200, "<mark>Asia/Dubai</mark>").press("save", 412)
	s.apply(`{"kind":"Contact","name":"lin","zone":"Asia/Tokyo"}`)
	form = form.press("save 2", 412, "<mark>Asia/Tokyo</mark>")
	s.holds(wire.KindContact, "lin", 3, `{"zone":"Asia/Tokyo"}`)
	form.press("save 3", 303)
	s.holds(wire.KindContact, "lin", 4, `{"zone":"UTC","language":"zh"}`)

	must(0, s.api.DeleteDefinition(t.Context(), wire.KindContact, "lin"))
	form = form.press("save", 412, "It was deleted")
	form.press("save 0", 303)
	form.press("save 0", 412)
	s.holds(wire.KindContact, "lin", 5, `{"zone":"UTC","language":"zh"}`)
}

func TestVersionsAreComparedRestoredAndDeleted(t *testing.T) {
	s := start(t)
	for _, title := range []string{"one", "<script>two", "three"} {
		s.apply(`{"kind":"Calendar","name":"days"}`,
			`{"kind":"Policy","name":"p","calendar":"days","title":"`+title+`","steps":[{"before":"1d"}]}`)
	}
	s.as(wire.Viewer).get("/policies/p/versions?from=1&to=3").is(200, "<mark>on</mark>e", "<mark>thre</mark>e").lacks("Go back to this")
	editor := s.as(wire.Editor)
	if p := editor.get("/policies/p/versions").is(200, "<script>two", "Go back to this"); strings.Contains(p.body, "<script>") {
		t.Error("a title is shown as markup")
	}
	editor.get("/policies/p/versions?from=1&to=9").is(404, "has no version 9")
	editor.post("/policies/p/rollback", "version", "1", "seen", "2").is(200, "Someone else has changed")
	editor.post("/policies/p/rollback", "version", "1", "seen", "3").is(200, "as it was in version 1")
	const first = `{"calendar":"days","title":"one","steps":[{"before":"1d"}]}`
	s.holds(wire.KindPolicy, "p", 4, first)

	editor.post("/calendars/days/delete").is(200, `is still used by Policy "p"`)
	editor.post("/policies/p/delete")
	editor.get("/policies/p/edit").is(404)
	editor.get("/policies/p/versions").is(200, "p is deleted")
	editor.post("/policies/p/rollback", "version", "4", "seen", "4").is(200).lacks("p is deleted")
	s.holds(wire.KindPolicy, "p", 5, first)
}

func TestThePreviewShowsWhatIsTypedAndSavesNothing(t *testing.T) {
	s := start(t)
	var reads atomic.Int32
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reads.Add(1)
		_, _ = w.Write([]byte(`[{"id":"invoice-7"}]`))
	}))
	defer source.Close()
	const policy = `"guard":{"url":"https://example.com/","headers":{"A":"********"}},"steps":[{"before":"1d"}]}`
	s.apply(`{"kind":"Policy","name":"p",`+strings.Replace(policy, wire.Masked, "hidden", 1),
		`{"kind":"Source","name":"erp","type":"http","url":"`+source.URL+`"}`,
		`{"kind":"Scan","name":"late","source":"erp","key":"id","request":{"path":"/","items":"body"},"action":{"target":"inbox"}}`)
	editor := s.as(wire.Editor)
	form := editor.editor("/policies/p/edit").fill("title", "Mind {{ 40 + 2 }}")
	typing := form.request("preview")
	typing.Header.Set("HX-Request", "true")
	editor.send(typing).is(200, "Mind 42").lacks("<form")
	form.press("yaml", 200, "Mind 42").press("form", 200).fill("steps[0].before", "soon").
		press("preview", 200, "nothing to show yet", "steps[0].before: ")
	s.holds(wire.KindPolicy, "p", 1, "{"+policy)

	scan := s.as(wire.Admin).editor("/scans/late/edit").press("yaml", 200)
	if scan.lacks("hx-post"); reads.Load() != 0 {
		t.Error("the source was read unasked")
	}
	scan.press("preview", 200, "invoice-7")
}

func TestTheEditorNamesWhatAChangeWouldBreak(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Source", "name": "shop", "type": "postgres", "dsn": "postgres://127.0.0.1:1/shop", "writable": true}`,
		`{"kind": "Target", "name": "close", "type": "sql", "source": "shop", "statements": [{"sql": "DELETE FROM orders"}]}`)
	s.as(wire.Admin).editor("/sources/shop/edit?yaml=true").fill("yaml", "type: postgres\ndsn: postgres://127.0.0.1:1/other\n").
		press("save", http.StatusConflict).is(http.StatusConflict, `would break Target "close"`, "127.0.0.1:1/other")
}

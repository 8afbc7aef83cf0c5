package server

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// leastOfEachType has, for each type of target, the settings that it cannot do without.
var leastOfEachType = map[string]string{
	"aliyun-sms": `,"access_key_id":"a","access_key_secret":"b","sign_name":"c","template_code":"d"`,
	"command":    `,"argv":["true"]`,
	"dingtalk":   `,"url":"http://127.0.0.1"`,
	"email":      `,"host":"127.0.0.1","from":"a@example.com"`,
	"feishu":     `,"url":"http://127.0.0.1"`,
	"feishu-app": `,"app_id":"a","app_secret":"b"`,
	"http":       `,"url":"http://127.0.0.1"`,
	"inbox":      ``,
	"kafka":      `,"brokers":["127.0.0.1:9092"],"topic":"a"`,
	"rabbitmq":   `,"url":"amqp://127.0.0.1","routing_key":"a"`,
	"redis":      `,"url":"redis://127.0.0.1","stream":"a"`,
	"slack":      `,"url":"http://127.0.0.1"`,
	"sql":        `,"source":"db","statements":[{"sql":"SELECT 1"}]`,
	"twilio":     `,"account_sid":"AC00000000000000000000000000000000","auth_token":"a","from":"b"`,
	"wecom":      `,"url":"http://127.0.0.1"`,
	"wecom-app":  `,"corp_id":"a","agent_id":1,"secret":"b"`,
}

// oldDocument is one as 1.0.0 stored it.
type oldDocument struct {
	kind     wire.Kind
	document string
	// refusal is part of what saving it now gives. It is empty for one that is still accepted.
	refusal string
	// A migration replaces the first text of each pair in changes with the second.
	changes []string
}

const (
	plainHTTP  = `"type":"http","url":"http://127.0.0.1"`
	sqlScan    = `"source":"db","query":"SELECT id FROM a","key":"id",`
	toTarget   = `"action":{"target":"t"}`
	toReminder = `"reminder":{"policy":"p","due_at":"{{ now }}","to":"lin","title":"a"}`
	oneStep    = `"steps":[{"before":"1d"}]`
	escape     = `write {{ '{{' }}`
)

var (
	escaped     = []string{"{{", "{{ '{{' }}"}
	escapedOnce = []string{"{a}", "{{ '{' }}a}", "{c}", "{{ '{' }}c}"}
)

func oldDocuments() []oldDocument {
	const targets, sources, scans, schedules = wire.KindTarget, wire.KindSource, wire.KindScan, wire.KindSchedule
	const slowRetry = `"retry":{"backoff":"1m","max_backoff":"10s"}`
	aliyun := `"type":"aliyun-sms"` + leastOfEachType["aliyun-sms"]
	all := []oldDocument{
		{targets, plainHTTP + `,` + slowRetry, "retry.backoff: is longer", []string{"1m", "10s"}},
		{targets, `"type":"http","url":"http://127.0.0.1/a?b=c#d"`, "url: has a #", []string{"#d", ""}},
		{targets, plainHTTP + `,"headers":{"X-A":"1","x-a":"2"}`, "headers.x-a: is the same header", []string{`"X-A":"1",`, ""}},
		{targets, `"type":"http","url":"http://a:b@127.0.0.1","headers":{"authorization":"c"}`, "would replace", []string{"a:b@", ""}},
		{targets, plainHTTP + `,"guard":{"url":"http://127.0.0.1#a"}`, "guard.url: has a #", []string{"#a", ""}},
		{targets, aliyun + `,"max_param_length":9`, "only with params", []string{`,"max_param_length":9`, ""}},
		{sources, plainHTTP + `,"tls":{"server_name":"a"}`, "tls: is given", []string{`,"tls":{"server_name":"a"}`, ""}},
		{sources, plainHTTP + `,"headers":{"X-A":"1","x-a":"2"}`, "is the same header", []string{`"X-A":"1",`, ""}},
		{schedules, `"every":"1h","target":"t",` + slowRetry, "retry.backoff: is longer", []string{"1m", "10s"}},
		{wire.KindPolicy, oneStep + `,"guard":{"url":"http://127.0.0.1#a"}`, "guard.url: has a #", []string{"#a", ""}},
		{
			wire.KindPolicy, oneStep + `,"guard":{"source":"db","query":"SELECT ':id', a::id WHERE b = :id"}`,
			"binds :id", []string{"= :id", "= :task_id"},
		},
		{scans, sqlScan + `"action":{"priority":"high",` + toReminder + `}`, "action.priority", []string{`"priority":"high",`, ""}},
		{scans, sqlScan + `"action":{` + toReminder + `,"recheck":false}`, "action.recheck", []string{`,"recheck":false`, ""}},
		{scans, `"source":"folder",` + toTarget + `,"timeout":"1m"`, "timeout: bounds", []string{`,"timeout":"1m"`, ""}},
		{
			scans, `"source":"api","request":{"path":"/?a={{ cursor }}&since=1","items":"body.a","cursor":"body.b"},"key":"id",` +
				`"changes":{"lookback":"1h"},` + toTarget, "changes.lookback", []string{`"lookback":"1h"`, ""},
		},

		// Braces in what has become a template.
		{targets, `"type":"http","url":"http://127.0.0.1/{{a}}?b={{{"`, escape, escaped},
		{
			targets, plainHTTP + `,"headers":{"A":"{{ id }}"},"guard":{"url":"http://127.0.0.1/{{ id }}","headers":{"B":"{{ id }}"}}`, "",
			escaped,
		},
		{wire.KindPolicy, oneStep + `,"guard":{"url":"http://127.0.0.1/{{a}}"}`, escape, escaped},
		{schedules, `"every":"1h","target":"t","payload":{"z":["<{{ name }}>"],"a":1.50,"b":9007199254740993}`, escape, escaped},
		{schedules, `"every":"1h","target":"t","payload":{"{{ a }}":"{{"}`, escape, []string{`:"{{"`, `:"{{ '{{' }}"`}},

		// Placeholders as other tools write them.
		{targets, `"type":"http","url":"http://127.0.0.1/{a}?b=${c}"`, "write {{ payload.a }}", escapedOnce},
		{targets, plainHTTP + `,"headers":{"A":"${a}"},"guard":{"url":"http://127.0.0.1/{c}"}`, "headers.A: has ${a}", escapedOnce},
		{wire.KindPolicy, oneStep + `,"guard":{"url":"http://127.0.0.1/{a}"}`, "guard.url: has {a}", escapedOnce},
		{
			schedules, `"every":"1h","target":"t","payload":{"${shard}":["${a}","day ${business_date}"]}`,
			"payload: has ${business_date}, which would be sent as it is; write {{ business_date }} for the value, " +
				"or ${{ '{' }}business_date}",
			[]string{"{business", "{{ '{' }}business"},
		},
		{sources, `"type":"http","url":"http://127.0.0.1/{a}"`, "", nil},

		// Braces in what is none.
		{targets, `"type":"command","argv":["echo","{{ id }}"],"env":{"A":"{{ id }}"},"dir":"/{{ id }}"`, "DULY_BUSINESS_DATE", escaped},
		{targets, `"type":"sql","source":"db","statements":[{"sql":"SELECT '{{ id }}'"}]`, "bind a field as :NAME", escaped},
		{targets, plainHTTP + `,"guard":{"source":"db","query":"SELECT '{{ id }}'"}`, "guard.query: is not a template", escaped},
		{targets, `"type":"slack","url":"http://127.0.0.1/{{ id }}/a"`, "url: is not a template", escaped},
		{targets, `"type":"dingtalk","url":"http://127.0.0.1","secret":"a{{b}}"`, escape, escaped},
		{sources, plainHTTP + `,"headers":{"A":"{{ now }}"}`, "headers.A: is not a template", escaped},
		{wire.KindModel, `"url":"http://127.0.0.1","model":"{{ a }}"`, "model: is not a template", escaped},
		{
			scans, `"source":"db","query":"SELECT id FROM a WHERE b = '{{ business_date }}'","key":"id",` + toTarget,
			":business_date", escaped,
		},
		{scans, `"source":"folder","files":["{{ business_date }}/*"],` + toTarget, "files: is not a template", escaped},

		// What was right stays as it is.
		{targets, plainHTTP + `,"completion":{"within":"1h"},"then":[{"target":"t","payload":{"a":"{{ id }}"}}]`, "", nil},
		{targets, `"type":"http","url":"http://a:b@127.0.0.1","retry":{"backoff":"2h"}`, "", nil},
		{targets, `"type":"redis","url":"redis://127.0.0.1","stream":"{{ id }}","key":"{{ id }}"`, "", nil},
		{targets, `"type":"kafka"` + leastOfEachType["kafka"] + `,"key":"{{ id }}"`, "", nil},
		{targets, `"type":"rabbitmq","url":"amqp://127.0.0.1","routing_key":"{{ id }}"`, "", nil},
		{targets, aliyun + `,"params":{"a":"{{ id }}"},"max_param_length":9`, "", nil},
		{targets, `"type":"command","argv":["docker","ps","--format","{{.Names}}"]`, "", nil},
		{wire.KindPolicy, oneStep + `,"title":"{{ title }}"`, "", nil},
		{scans, sqlScan + `"action":{"target":"t","payload":"{{ key }}","priority":"high","recheck":false},"timeout":"1m"`, "", nil},
		{
			scans, `"source":"api","request":{"path":"/?a={{ since }}","items":"body.a"},"key":"id",` +
				`"changes":{"column":"b","lookback":"1h"},` + toTarget, "", nil,
		},
	}
	for _, name := range slices.Sorted(maps.Keys(leastOfEachType)) {
		const completion = `,"completion":{"within":"1h"}`
		if name != "http" {
			document := `"type":"` + name + `"` + leastOfEachType[name] + completion
			all = append(all, oldDocument{targets, document, "completion: is only for an http target", []string{completion, ""}})
		}
	}
	return all
}

var admin = audit.Actor{Namespace: wire.DefaultNamespace, Name: "tester"}

// catalogAt opens a store, and gives it what the documents refer to.
func catalogAt(t *testing.T, address string) (*store.DB, *registry, *catalog.Catalog) {
	t.Helper()
	db, folder := storetest.Open(t, address, nil), t.TempDir()
	r := newRegistry(Config{AllowCommands: true, AllowFiles: []string{folder}}, db)
	tasks := task.NewService(db, r.targets.NewDirectory())
	r.scans.Start(scan.Config{DB: db, Tasks: tasks, Reminders: new(reminder.Service), Sources: r.pool})
	c := catalog.New(db, r.kinds)
	_, err := c.Apply(t.Context(), admin, wire.Apply{Documents: []json.RawMessage{
		[]byte(`{"kind":"Target","name":"t",` + plainHTTP + `}`),
		[]byte(`{"kind":"Contact","name":"lin"}`),
		[]byte(`{"kind":"Policy","name":"p",` + oneStep + `}`),
		[]byte(`{"kind":"Source","name":"api",` + plainHTTP + `}`),
		[]byte(`{"kind":"Source","name":"db","type":"postgres","dsn":"postgres://127.0.0.1/shop","writable":true}`),
		fmt.Appendf(nil, `{"kind":"Source","name":"folder","type":"files","path":%q}`, folder),
	}})
	must(t, err)
	return db, r, c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASettingThatWouldBeIgnoredIsRefused(t *testing.T) {
	_, r, c := catalogAt(t, storetest.SQLite(t))
	for name := range r.targets.Types {
		if _, listed := leastOfEachType[name]; !listed {
			t.Errorf("add the type %s to leastOfEachType", name)
		}
	}
	// These could be saved, and never worked, so no migration can keep them working.
	broken := []oldDocument{
		{kind: wire.KindScan, document: sqlScan + `"action":{"target":"{{ item.to }}"}`, refusal: "action.target: is not a template"},
		{
			kind: wire.KindScan, document: sqlScan + `"action":{"digest":{"via":"{{ item.to }}","line":"a"}}`,
			refusal: "via: is not a template",
		},
	}
	for i, old := range append(oldDocuments(), broken...) {
		_, _, err := c.Save(t.Context(), admin, catalog.Key{Kind: old.kind, Name: fmt.Sprint("d", i)}, []byte("{"+old.document+"}"), 0)
		if (err == nil) != (old.refusal == "") || (err != nil && !strings.Contains(err.Error(), old.refusal)) {
			t.Errorf("%s %s: got %v, want %q", old.kind, old.document, err, old.refusal)
		}
	}
}

// storeAsOld makes a store in the format of 1.0.0. Each definition, named d0, d1 and so on, has the same document in two versions.
func storeAsOld(t *testing.T, address string, documents []oldDocument) {
	t.Helper()
	db, err := engines.Open(t.Context(), address, store.Options{Format: 6})
	must(t, err)
	defer db.Close()
	must(t, db.Write(t.Context(), func(tx *store.Tx) error {
		add := func(kind wire.Kind, name, document string) {
			tx.Exec(`INSERT INTO definitions (namespace, kind, name, version, deleted, revision) VALUES ('default', $1, $2, 2, FALSE, 1)`,
				string(kind), name)
			for _, version := range []int64{1, 2} {
				tx.Exec(`INSERT INTO definition_versions (definition, version, document, saved_at, saved_by)
					SELECT id, $1, $2, 0, 'tester' FROM definitions WHERE name = $3`, version, "{"+document+"}", name)
			}
		}
		add(wire.KindSource, "folder", `"type":"files","path":"/"`)
		for i := range 90 { // so that the rest lie in two of the migration's pages
			add(wire.KindContact, fmt.Sprint("c", i), "")
		}
		for i, old := range documents {
			add(old.kind, fmt.Sprint("d", i), old.document)
		}
		return nil
	}))
}

func TestStoredSettingsAreMigratedInEveryVersion(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address, documents := kind(t), oldDocuments()
		storeAsOld(t, address, documents)
		db, _, c := catalogAt(t, address)
		for i, old := range documents {
			key := catalog.Key{Kind: old.kind, Name: fmt.Sprint("d", i)}
			want := "{" + strings.NewReplacer(old.changes...).Replace(old.document) + "}"
			if old.kind == wire.KindScan && !strings.Contains(want, toReminder) {
				want = strings.Replace(want, `"action":`, `"repeat":{"per":"item"},"action":`, 1)
			}
			if got := stored(t, db, key); string(got.Document) != want {
				t.Errorf("got  %s\nwant %s", got.Document, want)
			}
			// A new definition goes through every check, and an unchanged one through only some.
			if _, _, err := c.Save(t.Context(), admin, catalog.Key{Kind: key.Kind, Name: key.Name + "-copy"}, []byte(want), 0); err != nil {
				t.Errorf("%s: %v", want, err)
			}
			shown, err := c.Get(t.Context(), admin.Namespace, key)
			must(t, err)
			if _, effect, err := c.Save(t.Context(), admin, key, shown.Document, 0); err != nil || effect != wire.Unchanged {
				t.Errorf("saving %s again: %s, %v", shown.Document, effect, err)
			}
			if back, err := c.Rollback(t.Context(), admin, key, 1, 0); err != nil || back.Version != 2 {
				t.Errorf("rolling %s back: version %d, %v", want, back.Version, err)
			}
		}
	})
}

func stored(t *testing.T, db *store.DB, key catalog.Key) (d *catalog.Definition) {
	t.Helper()
	must(t, db.Read(t.Context(), func(tx *store.Tx) (err error) {
		d, err = catalog.FindLive(tx, admin.Namespace, key)
		return err
	}))
	return d
}

func TestStoredBracesGoOutAsBefore(t *testing.T) {
	t.Setenv("DULY_SECRET_KEY", "{g}")
	requests := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests <- r.RequestURI + " " + r.Header.Get("A")
	}))
	defer receiver.Close()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address := kind(t)
		document := `"type":"http","url":"` + receiver.URL + `/{{ id }}/{b}?a={{id}}&c=${d}",` +
			`"headers":{"A":"{{{ '{{' }} {{{e}}} {{ '{' }} ${f:1} ${secret.KEY}"}`
		storeAsOld(t, address, []oldDocument{{kind: wire.KindTarget, document: document}})
		db, r, _ := catalogAt(t, address)
		connection, err := r.targets.Connect(r.targets.Compile(stored(t, db, catalog.Key{Kind: wire.KindTarget, Name: "d0"})))
		must(t, err)
		defer connection.Close()
		if outcome := connection.Send(t.Context(), target.Delivery{TaskID: "1"}); outcome.Kind != wire.OutcomeAccepted {
			t.Fatalf("got %+v", outcome)
		}
		if got := <-requests; got != `/%7B%7B%20id%20%7D%7D/%7Bb%7D?a={{id}}&c=${d} {{{ '{{' }} {{{e}}} {{ '{' }} ${f:1} {g}` {
			t.Errorf("got %s", got)
		}
	})
}

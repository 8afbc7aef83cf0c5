package importer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is one namespace of a whole server.
type site struct {
	*testing.T
	api *client.Client
	url string
}

func TestImport(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		node := must(server.Start(t.Context(),
			server.Config{DB: kind(t), Listen: "127.0.0.1:0", AdminToken: "the-admin-token", EncryptionKey: storetest.Key,
				Log: slog.New(slog.DiscardHandler)}))
		ctx, stop := context.WithCancel(context.Background())
		stopped := make(chan error, 1)
		go func() { stopped <- node.Run(ctx) }()
		t.Cleanup(func() {
			if stop(); <-stopped != nil {
				t.Error("the server did not stop in good order")
			}
		})
		tests := map[string]func(site){
			"forms": everyFormGivesTheSameTasks, "bad-tasks": everyBadTaskIsListed, "interrupted": anInterruptedImportGoesOn,
			"changed": aChangedFileIsNoticed,
			"sheet":   anOrdinarySheetSetsReminders, "bad-reminders": everyBadReminderIsListed, "again": whatPeopleDidStands,
			"past":    thePastIsCounted,
			"headers": theRealColumnsAreTaken, "repeats": aCheckSeesRepeatsWithinItsBatch, "payloads": payloadsAreChecked,
			"same-id": anotherSheetsRowIsNotSwallowed, "unknown": unknownPeopleAreGathered, "sorted": sortingChangesNothing,
			"skip-past":   thePastCanBeSkipped,
			"unreachable": whoCannotBeReachedIsCounted, "rounded": roundedNumbersAreCounted, "leftovers": whatSpreadsheetsLeaveIsRead,
			"midnights": midnightsAreDays, "stored-midnights": storedMidnightsStay, "chinese": aReportIsInItsReadersLanguage,
		}
		maps.Copy(tests, importsAgain)
		maps.Copy(tests, readingsAgain)
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				must(client.New(node.URL(), "the-admin-token").CreateNamespace(t.Context(), wire.NewNamespace{Name: name}))
				api := client.New(node.URL(), "the-admin-token", client.WithNamespace(name))
				must(api.Apply(t.Context(), wire.Apply{Documents: []json.RawMessage{
					[]byte(`{"kind": "Target", "name": "orders", "type": "http", "url": "http://127.0.0.1:1", "preview": true}`),
					[]byte(`{"kind": "Policy", "name": "renewal", "steps": [{"before": "7d"}]}`),
					[]byte(`{"kind": "Policy", "name": "late", "steps": [{"overdue": "1d"}]}`),
					[]byte(`{"kind": "Contact", "name": "lin"}`), []byte(`{"kind": "Contact", "name": "13900000000"}`),
				}}))
				must(api.Inbox(t.Context(), "lin", wire.InboxQuery{}, wire.Page{})) // an inbox that nothing reads reaches nobody
				test(site{t, api, node.URL()})
			})
		}
	})
}

func options(fallback string) importer.Options {
	return importer.Options{Default: fallback, Options: sheet.Options{Zone: must(time.LoadLocation("Asia/Shanghai"))}}
}

func (s site) tasks(text string) importer.Import {
	return must(importer.Tasks(s.Context(), s.api, strings.NewReader(text), options("orders")))
}

func (s site) reminders(text string, update bool) importer.Import {
	o := options("renewal")
	o.Update = update
	return must(importer.Reminders(s.Context(), s.api, strings.NewReader(text), o))
}

// check wants these counts, and a bad row that begins with each of the texts.
func (s site) check(file importer.Import, want importer.Summary, bad ...string) importer.Columns {
	s.Helper()
	s.Cleanup(func() { _ = file.Close() })
	var listed []string
	got := must(file.Check(func(row *sheet.BadRow) { listed = append(listed, row.Error()) }, func(int) {}))
	want.Columns, want.Bad, want.ToRemember = got.Columns, len(bad), got.ToRemember
	if want.Import.Name == "" {
		want.Import = got.Import
	}
	if want.Rows = want.ToStore() + want.Existing + want.Finished + want.SkippedPast + want.Bad; !reflect.DeepEqual(got, want) {
		s.Fatalf("got %+v\nwant %+v\n%s", got, want, strings.Join(listed, "\n"))
	}
	for i, start := range bad {
		if !strings.HasPrefix(listed[i], start) {
			s.Errorf("got %s\nwant %s", listed[i], start)
		}
	}
	return got.Columns
}

func (s site) store(file importer.Import, want importer.Summary, bad ...string) importer.Columns {
	s.Helper()
	columns := s.check(file, want, bad...)
	s.same(must(file.Store(func(int) {})).Stored, want.ToStore())
	return columns
}

func (s site) same(got, want any) {
	s.Helper()
	if got, want := fmt.Sprint(got), fmt.Sprint(want); got != want {
		s.Errorf("got  %s\nwant %s", got, want)
	}
}

func (s site) storedTasks() []wire.Task {
	return must(s.api.Tasks(s.Context(), wire.Filter{}, wire.Page{})).Items
}

func everyFormGivesTheSameTasks(s site) {
	s.store(s.tasks("id,at,labels,priority,order,note\n007,2099-03-01 09:00,\"a:1, b:2\",high,0042,=1+1\n,2099-03-02,,,9,\n"),
		importer.Summary{Created: 2})
	for _, text := range []string{
		"\ufeff待办\r\n\r\nnote;order;优先级;标签;到期时间;编号\r\n;9;;;2099年3月2日;\r\n'=1+1;0042;高;b：2，a：1;2099/3/1 9:00;'007\r\n",
		`{"id": "007", "due_at": "2099-03-01T01:00:00Z", "state": "dead", "labels": {"a": "1", "b": "2"}, ` +
			`"priority": "high", "payload": {"note":"=1+1","order":"0042"}}` + "\n" +
			`{"at": "2099-03-02", "order": "9"}`,
	} {
		s.store(s.tasks(text), importer.Summary{Existing: 2})
	}
	tasks := s.storedTasks()
	s.same(fmt.Sprintf("%s %s %v %s %s", tasks[0].ID, tasks[0].DueAt, tasks[0].Labels, tasks[0].Priority, tasks[0].Payload),
		`007 2099-03-01T01:00:00.000Z map[a:1 b:2] high {"note":"=1+1","order":"0042"}`)
	// Were a derived id to change, a file that was imported before would be imported again.
	s.same(tasks[1].ID+" "+tasks[1].DueAt.String(), "row-9c6dfb73ea507925 2099-03-02T15:59:59.999Z")

	columns := s.store(s.tasks("Title\nID,Delay,payload,state,note,\na,7d,\"{ \"\"n\"\": 1.0 }\",dead,,\nb,7d,\"{\"\"n\"\": 1}\",,x,y\n"),
		importer.Summary{Created: 2})
	s.same(string(must(wire.Marshal(columns))),
		`{"header_line":2,"read":{"after":"Delay","id":"ID","payload":"payload"},"kept":["note","column 6"],"ignored":["state"]}`)
	s.same(string(must(s.api.Task(s.Context(), "a")).Payload), `{ "n": 1.0 }`)
	s.same(string(must(s.api.Task(s.Context(), "b")).Payload), `{"n": 1,"column 6":"y","note":"x"}`)
}

func everyBadTaskIsListed(s site) {
	must(s.api.CreateTask(s.Context(), wire.NewTask{ID: "taken", Target: "orders", After: "7d"}))
	file := s.tasks(`id,target,at,payload,note
good,,2099-03-01,,
a,nowhere,2099-03-01,,
taken,,2099-03-01,,
good,,2099-03-02,,
1.23E+17,,2099-03-01,,
b,,2099-02-30,,
c,,,,x
d,,2099-03-01,{oops,
e,,2099-03-01,[1],x
f,,2099-03-01,"[""\u0000\ud83d""]",
g,,2099-03-01,` + strings.Repeat("[", 99) + strings.Repeat("]", 99) + `,
h,a` + "\x00" + `b,2099-03-01,,
,,2099-03-03,,
,,2099-03-03,,
`)
	s.check(file, importer.Summary{Created: 3, NeedUpdate: 1, Differing: 1}, `line 3: target: there is no target "nowhere"`,
		`line 4: the task "taken" exists`, `line 5: id: "good" is also on line 2`,
		`line 6: id: "1.23E+17" was turned`, `line 7: at: "2099-02-30" is not a date`, "line 8: at: it is empty",
		`line 9: payload: "{oops" is not JSON`,
		"line 10: payload: it is not an object", "line 12: payload: is nested", "line 13: target: contains the NUL",
		"line 15: it repeats line 14")
	s.same(len(s.storedTasks()), 1)
	s.same(must(file.Store(func(int) {})).Stored, 3)
	s.same(len(s.storedTasks()), 4)
}

func aCheckSeesRepeatsWithinItsBatch(s site) {
	task := func(id string, after wire.Duration) wire.NewTask {
		return wire.NewTask{ID: id, Target: "orders", After: after}
	}
	must(s.api.CreateTask(s.Context(), task("old", "1d")))
	var found []string
	for _, item := range must(s.api.CheckTasks(s.Context(), []wire.NewTask{
		task("old", "1d"), task("old", "2d"), task("new", "1d"), task("new", "1d"), task("new", "2d"),
	})).Items {
		found = append(found, fmt.Sprint(item.Effect, " ", len(item.Errors)))
	}
	s.same(found, []string{"unchanged 0", " 1", "created 0", "unchanged 0", " 1"})
}

func payloadsAreChecked(s site) {
	const header = "id,after,payload\n"
	s.store(s.tasks(header+"same,1d,1\nchanged,1d,1\nfilled,1d,\n"), importer.Summary{Created: 3})
	s.check(s.tasks(header+"same,1d,1\nnew,1d,1\n"), importer.Summary{Created: 1, Existing: 1, Gone: 2})
	s.check(s.tasks(header+"changed,1d,2\n"), importer.Summary{NeedUpdate: 1, Differing: 1, Gone: 2}, `line 2: the task "changed" exists`)
	s.check(s.tasks(header+"filled,1d,1\n"), importer.Summary{NeedUpdate: 1, Differing: 1, Gone: 2}, `line 2: the task "filled" exists`)
	s.check(s.tasks(header+"large,1d,"+strings.Repeat("1", wire.MaxPayloadBytes+1)+"\n"), importer.Summary{},
		"line 2: payload: is 262145 bytes")
}

func anInterruptedImportGoesOn(s site) {
	const rows = 4001 // more batches than are sent at once
	text := []byte("at,n\n")
	for n := range rows {
		text = fmt.Appendf(text, "2099-03-01,%d\n", n)
	}
	ctx, interrupt := context.WithCancel(s.Context())
	defer interrupt()
	file := must(importer.Tasks(ctx, s.api, strings.NewReader(string(text)), options("orders")))
	s.check(file, importer.Summary{Created: rows})
	stored, err := file.Store(func(int) { interrupt() })
	again := s.tasks(string(text))
	defer again.Close()
	found := must(again.Check(nil, func(int) {}))
	if err == nil || stored.Stored == 0 || found.Existing < stored.Stored || found.Created == 0 {
		s.Fatal(stored, err, found)
	}
	must(again.Store(func(int) {}))
	s.same(must(s.api.CancelTasks(s.Context(), wire.Bulk{Filter: wire.Filter{Target: "orders"}, DryRun: true})).Matched, rows)
}

func aChangedFileIsNoticed(s site) {
	f := must(os.Create(filepath.Join(s.TempDir(), "tasks.csv")))
	defer f.Close()
	must(f.WriteAt([]byte("id,after\na,7d\n"), 0))
	file := must(importer.Tasks(s.Context(), s.api, f, options("orders")))
	s.check(file, importer.Summary{Created: 1})
	must(f.WriteAt([]byte("id,after\nb,7d\n"), 0))
	_, err := file.Store(func(int) {})
	s.same(err, "the file has changed since it was checked")
	s.same(len(s.storedTasks()), 0)
}

func anOrdinarySheetSetsReminders(s site) {
	columns := s.store(s.reminders("Name,Due date,Owner,Email,Date\n"+
		"Office lease,2099-03-31,Lin，Wu Li <wu@example.com>、+86 138-0000-0000; 13900000000,x@example.com,soon\n", false),
		importer.Summary{Created: 1})
	s.same(string(must(wire.Marshal(columns))),
		`{"header_line":1,"read":{"due_at":"Due date","title":"Name","to":"Owner"},"kept":["Email","Date"]}`)
	r := must(s.api.Reminders(s.Context(), wire.ReminderQuery{}, wire.Page{})).Items[0]
	s.same(fmt.Sprintf("%s %s %s %s %s", r.ID, r.Title, r.DueAt, r.Zone, r.Data),
		`row-cc205625ea3c12ee Office lease 2099-03-31T15:59:59.999Z Asia/Shanghai {"Date":"soon","Email":"x@example.com"}`)
	people := `["lin",{"name":"Wu Li","addresses":{"email":"wu@example.com"}},` +
		`{"name":"+8613800000000","addresses":{"phone":"+8613800000000"}},"13900000000"]`
	s.same(string(must(wire.Marshal(r.To))), people)
	s.store(s.reminders(`{"事项": "Office\u00a0 lease", "到期日": "2099年3月31日", "to": `+people+`, "Date": "soon", "Email": "x@example.com"}`,
		false), importer.Summary{Existing: 1})

	_, err := importer.Reminders(s.Context(), s.api, strings.NewReader("Name,Due date,Owner\n"), options(""))
	s.same(err, `line 1: there is no column "policy" among "Name", "Due date", "Owner"; `+
		`add one, or name it with --column policy=HEADER, or give --policy NAME`)
	_, err = importer.Reminders(s.Context(), s.api, strings.NewReader("Was;Wann;Wer\n"), options("renewal"))
	s.same(err, `line 1: there is no column "title" among "Was", "Wann", "Wer"; `+
		`add one, or name it with --column title=HEADER. Also missing: due_at, to`)
}

func everyBadReminderIsListed(s site) {
	s.store(s.reminders(`id,due_at,to,policy,url
a,2099-03-01,nobody,,
b,2099-03-01,lin,none,
c,2099-03-01,lin,,https://a b
good,2099-03-01,lin,,
good,2099-03-01,lin,,
d,2099-03-01,1.38E+10,,
e,2099-03-01,"{""nickname"": ""x""}",,
`, false), importer.Summary{Created: 1, UnknownContacts: []string{"nobody"}}, `line 2: to: there is no contact "nobody"`,
		`line 3: policy: there is no policy "none"`, "line 4: url: must be",
		`line 6: id: "good" is also on line 5`, `line 7: to: "1.38E+10" was turned into a number`, "line 8: to[0].nickname")
}

func whatPeopleDidStands(s site) {
	const text = "id,title,due_at,to\ndone,Lease,2099-03-01,lin\nmoved,Lease,2099-03-01,lin\n"
	s.store(s.reminders(text, false), importer.Summary{Created: 2})
	must(s.api.FinishReminder(s.Context(), "done"))
	must(s.api.SetReminder(s.Context(), wire.NewReminder{ID: "moved", Policy: "renewal", DueAt: "2099-06-01T00:00:00Z", To: wire.To("lin"),
		Title: "Lease"}))
	stands := func(id, want string) {
		s.Helper()
		r := must(s.api.Reminder(s.Context(), id))
		s.same(fmt.Sprint(r.State, " ", r.Title, " ", r.DueAt.Format(time.DateOnly)), want)
	}
	s.store(s.reminders(text, false), importer.Summary{Existing: 2, Differing: 1})
	stands("moved", "open Lease 2099-06-01")
	s.store(s.reminders(strings.ReplaceAll(text, "Lease", "Rent"), true), importer.Summary{Updated: 2, Differing: 2})
	stands("moved", "open Rent 2099-06-01")
	stands("done", "done Rent 2099-03-01")
	s.store(s.reminders(strings.NewReplacer("2099", "2100", "Lease", "Rent").Replace(text), true),
		importer.Summary{Updated: 1, Existing: 1, Differing: 2, Conflicts: 1})
	stands("moved", "open Rent 2099-06-01")
	stands("done", "open Rent 2100-03-01")
}

func thePastIsCounted(s site) {
	s.check(s.tasks("id,at,expires_after\na,2020-01-01,\nb,2020-01-01,1h\nc,2020-01-02,1h\nd,2099-01-01,1h\n"),
		importer.Summary{Created: 4, AtOnce: 1, Missed: 2, Skippable: 3})
	text := "id,due_at,policy,to\nmissed,2020-01-01,,lin\noverdue,2020-01-01,late,lin\nfar,2099-01-01,,lin\n" +
		"soon," + string(wire.At(time.Now().Add(48*time.Hour))) + ",,lin\n"
	s.store(s.reminders(text, false), importer.Summary{Created: 4, AtOnce: 2, Missed: 1, Skippable: 2})
	s.same(must(s.api.Reminder(s.Context(), "missed")).Steps[0].State, wire.Expired)
	s.store(s.reminders(text, false), importer.Summary{Existing: 4})
}

func (s site) apply(documents ...string) {
	for _, document := range documents {
		must(s.api.Apply(s.Context(), wire.Apply{Documents: []json.RawMessage{[]byte(document)}}))
	}
}

func anotherSheetsRowIsNotSwallowed(s site) {
	const header = "编号,事项,到期日期,负责人\n"
	s.store(s.reminders(header+"1,年检,2099/6/1,lin\n2,续租,2099/6/1,lin\n3,保险,2099/6/1,lin\n", false), importer.Summary{Created: 3})
	must(s.api.FinishReminder(s.Context(), "1"))
	must(s.api.FinishReminder(s.Context(), "3"))
	s.store(s.reminders(header+"1,商标续展,2099/5/1,lin\n2,审计,2099/5/1,lin\n3,报税,2099/7/1,lin\n", true), importer.Summary{},
		`line 2: the id "1" belongs to "年检" of the import "sheet"`, `line 3: the id "2" belongs to "续租" of the import "sheet"`,
		`line 4: the id "3" belongs to "保险" of the import "sheet"`)

	const amounts = "Name,Due date,Owner,Amount\nOffice lease,2099-03-31,lin,"
	s.store(s.reminders(amounts+"1", false), importer.Summary{Created: 1})
	file := s.reminders(amounts+"2", false)
	defer file.Close()
	var cause string
	must(file.Check(func(row *sheet.BadRow) { cause = row.Cause }, func(int) {}))
	s.same(strings.HasSuffix(cause, "add a column id if they are two things"), true)
}

func unknownPeopleAreGathered(s site) {
	s.apply(`{"kind": "Contact", "name": "王芳"}`)
	s.store(s.reminders("id,due_at,to,escalate_to\na,2099-03-01,王　芳,\nb,2099-03-01,张伟、lin、Ada,Bo\nc,2099-03-01,张　伟、ada,\n", false),
		importer.Summary{Created: 1, UnknownContacts: []string{"张伟", "Ada", "Bo"}}, `line 3: to: there is no contact "张伟", "Ada";`,
		"line 4: to: there is no contact")
	s.same(must(s.api.Reminder(s.Context(), "a")).To[0].Name, "王芳")

	var names []string
	for n := range importer.MostUnknownContacts + 1 {
		names = append(names, fmt.Sprint("p", n))
	}
	s.check(s.reminders("id,due_at,to\nd,2099-03-01,"+strings.Join(names, "、"), false),
		importer.Summary{UnknownContacts: names[:importer.MostUnknownContacts]}, "line 2: to:")
}

func sortingChangesNothing(s site) {
	for i, header := range []string{"序号", "No.", "NO.", "#"} {
		text := fmt.Sprintf("%s,title,due,to\n%d,Lease,2099-03-01,lin\n", header, i+1)
		want := importer.Summary{Existing: 1}
		if i == 0 {
			want = importer.Summary{Created: 1}
		}
		s.same(s.store(s.reminders(text, false), want).Ignored, []string{header})
		s.same(s.store(s.tasks(text), want).Ignored, []string{header})
	}
}

func thePastCanBeSkipped(s site) {
	o := options("renewal")
	o.SkipBefore = time.Date(2099, 1, 1, 4, 0, 0, 0, time.UTC)
	// An old row is left out although its owner is unknown, and does not take its id. The day that has begun is not past.
	s.store(must(importer.Reminders(s.Context(), s.api,
		strings.NewReader("id,due_at,to\na,2098-12-31,gone\na,2099-01-01,lin\nb,2020-01-01,lin\n"), o)),
		importer.Summary{Created: 1, SkippedPast: 2})
	s.same(len(must(s.api.Reminders(s.Context(), wire.ReminderQuery{}, wire.Page{})).Items), 1)
	o.Default = "orders"
	s.store(must(importer.Tasks(s.Context(), s.api, strings.NewReader("id,at,after\na,2020-01-01,\nb,,7d\nc,2099-01-02,\n"), o)),
		importer.Summary{Created: 2, SkippedPast: 1})
	s.same(len(must(s.api.Tasks(s.Context(), wire.Filter{Target: "orders"}, wire.Page{})).Items), 2)
}

func whoCannotBeReachedIsCounted(s site) {
	s.apply(`{"kind": "Target", "name": "mail", "type": "email", "host": "127.0.0.1", "from": "duly@example.com", "preview": true}`,
		`{"kind": "Contact", "name": "wu", "addresses": {"email": "wu@example.com"}}`,
		`{"kind": "Policy", "name": "renewal", "via": "mail", "steps": [{"before": "7d"}]}`,
		`{"kind": "Policy", "name": "both", "via": "mail", "fallback": {"via": "inbox"}, "steps": [{"before": "7d"}]}`,
		`{"kind": "Policy", "name": "up", "steps": [{"before": "7d", "via": "mail"}, {"overdue": "1d", "escalate": true}]}`)
	s.check(s.reminders(`id,due_at,to,policy,escalate_to
contact,2099-03-01,wu,,
phone,2099-03-01,13800138000,,
address,2099-03-01,ada@example.com,,
second,2099-03-01,wu、lin,,
fallback,2099-03-01,lin,both,
inbox,2099-03-01,lin,late,
escalated,2099-03-01,wu,up,lin
step,2099-03-01,lin,up,
`, false), importer.Summary{Created: 8, Unreachable: 3,
		FirstUnreachable: &sheet.BadRow{Line: 3, Cause: `"13800138000" has no email address that the target "mail" can use`}})
}

func roundedNumbersAreCounted(s site) {
	const loss = ` was turned into a number, of which a spreadsheet keeps 15 digits at most; ` +
		`export it again with the column formatted as text`
	s.store(s.tasks("id,after,order,payload,No.\nplain,7d,1.5,,1E+17\nmeant,7d,'1e+5,,\na,7d,1.23E+17,,\nb,7d,,1.23E+17,\n"),
		importer.Summary{Created: 4, Rounded: 2, FirstRounded: &sheet.BadRow{Line: 4, Cause: `order: "1.23E+17"` + loss}})
	s.same(string(must(s.api.Task(s.Context(), "meant")).Payload), `{"order":"1e+5"}`)
	s.check(s.reminders("id;due;to;escalate_to;电话\na;2099-03-01;lin;;1,38E+10\nb;2099-03-01;lin;8,6138E+12;\n", false),
		importer.Summary{Created: 1, Rounded: 1, FirstRounded: &sheet.BadRow{Line: 2, Cause: `电话: "1,38E+10"` + loss}},
		`line 3: escalate_to: "8,6138E+12"`+loss)
}

func whatSpreadsheetsLeaveIsRead(s site) {
	s.store(s.reminders(`序号,id,title,due,to,zip
1,float,Lease,2099-03-01,13800138000.0,="007"
2,quoted,Lease,2099-03-01,'13800138000,'007
3,formula,Lease,2099-03-01,="13800138000",007
4,error,#N/A,2099-03-01,#REF!,
5,,,,,
6
7,,,,,007
`, false), importer.Summary{Created: 3}, `line 5: title: "#N/A" is a formula's error; mend the formula. to: "#REF!" is a formula's error`,
		"line 8: title: it is empty")
	for _, id := range []string{"float", "quoted", "formula"} {
		r := must(s.api.Reminder(s.Context(), id))
		s.same(r.To[0].Name+" "+string(r.Data), `13800138000 {"zip":"007"}`)
	}
	s.store(s.reminders("id,due,to\nabroad,2099-03-01,+49 (0)170 1234567\nhome,2099-03-01,(0)170 1234567\n", false),
		importer.Summary{Created: 2})
	s.same(must(s.api.Reminder(s.Context(), "abroad")).To[0].Name, "+491701234567")
	s.same(must(s.api.Reminder(s.Context(), "home")).To[0].Name, "01701234567")
	s.check(s.reminders("id,due,to\na,31 mars 2099,lin\n", false), importer.Summary{},
		`line 2: due_at: "31 mars 2099" is not a date and time; write it like`)
	s.check(s.reminders(`{"No.": 1, "title": "Lease", "due": "2099-03-01", "to": "lin"}
{"No.": 2, "title": "Cut sh`, false), importer.Summary{Created: 1}, "line 2: it is not one JSON object")
}

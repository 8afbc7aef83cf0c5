package importer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// importsAgain are the tests of sheets that are imported more than once.
var importsAgain = map[string]func(site){
	"edited": anEditedSheetShowsWhatChanges, "both": whatChangedInDulyStays, "meanwhile": anEditAfterTheCheckStays,
	"gone":     goneRowsAreKeptUnlessAsked,
	"not-gone": aBadOrSkippedRowHasNotGone, "second": aSecondSheetReplacesNothing, "corrected": aCorrectedRowStaysOneReminder,
	"monthly": likeRowsKeepTheirOrder, "named": anImportHasAName, "released": whatTheFirstReleaseImportedIsKnown,
	"midnights":   aMidnightStaysAsItWasRead,
	"tasks-again": tasksAreImportedAgain, "own-columns": aFilesOwnColumnsAreKept, "addresses": aNameAndAnAddressAreOnePerson,
	"contacts": missingContactsAreMade, "handover": aHandoverHoldsAgainstTheSheet, "numbered-later": aSheetMayGainIDs,
	"lookalike": aCloseTitleCostsNoReminder,
}

// run imports a file whose header is its first line, and tells in lines of all that happens. Flags are like the command's.
func (s site) run(kind, fileName, text string, flags ...string) []string {
	s.Helper()
	open, o := importer.Reminders, options("renewal")
	if kind == "tasks" {
		open, o = importer.Tasks, options("orders")
	}
	o.FileName, o.Headers = fileName, map[string]string{}
	o.Update, o.Overwrite = slices.Contains(flags, "update"), slices.Contains(flags, "overwrite")
	o.CancelGone, o.MakeContacts = slices.Contains(flags, "cancel-gone"), slices.Contains(flags, "make-contacts")
	for _, flag := range flags {
		switch name, value, _ := strings.Cut(flag, "="); name {
		case "name":
			o.Name = value
		case "id":
			o.Headers[name] = value
		case "skip-before":
			o.SkipBefore = must(time.Parse(time.DateOnly, value))
		}
	}
	file := must(open(s.Context(), s.api, strings.NewReader(text), o))
	defer file.Close()
	var lines []string
	found := must(file.Check(func(bad *sheet.BadRow) {
		cause, _, _ := strings.Cut(bad.Error(), ";")
		lines = append(lines, cause)
	}, func(int) {}))
	for change, err := range file.Changes() {
		for _, f := range must(change, err).Fields {
			if due, isTime := importer.TimeOf(f.Field, f.Old); isTime {
				f.Old = importer.DueText(due, o.Zone)
			}
			if due, isTime := importer.TimeOf(f.Field, f.New); isTime {
				f.New = importer.DueText(due, o.Zone)
			}
			lines = append(lines, fmt.Sprintf("%d %s: %s > %s %s", change.Line, f.Field, f.Old, f.New, f.Outcome))
		}
	}
	for gone, err := range file.Gone() {
		lines = append(lines, "gone "+must(gone, err).Title+" "+importer.DueText(gone.DueAt.Time, o.Zone))
	}
	if found.Lookalikes > 0 {
		lines = append(lines, found.FirstLookalike.Error())
	}
	done := must(file.Store(func(int) {}))
	s.same(done.Stored, found.ToStore())
	counts := found.Import.Name + ":"
	for _, count := range []struct {
		n    int
		what string
	}{
		{found.Created, "new"}, {found.Updated, "updated"}, {found.Existing, "there"}, {found.Finished, "ended"},
		{found.GoneUnsure, "unsure"},
		{found.OtherAddress, "other address"}, {done.Cancelled, "cancelled"}, {done.ContactsMade, "contacts"},
	} {
		if count.n > 0 {
			counts += fmt.Sprint(" ", count.n, " ", count.what)
		}
	}
	return append(lines, counts)
}

func (s site) says(got []string, want ...string) {
	s.Helper()
	s.same("\n"+strings.Join(got, "\n"), "\n"+strings.Join(want, "\n"))
}

// standing lists the reminders in order of due time.
func (s site) standing(query wire.ReminderQuery) (lines []string) {
	for _, r := range must(s.api.Reminders(s.Context(), query, wire.Page{})).Items {
		lines = append(lines, fmt.Sprint(r.Title, " ", importer.DueText(r.DueAt.Time, options("").Zone), " ", r.To[0].Name, " ", r.State))
	}
	return lines
}

func (s site) edit(id string, change func(*wire.NewReminder)) {
	r := must(s.api.Reminder(s.Context(), id))
	given := wire.NewReminder{ID: id, Policy: r.Policy, DueAt: wire.At(r.DueAt.Time), Zone: r.Zone, To: r.To, Title: r.Title, Data: r.Data}
	change(&given)
	must(s.api.SetReminder(s.Context(), given))
}

func edited(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}

const (
	contracts  = "编号,事项,到期日期,负责人,金额\n1,Lease,2099-03-01,lin,100\n2,Audit,2099-04-01,lin,200\n3,Permit,2099-05-01,lin,300\n"
	unnumbered = "事项,到期日期,负责人\nOffice lease,2099-03-01,lin\nAudit,2099-04-01,lin\nPermit,2099-05-01,lin\n"
)

func anEditedSheetShowsWhatChanges(s site) {
	s.says(s.run("reminders", "contracts.xlsx", contracts), "contracts: 3 new")
	next := edited(contracts, "2099-03-01,lin,100", "2099-03-09,wu@example.com,150")
	changes := []string{"2 data.金额: 100 > 150 taken", "2 due_at: 2099-03-01 > 2099-03-09 taken", "2 to: lin > wu@example.com taken"}
	s.says(s.run("reminders", "other name.csv", next),
		slices.Concat([]string{`line 2: the reminder "1" exists, and differs from this row`}, changes, []string{"contracts: 2 there"})...)
	s.same(s.standing(wire.ReminderQuery{})[0], "Lease 2099-03-01 lin open")
	s.says(s.run("reminders", "contracts (2).xlsx", next, "update"), append(changes, "contracts: 1 updated 2 there")...)
	s.same(s.standing(wire.ReminderQuery{})[0], "Lease 2099-03-09 wu@example.com open")
	s.says(s.run("reminders", "-", next), "contracts: 3 there")
}

func whatChangedInDulyStays(s site) {
	s.run("reminders", "contracts.csv", contracts)
	s.edit("1", func(r *wire.NewReminder) {
		r.DueAt, r.Data = "2099-03-20", json.RawMessage(`{"金额": "100", "note": 1}`)
	})
	s.says(s.run("reminders", "contracts.csv", edited(contracts, "100", "110"), "update"),
		"2 data.note: 1 >  kept", "2 data.金额: 100 > 110 taken", "2 due_at: 2099-03-20 > 2099-03-01 kept", "contracts: 1 updated 2 there")
	s.same(string(must(s.api.Reminder(s.Context(), "1")).Data), `{"note":1,"金额":"110"}`)
	both := edited(contracts, "100", "110", "03-01", "03-05")
	for range 2 {
		s.says(s.run("reminders", "contracts.csv", both, "update"), "2 data.note: 1 >  kept", "2 due_at: 2099-03-20 > 2099-03-05 conflict",
			"contracts: 3 there")
	}
	s.says(s.run("reminders", "contracts.csv", both, "overwrite"),
		"2 data.note: 1 >  kept", "2 due_at: 2099-03-20 > 2099-03-05 overwritten", "contracts: 1 updated 2 there")
	s.same(s.standing(wire.ReminderQuery{})[0], "Lease 2099-03-05 lin open")
}

func anEditAfterTheCheckStays(s site) {
	s.run("reminders", "contracts.csv", contracts)
	file := s.reminders(edited(contracts, "100", "110"), true)
	s.check(file, importer.Summary{Updated: 1, Existing: 2, Differing: 1})
	s.edit("1", func(r *wire.NewReminder) { r.Title = "Mine" })
	must(file.Store(func(int) {}))
	r := must(s.api.Reminder(s.Context(), "1"))
	s.same(r.Title+string(r.Data), `Mine{"金额":"110"}`)
}

func goneRowsAreKeptUnlessAsked(s site) {
	s.run("reminders", "contracts.csv", contracts)
	s.run("reminders", "cars.csv", "id,title,due,to\ncar-1,Van,2099-09-01,lin\n")
	fewer := edited(contracts, "2,Audit,2099-04-01,lin,200\n", "")
	s.says(s.run("reminders", "contracts (2).csv", fewer, "update"), "gone Audit 2099-04-01", "contracts: 2 there")
	s.says(s.run("reminders", "x.csv", fewer, "cancel-gone"), "gone Audit 2099-04-01", "contracts: 2 there 1 cancelled")
	s.says(s.standing(wire.ReminderQuery{State: wire.ReminderCancelled}), "Audit 2099-04-01 lin cancelled")
	s.says(s.run("reminders", "contracts.csv", fewer), "contracts: 2 there")
	// The row that the import cancelled comes back, and the one that a person cancelled does not.
	must(s.api.CancelReminder(s.Context(), "3"))
	s.says(s.run("reminders", "contracts.csv", contracts, "update"), "3 state: cancelled > open taken", "contracts: 1 updated 2 there")
	s.says(s.standing(wire.ReminderQuery{State: wire.ReminderCancelled}), "Permit 2099-05-01 lin cancelled")
}

func aBadOrSkippedRowHasNotGone(s site) {
	s.run("reminders", "contracts.csv", contracts)
	s.says(s.run("reminders", "contracts.csv", edited(contracts, "2099-04-01", "2099-04-31"), "cancel-gone", "skip-before=2099-03-15"),
		`line 3: due_at: "2099-04-31" is not a date in the calendar`, "contracts: 1 there")
	s.says(s.run("reminders", "contracts.csv", edited(contracts, "3,Permit", "2,Permit"), "cancel-gone"),
		`line 4: id: "2" is also on line 3`, "contracts: 2 there")
	s.says(s.run("reminders", "contracts.csv", edited(contracts, "3,Permit,", "3,Permit,a,b,"), "cancel-gone"),
		"line 4: it has 7 cells where 5 are expected", "contracts: 2 there 1 unsure")

	list := edited(unnumbered, "Audit", "Tax", "Permit", "Visa")
	s.run("reminders", "list.csv", list)
	s.says(s.run("reminders", "list.csv", edited(list, "04-01,lin", "04-01,nobody", "Visa,2099-05-01,lin\n", ""), "cancel-gone"),
		`line 3: to: there is no contact "nobody"`, "gone Visa 2099-05-01", "list: 1 there 1 cancelled")
	s.says(s.standing(wire.ReminderQuery{State: wire.ReminderCancelled}), "Visa 2099-05-01 lin cancelled")
}

func aSecondSheetReplacesNothing(s site) {
	s.run("reminders", "export.csv", contracts)
	before := s.standing(wire.ReminderQuery{})
	// It has the same file name, owner and dates.
	second := "编号,事项,到期日期,负责人\n1,Van,2099-03-01,lin\n2,Truck,2099-04-01,lin\n"
	for name, flags := range map[string][]string{"export (2)": {"overwrite", "cancel-gone"}, "cars": {"update", "name=cars"}} {
		s.says(s.run("reminders", "export.csv", second, flags...),
			`line 2: the id "1" belongs to "Lease" of the import "export"`, `line 3: the id "2" belongs to "Audit" of the import "export"`,
			name+":")
	}
	s.says(s.standing(wire.ReminderQuery{}), before...)
	s.says(s.run("reminders", "export.csv", second, "id=-", "cancel-gone"), "export (2): 2 new")
	s.says(s.standing(wire.ReminderQuery{Import: "export"}), before...)
}

func aCorrectedRowStaysOneReminder(s site) {
	s.run("reminders", "list.csv", unnumbered)
	next := edited(unnumbered, "2099-", "2098-")
	s.says(s.run("reminders", "final.csv", next, "update"), "2 due_at: 2099-03-01 > 2098-03-01 taken",
		"3 due_at: 2099-04-01 > 2098-04-01 taken",
		"4 due_at: 2099-05-01 > 2098-05-01 taken", "list: 3 updated")
	s.says(s.run("reminders", "final 2.csv", next), "list: 3 there")
	// A title is retyped, an owner changes, and another thing takes the place of one that has gone.
	next = edited(next, "Office lease", "Office leases", "04-01,lin", "04-01,wu@example.com", "Permit", "Insurance")
	s.says(s.run("reminders", "list.csv", next, "update"), "2 title: Office lease > Office leases taken",
		"3 to: lin > wu@example.com taken",
		"gone Permit 2098-05-01", "list: 1 new 2 updated")
	s.same(len(s.standing(wire.ReminderQuery{})), 4)

	const one = "title,due,to\nRent,2099-01-31,lin\n"
	s.run("reminders", "january.csv", one)
	s.says(s.run("reminders", "february.csv", edited(one, "01-31", "02-28"), "name=february"), "february: 1 new")
}

func aCloseTitleCostsNoReminder(s site) {
	const ended, underWay = "which is done or cancelled", "whose steps have passed or been put off"
	soon := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	for _, c := range []struct {
		name, due, why string
		happen         func(id string)
	}{
		{"done", "2099-03-01", ended, func(id string) { must(s.api.FinishReminder(s.Context(), id)) }},
		{"cancelled", "2099-03-02", ended, func(id string) { must(s.api.CancelReminder(s.Context(), id)) }},
		{"moved", "2099-03-03", underWay, func(id string) { s.edit(id, func(r *wire.NewReminder) { r.DueAt = "2099-12-01" }) }},
		{"snoozed", "2099-03-04", underWay, func(id string) { must(s.api.SnoozeReminder(s.Context(), id, wire.Snooze{})) }},
		{"step-gone", soon, underWay, func(string) {}},
	} {
		text := "名称,到期日期,负责人\napi.example.cn 证书," + c.due + ",lin\n防火墙维保 " + c.name + ",2099-04-01,lin\n"
		s.run("reminders", "a.csv", text, "name="+c.name)
		id := must(s.api.Reminders(s.Context(), wire.ReminderQuery{Import: c.name}, wire.Page{})).Items[0].ID
		c.happen(id)
		want := []string{`line 2: it resembles "api.example.cn 证书", ` + c.why, c.name + ": 1 new 1 there"}
		if c.why == underWay {
			due := importer.DueText(must(s.api.Reminder(s.Context(), id)).DueAt.Time, options("").Zone)
			want = []string{"gone api.example.cn 证书 " + due, want[0], want[1] + " 1 cancelled"}
		}
		next := edited(text, "api", "app")
		s.says(s.run("reminders", "a.csv", next, "update", "cancel-gone", "name="+c.name), want...)
		s.same(s.standing(wire.ReminderQuery{Import: c.name, State: wire.ReminderOpen})[0], "app.example.cn 证书 "+c.due+" lin open")
		s.says(s.run("reminders", "a.csv", next, "name="+c.name), c.name+": 2 there")
	}
	// Such a row still tells which sheet a file is.
	const one = "title,due,to\nOffice lease,2099-06-01,lin\n"
	s.run("reminders", "one.csv", one)
	must(s.api.FinishReminder(s.Context(), must(s.api.Reminders(s.Context(), wire.ReminderQuery{Import: "one"}, wire.Page{})).Items[0].ID))
	s.says(s.run("reminders", "one.csv", edited(one, "lease", "leases")), `line 2: it resembles "Office lease", `+ended, "one: 1 new")
}

func likeRowsKeepTheirOrder(s site) {
	const rents = "title,due,to\nRent,2099-01-31,lin\nRent,2099-02-28,lin\nRent,2099-03-31,lin\n"
	s.run("reminders", "rents.csv", rents)
	s.says(s.run("reminders", "rents.csv", edited(rents, "Rent,2099-01-31,lin\n", "", "03-31", "03-30"), "update"),
		"3 due_at: 2099-03-31 > 2099-03-30 taken", "gone Rent 2099-01-31", "rents: 1 updated 1 there")
	must(s.api.FinishReminder(s.Context(), must(s.api.Reminders(s.Context(), wire.ReminderQuery{}, wire.Page{})).Items[0].ID))
	s.says(s.run("reminders", "rents.csv", edited(rents, "01-31", "04-30", "03-31", "03-30")), "rents: 1 new 2 there")
}

func anImportHasAName(s site) {
	s.run("reminders", `C:\Users\lin\合同 - 副本 (2).xlsx`, contracts)
	s.same(must(s.api.Reminder(s.Context(), "1")).Import, "合同")
	s.says(s.run("reminders", "a.csv", contracts, "name=leases"), "leases: 3 there")
	s.run("reminders", "b.csv", "id,title,due,to\ncar-1,Van,2099-09-01,lin\n", "name=cars")
	s.says(s.standing(wire.ReminderQuery{Import: "cars", Contact: "lin"}), "Van 2099-09-01 lin open")
	s.same(len(s.standing(wire.ReminderQuery{Import: "leases"})), 3)
	_, err := s.api.Reminders(s.Context(), wire.ReminderQuery{Import: "合同"}, wire.Page{})
	s.same(strings.Contains(fmt.Sprint(err), `there is no import "合同"`), true)
	// Under its name, a sheet is known even if none of its rows is left.
	s.says(s.run("reminders", "c.csv", "id,title,due,to\ncar-2,Bus,2099-10-01,lin\n", "name=cars"), "gone Van 2099-09-01", "cars: 1 new")
}

// whatTheFirstReleaseImportedIsKnown sets reminders as the import of 1.0.0 did: in one batch, and with nothing to remember it by.
func whatTheFirstReleaseImportedIsKnown(s site) {
	row := func(id, title, due string) wire.NewReminder {
		return wire.NewReminder{ID: id, Policy: "renewal", DueAt: wire.Instant(due), Zone: "Asia/Shanghai", To: wire.To("lin"),
			Title: title}
	}
	const text = "id,title,due,to\n1,Lease,2099-03-01,lin\n2,Audit,2099-04-01,lin\n3,Permit,2099-05-01,lin\n4,Tax,2099-06-01,lin\n"
	must(s.api.SetReminders(s.Context(), []wire.NewReminder{
		row("1", "Lease", "2099-03-01"), row("2", "Audit", "2099-04-01"), row("3", "Permit", "2099-05-01"), row("4", "Tax", "2099-06-01"),
	}))
	must(s.api.FinishReminder(s.Context(), "1"))
	s.edit("2", func(r *wire.NewReminder) { r.DueAt = "2099-04-20" })
	s.says(s.run("reminders", "cars.csv", "id,title,due,to\n3,Van,2099-09-01,lin\n", "update"),
		`line 2: the id "3" belongs to "Permit", which is not from this sheet`, "cars:")
	for range 2 {
		s.says(s.run("reminders", "old.csv", edited(text, "4,Tax,2099-06-01,lin\n", ""), "update"),
			"3 due_at: 2099-04-20 > 2099-04-01 conflict", "gone Tax 2099-06-01", "old: 3 there")
	}
	s.says(s.standing(wire.ReminderQuery{Import: "old"}),
		"Lease 2099-03-01 lin done", "Audit 2099-04-20 lin open", "Permit 2099-05-01 lin open", "Tax 2099-06-01 lin open")

	must(s.api.SetReminders(s.Context(), []wire.NewReminder{row("row-0123456789abcdef", "Visa", "2099-07-01")}))
	s.says(s.run("reminders", "visas.csv", "title,due,to\nVisa,2099-07-02,lin\n", "update"), "2 due_at: 2099-07-01 > 2099-07-02 taken",
		"visas: 1 updated")
}

func aMidnightStaysAsItWasRead(s site) {
	must(s.api.SetReminder(s.Context(), wire.NewReminder{ID: "T-100", Policy: "renewal", DueAt: "2099-03-01 00:00", Zone: "Asia/Shanghai",
		To: wire.To("lin"), Title: "Old"}))
	const text = "id,title,due,to\nT-100,Old,2099-03-01 00:00,lin\nT-101,New,2099-04-01 00:00,lin\n"
	s.says(s.run("reminders", "t.csv", text), "t: 1 new 1 there")
	s.says(s.run("reminders", "t.csv", edited(text, "Old", "Older"), "update"), "2 title: Old > Older taken", "t: 1 updated 1 there")
	s.says(s.standing(wire.ReminderQuery{}), "Older 2099-03-01 00:00:00 +08:00 lin open", "New 2099-04-01 lin open")
}

func aSheetMayGainIDs(s site) {
	s.run("reminders", "list.csv", "title,due,to\nVisa,2099-07-01,lin\n")
	s.says(s.run("reminders", "new.csv", "id,title,due,to\nV-1,Visa,2099-07-01,lin\n", "cancel-gone"), "gone Visa 2099-07-01",
		"list: 1 new 1 cancelled")
}

func tasksAreImportedAgain(s site) {
	const text = "at,order\n2099-03-01,a\n2099-03-02,b\n2099-03-03,c\n"
	s.run("tasks", "orders.csv", text)
	next := edited(text, "03-01", "03-09", "2099-03-03,c\n", "")
	s.says(s.run("tasks", "orders (2).csv", next, "update", "cancel-gone"),
		"2 at: 2099-03-01 > 2099-03-09 taken", "gone  2099-03-03", "orders: 1 updated 1 there 1 cancelled")
	s.says(s.run("tasks", "other.csv", next), "orders: 2 there")
	s.says(s.run("tasks", "orders.csv", next+"2099-03-03,c\n", "update"), "4 state: cancelled > scheduled taken",
		"orders: 1 updated 2 there")

	const delayed = "id,after,n\norder-1001,7d,1\norder-1002,7d,1\n"
	s.run("tasks", "delayed.csv", delayed)
	must(s.api.EditTask(s.Context(), "order-1001", wire.TaskEdit{Priority: wire.High}))
	must(s.api.CancelTask(s.Context(), "order-1002"))
	due := must(s.api.Task(s.Context(), "order-1001")).DueAt
	s.says(s.run("tasks", "delayed.csv", edited(delayed, ",1\n", ",2\n"), "update"),
		"2 payload.n: 1 > 2 taken", "2 priority: high >  kept", "3 payload.n: 1 > 2 ended", "delayed: 1 updated 1 ended")
	task := must(s.api.Task(s.Context(), "order-1001"))
	s.same(fmt.Sprint(task.DueAt, task.Priority, string(task.Payload)), fmt.Sprint(due, wire.High, `{"n":"2"}`))
	s.same(len(must(s.api.Tasks(s.Context(), wire.Filter{Import: "delayed"}, wire.Page{})).Items), 2)
	s.same(must(s.api.CancelTasks(s.Context(), wire.Bulk{Filter: wire.Filter{Import: "orders"}})).Matched, 3)
}

func aFilesOwnColumnsAreKept(s site) {
	s.says(s.run("tasks", "jira.csv", "id,Due date,Priority,Labels,Status,Target,Payload\n"+
		"A-1,2099-03-01,Highest,backend,To Do,Q3,12 t\nA-2,2099-03-01,Low,a:b,,Q4,\n"),
		"jira: 2 new")
	tasks := s.storedTasks()
	s.same(fmt.Sprint(tasks[0].Target, " ", tasks[0].Priority, " ", string(tasks[0].Payload)),
		`orders high {"Labels":"backend","Payload":"12 t","Priority":"Highest","Status":"To Do","Target":"Q3"}`)
	s.same(fmt.Sprint(tasks[1].Priority, " ", tasks[1].Labels, " ", string(tasks[1].Payload)), `low map[a:b] {"Target":"Q4"}`)
	s.says(s.run("tasks", "typo.csv", "id,after,Target\nB-1,1d,ordres\nB-2,1d,orders\n"), `line 2: target: there is no target "ordres"`,
		"typo: 1 new")

	s.says(s.run("reminders", "own.csv", "Summary,Due date,Assignee,URL,Data,策略\nLease,2099-03-01,lin,see the folder,12,保守\n"),
		"own: 1 new")
	r := must(s.api.Reminders(s.Context(), wire.ReminderQuery{}, wire.Page{})).Items[0]
	s.same(r.Title+r.URL+string(r.Data), `Lease{"Data":"12","URL":"see the folder","策略":"保守"}`)
}

func (s site) peopleOf(id string) string {
	return string(must(wire.Marshal(must(s.api.Reminder(s.Context(), id)).To)))
}

func aNameAndAnAddressAreOnePerson(s site) {
	s.apply(`{"kind": "Contact", "name": "wu", "addresses": {"email": "wu@example.com"}}`)
	const text = "编号,到期日期,负责人,邮箱,手机号\na,2099-03-01,张　伟,wei@example.com,138 0013 8000\n" +
		"b,2099-03-01,Li Na、Bo,na@example.com; bo@example.com,\n" +
		"c,2099-03-01,wu,client@example.com,\n"
	s.says(s.run("reminders", "a.csv", text), "a: 3 new 1 other address")
	s.same(s.peopleOf("a"), `[{"name":"张伟","addresses":{"email":"wei@example.com","phone":"13800138000"}}]`)
	s.same(s.peopleOf("b"),
		`[{"name":"Li Na","addresses":{"email":"na@example.com"}},{"name":"Bo","addresses":{"email":"bo@example.com"}}]`)
	s.same(s.peopleOf("c"), `["wu"]`)
	s.says(s.run("reminders", "a.csv", text), "a: 3 there")
	s.says(s.run("reminders", "b.csv", "编号,到期日期,经办人,邮箱\nd,2099-03-01,Ada,ada@example.com\n"), "b: 1 new")
	s.says(s.run("reminders", "c.csv", "编号,到期日期,手机号,邮箱\ne,2099-03-01,13800138000,ada@example.com\n"), "c: 1 new")
}

func missingContactsAreMade(s site) {
	const text = "id,due,负责人,邮箱\na,2099-03-01,Li Na,\nb,2099-03-01,li na,na@example.com\nc,2099-03-01,买买提·艾力,\n" +
		"d,2099-03-01,张伟,one@example.com\ne,2099-03-01,张伟,two@example.com\n"
	o := options("renewal")
	o.MakeContacts = true
	token := must(s.api.CreateToken(s.Context(), wire.NewToken{Name: "app", Role: wire.Producer}))
	file := must(importer.Reminders(s.Context(), client.New(s.url, token.Token, client.WithNamespace("contacts")), strings.NewReader(text),
		o))
	defer file.Close()
	_, err := file.Check(func(*sheet.BadRow) {}, func(int) {})
	s.same(strings.HasPrefix(fmt.Sprint(err), "the missing contacts cannot be made"), true)

	s.says(s.run("reminders", "a.csv", text), `line 2: to: there is no contact "Li Na"`, `line 4: to: there is no contact "买买提·艾力"`,
		"a: 3 new")
	s.says(s.run("reminders", "a.csv", text, "make-contacts", "update"), "3 to: li na <na@example.com> > Li Na <na@example.com> taken",
		"a: 2 new 1 updated 2 there 2 contacts")
	s.same(s.peopleOf("a")+s.peopleOf("b")+s.peopleOf("e"), `["Li Na"]["Li Na"][{"name":"张伟","addresses":{"email":"two@example.com"}}]`)
	s.same(strings.Contains(string(must(s.api.Definition(s.Context(), wire.KindContact, "Li Na")).Document), "na@example.com"), true)
	s.says(s.run("reminders", "a.csv", text, "make-contacts"), "a: 5 there")
}

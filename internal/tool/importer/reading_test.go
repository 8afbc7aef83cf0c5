package importer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// readingsAgain are the tests of how a sheet is read when it is imported again.
var readingsAgain = map[string]func(site){
	"retitled": aDoneRowMayBeRetitled, "days-stay": aColumnKeepsItsMidnights, "keys": aTrackersKeyIsTheID,
	"old-keys": derivedIDsOfATrackerStay,
	"no-ids":   chosenColumnsAreRemembered, "zone-stays": aSheetKeepsItsZone, "own-state": aFilesOwnStateIsKept,
	"at-once": whatIsSentAtOnceIsCounted,
}

func aDoneRowMayBeRetitled(s site) {
	text := contracts + "5,财产保险,2099-06-01,lin,1\n"
	s.run("reminders", "a.csv", text)
	must(s.api.FinishReminder(s.Context(), "5"))
	s.says(s.run("reminders", "b.csv", edited(text, "财产保险", "财产保险（平安）"), "update"), "5 title: 财产保险 > 财产保险（平安） taken",
		"a: 1 updated 3 there")
	s.says(s.run("reminders", "b.csv", edited(text, "财产保险", "平安"), "update"), "5 title: 财产保险（平安） > 平安 taken", "a: 1 updated 3 there")
	s.same(s.standing(wire.ReminderQuery{})[3], "平安 2099-06-01 lin done")
}

func aColumnKeepsItsMidnights(s site) {
	const days = "title,due,to\nZoom,2099-01-03 00:00:00,lin\n"
	const more = "Figma,2099-04-08 14:30:00,lin\nSlack,2099-05-08 00:00:00,lin\n"
	s.same(s.check(s.reminders(days+more, false), importer.Summary{Created: 3}).Times, "due")
	s.run("reminders", "t.csv", days)
	s.says(s.run("reminders", "export.csv", days+more), "t: 2 new 1 there")
	s.says(s.standing(wire.ReminderQuery{}), "Zoom 2099-01-03 lin open", "Figma 2099-04-08 14:30:00 +08:00 lin open",
		"Slack 2099-05-08 lin open")
}

const issues = "Summary,Issue key,Issue id,Assignee,Due Date\nZoom,CT-1,10001,lin,2099-01-03\nAdobe,CT-2,10002,lin,2099-01-08\n"

func aTrackersKeyIsTheID(s site) {
	s.says(s.run("reminders", "t.csv", issues), "t: 2 new")
	s.says(s.run("reminders", "u.csv", edited(issues, "Adobe", "Creative Cloud"), "update"), "3 title: Adobe > Creative Cloud taken",
		"t: 1 updated 1 there")
	s.same(must(s.api.Reminder(s.Context(), "CT-2")).Title, "Creative Cloud")
	// A column whose values repeat holds no ids.
	s.says(s.run("tasks", "pay.csv", "合同编号,at\nHT-1,2099-01-01\nHT-1,2099-02-01\n"), "pay: 2 new")
}

func derivedIDsOfATrackerStay(s site) {
	row := func(n, title, due string) wire.NewReminder { // as release 1.0.0 stored it
		return wire.NewReminder{
			ID: "row-000000000000000" + n, Policy: "renewal", DueAt: wire.Instant(due), Zone: "Asia/Shanghai", To: wire.To("lin"),
			Title: title,
			Data:  json.RawMessage(`{"Issue id":"1000` + n + `","Issue key":"CT-` + n + `"}`),
		}
	}
	must(s.api.SetReminders(s.Context(), []wire.NewReminder{row("1", "Zoom", "2099-01-03"), row("2", "Adobe", "2099-01-08")}))
	s.says(s.run("reminders", "t.csv", issues), "t: 2 there")
	next := edited(issues, "Adobe", "Creative Cloud") + "Figma,CT-3,10003,lin,2099-02-01\n"
	s.says(s.run("reminders", "u.csv", next, "update"), "3 title: Adobe > Creative Cloud taken", "t: 1 new 1 updated 1 there")
	s.says(s.run("reminders", "v.csv", next), "t: 3 there")
	withoutZone := importer.Options{Default: "renewal"}
	s.check(must(importer.Reminders(s.Context(), s.api, strings.NewReader(edited(issues, "Adobe", "Creative Cloud")), withoutZone)),
		importer.Summary{Existing: 2, Gone: 1})
	s.same(must(s.api.Reminder(s.Context(), "row-0000000000000002")).Title, "Creative Cloud")
}

func chosenColumnsAreRemembered(s site) {
	s.run("reminders", "contracts.csv", contracts)
	const cars = "编号,事项,到期日期,负责人\n1,Van,2099-07-01,lin\n2,Truck,2099-08-01,lin\n"
	s.says(s.run("reminders", "cars.csv", cars, "id=-"), "cars: 2 new")
	s.says(s.run("reminders", "other.csv", cars), "cars: 2 there")
	s.says(s.run("reminders", "cars.csv", edited(cars, "-01,", "-02,"), "update"),
		"2 due_at: 2099-07-01 > 2099-07-02 taken", "3 due_at: 2099-08-01 > 2099-08-02 taken", "cars: 2 updated")
	s.says(s.run("reminders", "contracts.csv", contracts), "contracts: 3 there")
}

func aSheetKeepsItsZone(s site) {
	const text = "title,due,to\nRent,2099-03-01 09:00,lin\n"
	for round, name := range []string{"Asia/Shanghai", "Europe/Berlin"} {
		must(s.api.EditNamespace(s.Context(), wire.NamespaceEdit{Zone: &name}))
		o := importer.Options{Options: sheet.Options{DefaultZone: must(time.LoadLocation(name))}}
		want := []importer.Summary{{Created: 1}, {Existing: 1}}[round]
		o.Default = "renewal"
		s.store(must(importer.Reminders(s.Context(), s.api, strings.NewReader(text), o)), want)
		o.Default = "orders"
		s.store(must(importer.Tasks(s.Context(), s.api, strings.NewReader(text), o)), want)
	}
	// A zone that the user gives is a change.
	o := importer.Options{Default: "orders", Update: true, Options: sheet.Options{Zone: time.UTC}}
	s.store(must(importer.Tasks(s.Context(), s.api, strings.NewReader(text), o)), importer.Summary{Updated: 1, Differing: 1})
}

func aFilesOwnStateIsKept(s site) {
	s.says(s.run("tasks", "old.csv", "at,order\n2099-03-01,a\n2099-03-02,b\n"), "old: 2 new") // as release 1.0.0 read the next
	const text = "at,order,state\n2099-03-01,a,Ohio\n2099-03-03,b,Utah\n2099-03-04,c,Iowa\n"
	s.says(s.run("tasks", "old.csv", text, "update"), "3 at: 2099-03-02 > 2099-03-03 taken", "old: 1 new 1 updated 1 there")
	s.says(s.run("tasks", "old.csv", text), "old: 3 there")
	var payloads []string
	for _, task := range s.storedTasks() {
		payloads = append(payloads, string(task.Payload))
	}
	s.same(strings.Count(fmt.Sprint(payloads), "state"), 1)
	s.same(strings.Contains(fmt.Sprint(payloads), `{"order":"c","state":"Iowa"}`), true)
}

// whatIsSentAtOnceIsCounted hands reminders whose step has passed to another owner, in Duly and then in the sheet.
func whatIsSentAtOnceIsCounted(s site) {
	s.apply(`{"kind": "Contact", "name": "wu"}`)
	s.apply(`{"kind": "Contact", "name": "li"}`)
	text := "id,title,due,to\nA-1,Lease," + time.Now().AddDate(0, 0, 3).Format(time.DateOnly) + ",lin\n"
	sentSoFar := func() (count int) {
		for {
			tasks := must(s.api.Tasks(s.Context(), wire.Filter{}, wire.Page{})).Items
			if !slices.ContainsFunc(tasks, func(task wire.Task) bool { return task.State.Open() }) {
				return len(slices.DeleteFunc(tasks, func(task wire.Task) bool { return task.State != wire.Delivered }))
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	s.run("reminders", "a.csv", text)
	sentSoFar()
	s.edit("A-1", func(r *wire.NewReminder) { r.To = wire.To("wu") })
	var counts []int
	for _, owner := range []string{"li", "lin"} { // the second has been told already
		before := sentSoFar()
		o := options("renewal")
		o.Overwrite = true
		file := must(importer.Reminders(s.Context(), s.api, strings.NewReader(edited(text, "lin", owner)), o))
		found := must(file.Check(func(bad *sheet.BadRow) { s.Error(bad) }, func(int) {}))
		s.same(sentSoFar(), before)
		s.same(must(file.Store(func(int) {})).Stored, 1)
		s.same(file.Close(), nil)
		s.same(found.AtOnce, sentSoFar()-before)
		counts = append(counts, found.AtOnce)
	}
	s.same(counts, []int{1, 0})
}

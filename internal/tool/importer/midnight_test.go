package importer_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

const trackerExport = "Title,Due date,Owner\nRent,01/Mar/99 12:00 AM,wu@example.com\n"

// rentID is what release 1.0.0 derived from that row.
const rentID = "row-dfd8b2dc9eef5153"

func (s site) withMidnight(text string, midnight sheet.Midnight) importer.Import {
	o := options("renewal")
	o.Update, o.Midnight = true, midnight
	return must(importer.Reminders(s.Context(), s.api, strings.NewReader(text), o))
}

func (s site) isDue(id, want string) {
	s.Helper()
	r := must(s.api.Reminder(s.Context(), id))
	s.same(fmt.Sprint(r.State, " ", r.DueAt.In(options("").Zone).Format(time.DateTime), " ", len(r.EarlierSteps)), want+" 0")
}

func midnightsAreDays(s site) {
	s.same(s.store(s.reminders(trackerExport, false), importer.Summary{Created: 1}).Days, "Due date")
	s.isDue(rentID, "open 2099-03-01 23:59:59")
	// A row with a time changes how the column is read, but not the rows that are stored.
	s.store(s.reminders(trackerExport+"Fire,02/Mar/99 9:00 AM,wu@example.com\n", true), importer.Summary{Created: 1, Existing: 1})
	s.isDue(rentID, "open 2099-03-01 23:59:59")
	s.store(s.withMidnight(trackerExport+"Fire,02/Mar/99 9:00 AM,wu@example.com\n", sheet.AsTime),
		importer.Summary{Updated: 1, Differing: 1, Existing: 1})
	s.isDue(rentID, "open 2099-03-01 00:00:00")
}

func storedMidnightsStay(s site) {
	const text = "id,title,due,to\nopen,Rent,2099-03-01 00:00,lin\ndone,Fire,2099-03-01 00:00,lin\n"
	for id, title := range map[string]string{"open": "Rent", "done": "Fire"} { // as release 1.0.0 stored them
		must(s.api.SetReminder(s.Context(), wire.NewReminder{
			ID: id, Title: title, Policy: "renewal", DueAt: "2099-03-01T00:00:00+08:00", Zone: "Asia/Shanghai", To: wire.To("lin"),
		}))
	}
	must(s.api.FinishReminder(s.Context(), "done"))
	for range 2 {
		s.store(s.reminders(text, true), importer.Summary{Existing: 2})
		s.isDue("open", "open 2099-03-01 00:00:00")
		s.isDue("done", "done 2099-03-01 00:00:00")
	}
	step := must(s.api.Reminder(s.Context(), "open")).Steps[0].Task
	must(s.api.RunTask(s.Context(), step))
	for deadline := time.Now().Add(time.Minute); must(s.api.Task(s.Context(), step)).State != wire.Delivered; {
		if time.Now().After(deadline) {
			s.Fatal("the step was not sent")
		}
		time.Sleep(10 * time.Millisecond)
	}
	s.store(s.withMidnight(text, sheet.AsDay), importer.Summary{Updated: 1, Differing: 1, Existing: 1})
	s.isDue("open", "open 2099-03-01 23:59:59")
	s.isDue("done", "done 2099-03-01 00:00:00")
	steps := must(s.api.Reminder(s.Context(), "open")).Steps
	s.same(fmt.Sprint(len(steps), steps[0].State), fmt.Sprint(1, wire.Delivered))
}

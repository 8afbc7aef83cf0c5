package console_test

import (
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAnEditedSheetIsShownAndThenDoneAsConfirmed(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Policy", "name": "renewal", "steps": [{"before": "7d"}]}`)
	const place, header = "/reminders/import", "id,title,due,owner,email\n"
	const first = header + "1,Lease,2099-03-01,Li Na,na@example.com\n2,Permit,2099-04-01,Li Na,\n"
	const next = header + "1,Lease,2099-03-09,Li Na,na@example.com\n"
	admin, fields := s.as(wire.Admin), []string{"default", "renewal", "zone", "UTC", "update", "true", "make_contacts", "true"}
	admin.get(place).is(200, "--make-contacts")
	s.as(wire.Producer).get(place).is(200).lacks("--make-contacts")
	checked := admin.upload(place, first, fields...).is(200, "This is a new import", "Contacts to be made", "na@example.com")
	admin.upload(place, "", checked.confirmation(fields...)...).is(200, "2 rows were imported.", "1 contact was made.")

	s.as(wire.Admin).with("duly_language", "zh").upload(place, next, fields...).is(200, "这是再次导入", "采用表格的值", "取消表格中已删去的 1 行")
	checked = admin.upload(place, next, fields...).
		is(200, "<td>2099-03-01</td><td>2099-03-09</td>", "Permit", "Cancel the 1 row that has gone")
	// Another date is not what was confirmed, although every count is the same.
	admin.upload(place, header+"1,Lease,2099-03-10,Li Na,na@example.com\n", checked.confirmation(fields...)...).
		is(200, "Import 1 row").lacks("was imported")
	admin.upload(place, "", checked.confirmation(append(fields, "cancel_gone", "true")...)...).
		is(200, "1 row was imported.", "1 row that had gone was cancelled.")
	lease := must(s.api.Reminder(t.Context(), "1"))
	audit := must(s.api.Reminder(t.Context(), "2"))
	if lease.DueAt.Day() != 9 || audit.State != wire.ReminderCancelled {
		t.Errorf("%+v\n%+v", lease, audit)
	}
	admin.get("/reminders?import=%3Cscript%3E&state=open").is(200, "Lease").lacks("Permit")
}

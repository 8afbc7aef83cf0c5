package compat

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/internal/store/backup"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// retypedAt is an hour after the backups in testdata/retyped were made. In Shanghai it is 3 January.
var retypedAt = time.Date(2027, 1, 2, 20, 30, 0, 0, time.UTC)

// Release 1.0.0 read dates as times, and MySQL's TINYINT(1) as booleans.
func TestScansRepeatNothingForANewType(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		t.Parallel()
		userdbtest.Each(t, func(t *testing.T, shop *userdbtest.Database) {
			n := openRetyped(t, kind(t), shop)
			n.checkDefinitions()
			before := len(list[wire.InboxMessage](n, "/v1/inbox/lin"))
			shop.Run(`UPDATE contracts SET title = 'renamed', revision = 10 WHERE id = 5`,
				`UPDATE contracts SET expires = '2028-01-10', revision = 11 WHERE id = 6`, `DELETE FROM contracts WHERE id = 8`)

			// Only the rows that have changed count, and only the new date is put to the model.
			n.expectActs(2, map[string]string{
				"by-content": "5 6", "by-level": "6", "by-id": "6", "watch": "5 6 8", "renewals": "5 6, 12 tokens",
				"terms": "", "daily": "",
			})
			n.checkRetypedReminders()
			n.checkRetypedDigests(before)
			if f := list[wire.Finding](n, "/v1/scans/renewals/findings?key=1")[0]; f.Decision != wire.DecisionDeduplicated ||
				!strings.Contains(f.Reason, "restated") {
				t.Errorf("a reminder that was only restated has the finding %+v", f)
			}

			shop.Run(`UPDATE contracts SET title = 'renamed', revision = 12 WHERE id = 3`)
			n.expectActs(3, map[string]string{
				"by-content": "3", "by-level": "", "by-id": "", "watch": "3", "renewals": "3", "terms": "", "daily": "",
			})
			n.checkRetypedReminders()
		})
	})
}

func openRetyped(t *testing.T, address string, shop *userdbtest.Database) node {
	table, err := os.ReadFile("testdata/retyped/contracts.sql")
	must(t, err)
	shop.Run(strings.Split(strings.TrimSuffix(string(table), ";\n"), ";")...)
	if shop.Type == "sqlite" {
		shop.Run(`UPDATE contracts SET expires = expires || 'T00:00:00Z' WHERE id = 9`)
	}
	file, err := os.Open("testdata/retyped/" + shop.Type + ".backup")
	must(t, err)
	defer file.Close()
	_, err = backup.Restore(t.Context(), file, address)
	must(t, err)
	return startNode(t, address, newReceiver(t), runningFrom(retypedAt), secretFile{"SHOP", shop.DSN})
}

// expectActs runs each scan for the given time, and compares the keys that it acted on.
func (n node) expectActs(number int, want map[string]string) {
	n.t.Helper()
	for name := range want {
		n.call("POST /v1/scans/"+name+"/run", "{}")
	}
	for name, keys := range want {
		run := n.awaitScan(name, number)
		var acted []string
		created := list[wire.Finding](n, fmt.Sprintf("/v1/scans/%s/findings?run=%d&decision=created", name, run.ID))
		updated := list[wire.Finding](n, fmt.Sprintf("/v1/scans/%s/findings?run=%d&decision=updated", name, run.ID))
		for _, finding := range slices.Concat(created, updated) {
			acted = append(acted, finding.Key)
		}
		slices.Sort(acted)
		got := strings.Join(acted, " ")
		if run.Tokens > 0 {
			got += fmt.Sprintf(", %d tokens", run.Tokens)
		}
		if got != keys || run.Failed > 0 || run.Coverage != wire.CoverageComplete || run.Created+run.Updated != int64(len(acted)) {
			n.t.Errorf("run %d of %s acted on %q, want %q: %+v", number, name, got, keys, run)
		}
	}
}

func (n node) checkRetypedReminders() {
	n.t.Helper()
	shanghai := time.FixedZone("", 8*3600)
	var got []string
	for _, listed := range list[wire.Reminder](n, "/v1/reminders") {
		line := fmt.Sprint(listed.ID, " ", listed.State)
		if listed.State == wire.ReminderOpen {
			line += listed.DueAt.In(shanghai).Format(" until 2006-01-02 15:04,")
		}
		for _, step := range n.steps(listed.ID) {
			if step.State.Open() {
				line += step.At.In(shanghai).Format(" 01-02")
			}
		}
		got = append(got, line)
	}
	slices.Sort(got)
	want := []string{
		"renewals:1 open until 2027-01-10 23:59, 01-09 01-10",
		"renewals:2 open until 2027-01-04 23:59, 01-04",
		"renewals:3 done",
		"renewals:4 cancelled",
		"renewals:5 done",
		"renewals:6 open until 2028-01-10 23:59, 01-03 01-09 01-10",
		"renewals:8 cancelled",
		"renewals:9 open until 2027-02-02 23:59, 01-26 02-01 02-02",
		"term:1:2027-01-09T16:00:00.000Z open until 2027-01-10 23:59, 01-09 01-10",
		"term:3:2027-01-09T16:00:00.000Z done",
	}
	if !slices.Equal(got, want) {
		n.t.Errorf("the reminders and their waiting steps are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// checkRetypedDigests wants two digests since the upgrade, and no step of a reminder.
func (n node) checkRetypedDigests(before int) {
	n.t.Helper()
	messages := list[wire.InboxMessage](n, "/v1/inbox/lin")
	if len(messages) != before+2 {
		n.t.Fatalf("%d messages were sent, want 2: %+v", len(messages)-before, messages)
	}
	bodies := messages[0].Body + "\n" + messages[1].Body
	for _, line := range []string{
		"6 ends on 2028-01-10",
		"5 changed, was 2027-01-10 [title: done, to be renamed → renamed]",
		"6 changed, was 2027-01-10 [expires: 2027-01-10 → 2028-01-10]",
		"8 deleted, was 2027-02-02 []",
	} {
		if !strings.Contains(bodies, line) {
			n.t.Errorf("no digest has %q:\n%s", line, bodies)
		}
	}
}

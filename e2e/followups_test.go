//go:build linux

package e2e

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite" // the driver sqlite

	"github.com/duly-scheduler/duly/wire"
)

func TestFollowUpsBecomeOneTodoEach(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		friday := r.nineTomorrow()
		for friday.Weekday() != time.Friday {
			friday = friday.AddDate(0, 0, 1)
		}
		monday, date, address := friday.AddDate(0, 0, 3), friday.Format(time.DateOnly), lastingAddress(t)
		crm := r.run("crm", "-listen", address, "-today", date)
		crm.prints("listening")
		db, err := sql.Open("sqlite", filepath.Join(r.home, "crm-data/crm.db?_pragma=busy_timeout(10000)"))
		must(t, err)
		defer db.Close()
		todos := func() []string {
			var all string
			must(t, db.QueryRow(`SELECT coalesce(group_concat(concat_ws('|', owner, title, origin, business_date, note), `+
				`char(10) ORDER BY customer), '') FROM todos`).Scan(&all))
			return strings.Split(all, "\n")
		}
		acme := "ada|Call Acme|follow-ups|" + date + "|A model suggests: Last time we spoke about the quote for 40 seats. (stand-in model)"
		birch := "lin|Call Birch|follow-ups|" + date + "|The model gave no opening; these are the facts alone."
		cobalt := "lin|Call Cobalt|follow-ups|" + date + "|A model suggests: Last time we spoke about the renewal. (stand-in model)"

		n := r.alone("--allow-files", "crm-data")
		r.reach(friday.Add(-time.Hour))
		n.applyExample("followups/definitions.yaml", "127.0.0.1:9000", address)
		contains(t, n.duly("scan", "run", "follow-ups", "--dry-run", "-f", "definitions.yaml"),
			"Call Acme", "Call Cobalt", "7 scanned, 2 matched, 2 created, 0 deduplicated, 1 failed")
		equal(t, "to-dos after a dry run", todos(), []string{""})

		// The bad row lies between two good ones.
		r.reach(friday)
		run := n.settledRun("follow-ups", friday)
		equal(t, "Friday's counts", fiveCounts(run), [5]int64{7, 2, 2, 0, 1})
		equal(t, "Friday's to-dos", todos(), []string{acme, cobalt})
		equal(t, "Friday's digests", n.settledRun("unfinished", friday).Delivery.Due, 0)
		failed := n.duly("scan", "findings", "follow-ups", "--decision", "failed")
		contains(t, failed, "next_follow_up", "today")
		lacks(t, failed, "Acme")
		contains(t, n.duly("scan", "findings", "follow-ups", "--key", "1"), "Facts", "Acme", "A model's judgement, not a fact",
			"follow-up:1:"+date)
		contains(t, n.duly("scan", "explain", "follow-ups", "1"), "is delivered", "de-duplicated")
		contains(t, n.duly("scan", "explain", "follow-ups", "2"), "The last run failed on it")
		contains(t, n.duly("scan", "explain", "follow-ups", "4"), "It does not match")

		// The row is mended, and the day is run again while the model is down.
		crm.kill()
		r.run("crm", "-listen", address, "-no-model").prints("listening")
		_, err = db.Exec(`UPDATE customers SET next_follow_up = ? WHERE id = 2`, date)
		must(t, err)
		n.duly("schedule", "run", "follow-ups", "--business-date", date)
		eventually(t, "the second run", func() bool { return n.settledRun("follow-ups", friday).ID != run.ID })
		equal(t, "the second run's counts", fiveCounts(n.settledRun("follow-ups", friday)), [5]int64{7, 3, 1, 2, 0})
		equal(t, "to-dos after the second run", todos(), []string{acme, birch, cobalt})
		contains(t, strings.Join(strings.Fields(n.duly("scan", "runs", "follow-ups")), " "), "complete 7 3 1 0 2 0", "complete 7 2 2 0 0 1")
		contains(t, n.duly("scan", "findings", "follow-ups", "--key", "2"), "No judgement", "503")

		_, err = db.Exec(`UPDATE todos SET done = TRUE WHERE customer = 1`)
		must(t, err)
		r.reach(monday)
		equal(t, "Monday's counts", fiveCounts(n.settledRun("follow-ups", monday)), [5]int64{7, 1, 1, 0, 0})
		n.settledRun("unfinished", monday)
		equal(t, "the manager's inbox", each(n.inbox("mei", ""), func(m wire.InboxMessage) string { return m.Title + "\n" + m.Body }),
			[]string{"Unfinished follow-ups: 2\n- lin: Call Cobalt (" + date + ")\n- lin: Call Birch (" + date + ")"})
		equal(t, "the planned runs",
			each(list[wire.ScheduleRun](n.caller, "/v1/schedules/follow-ups/runs?limit=10"), func(run wire.ScheduleRun) string {
				return run.PlannedAt.In(shanghai(t)).Format("Mon 15:04")
			}), []string{"Mon 09:00", "Fri 09:00"})
	})
}

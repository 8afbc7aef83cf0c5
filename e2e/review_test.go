//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// reviewTeam runs the review example.
type reviewTeam struct {
	*node
	workspace *process
	tools     caller
	address   string
	// heard counts the messages that have been looked at.
	heard int
}

func newReviewTeam(n *node, flags ...string) *reviewTeam {
	workspace := n.site.run("workspace", append(flags, "-listen", "127.0.0.1:0")...)
	address := workspace.prints(`listening on (\S+)\n`)
	return &reviewTeam{node: n, workspace: workspace, address: address, tools: newCaller(n.site.t, "http://"+address, new(http.Transport))}
}

func (team *reviewTeam) define(replacements ...string) {
	team.applyExample("review/definitions.yaml", append(replacements, "127.0.0.1:9000", team.address)...)
}

// messages returns what the chat has printed since the last call, by recipient, once that is as much as a run delivered.
func (team *reviewTeam) messages(run wire.ScanRun) []string {
	var all []string
	eventually(team.site.t, "the chat to print", func() bool {
		_, printed, _ := strings.Cut(team.workspace.stdout.String(), "\n")
		all = strings.Split(strings.ReplaceAll(printed, "http://"+team.address, ""), "\n\n")
		all = all[:len(all)-1]
		return len(all) >= team.heard+int(run.Delivery.Delivered)
	})
	fresh := all[team.heard:]
	team.heard = len(all)
	return slices.Sorted(slices.Values(fresh))
}

// runNow runs a scan by hand. Each run has a day of its own, so no digest is a supplement.
func (team *reviewTeam) runNow(scan string, day time.Time, flags ...string) wire.ScanRun {
	team.duly(append([]string{"scan", "run", scan, "--wait", "--business-date", day.Format(time.DateOnly)}, flags...)...)
	return team.settledRun(scan, day)
}

func TestReviewTellsOfALateTaskOnlyWhenThereIsNews(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		first := r.nineTomorrow()
		team := newReviewTeam(r.alone(), "-today", first.Format(time.DateOnly))
		r.reach(first.Add(-time.Hour))
		morning := func(day int) wire.ScanRun {
			r.reach(first.AddDate(0, 0, day))
			team.settledRun("page-watch", first.AddDate(0, 0, day))
			return team.settledRun("task-review", first.AddDate(0, 0, day))
		}
		overdue := func(owner, id, title, level string, day int) []string {
			return []string{fmt.Sprintf("To %s: Overdue tasks\n- %s %s: %s risk, due %sT18:00:00+08:00\n  /tasks/%[2]s",
				owner, id, title, level, first.AddDate(0, 0, day).Format(time.DateOnly))}
		}

		team.define()
		preview := team.runNow("task-review", first.AddDate(0, 0, -1))
		equal(t, "the preview", preview.Delivery, wire.ScanDelivery{Due: 1, Previewed: 1})
		team.define("task-review\npreview: true", "task-review")

		equal(t, "what the preview had found", team.messages(morning(0)), overdue("ada", "T-1", "Renew the certificate", "low", -1))
		equal(t, "an untouched task", team.messages(morning(1)), overdue("lin", "T-2", "Send the audit report", "low", 0))
		quiet := morning(2)
		equal(t, "a quiet day", fmt.Sprint(quiet.Coverage, fiveCounts(quiet), quiet.Delivery.Due),
			fmt.Sprint(wire.CoverageComplete, [5]int64{4, 2, 0, 2, 0}, 0))
		equal(t, "a new level", team.messages(morning(3)), overdue("ada", "T-1", "Renew the certificate", "high", -1))

		// T-2 reaches the next level too, but is finished while its message waits.
		team.duly("target", "pause", "chat")
		r.reach(first.AddDate(0, 0, 4))
		eventually(t, "the message to wait", func() bool { return team.taskIDs("target=chat&state=scheduled") != nil })
		team.tools.call(http.StatusOK, "POST /tasks/T-2/done", "")
		team.duly("target", "resume", "chat")
		equal(t, "the message of a finished task", morning(4).Delivery, wire.ScanDelivery{Due: 1, Skipped: 1})

		equal(t, "messages after six days", morning(9).Delivery.Due, 0)
		equal(t, "after seven", team.messages(morning(10)), overdue("ada", "T-1", "Renew the certificate", "high", -1))
		contains(t, team.duly("scan", "findings", "task-review", "--key", "T-1"), "its level is now high", "7d had passed")
	})
}

func TestReviewTellsReadersWhatChangedInTheKnowledgeBase(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		team, day := newReviewTeam(s.start()), time.Now().AddDate(0, 0, -30)
		watch := func(flags ...string) wire.ScanRun {
			day = day.AddDate(0, 0, 1)
			return team.runNow("page-watch", day, flags...)
		}
		edit := func(id, fields string) { team.tools.call(http.StatusOK, "PATCH /pages/"+id, fields) }
		// The test may be running at 09:00.
		const schedule, paused = "kind: Schedule", "kind: Schedule\npaused: true"

		team.define(schedule, paused)
		equal(t, "the preview", watch().Delivery, wire.ScanDelivery{Due: 2, Previewed: 2})
		contains(t, team.duly("scan", "findings", "page-watch", "--decision", "previewed"), "Travel policy was added")
		team.define(schedule, paused, "preview: true", "preview: false")
		run := watch()
		equal(t, "the first live run", fiveCounts(run), [5]int64{4, 4, 4, 0, 0})
		equal(t, "its messages", len(team.messages(run)), 2)

		edit("travel", `{"text": "Book by train.\nHotels may cost 500.\n"}`)
		edit("salaries", `{"text": "Reviewed in March.\nBand A starts at 22.\n"}`)
		run = watch()
		equal(t, "a run from the saved position", fmt.Sprint(run.Incremental, run.Scanned), "true 2")
		const travel = `
- Travel policy was changed
  --- text
  +++ text
  @@ -1,2 +1,2 @@
   Book by train.
  -Hotels may cost 400.
  +Hotels may cost 500.
  version: 1 → 5
  /pages/travel
  A model's judgement, not a fact: summary: It now says: Hotels may cost 500. (stand-in model)`
		told := team.messages(run)
		contains(t, told[0], "To ada: Knowledge base"+travel, "+Band A starts at 22.", "/pages/salaries")
		equal(t, "what one who may not read the salaries is told", told[1:], []string{"To lin: Knowledge base" + travel})

		run = watch()
		equal(t, "a quiet run", fmt.Sprint(run.Coverage, " ", run.Scanned, run.Delivery.Due), "complete 0 0")

		edit("fax", `{"deleted": true}`)
		edit("roadmap", `{"restricted": true}`)
		told = team.messages(watch())
		equal(t, "messages of a deletion", len(told), 2)
		contains(t, told[1], "Using the fax was deleted")
		equal(t, "after a full pass", team.messages(watch("--full")), []string{
			"To ada: Knowledge base\n- Page roadmap can no longer be read", "To lin: Knowledge base\n- Page roadmap can no longer be read",
		})
		lacks(t, team.duly("scan", "findings", "page-watch", "--key", "roadmap", "--json"), "Launch in May")

		// Lin loses a page while its summary waits.
		team.duly("target", "pause", "chat")
		edit("travel", `{"text": "Fly if you must.\n"}`)
		day = day.AddDate(0, 0, 1)
		team.duly("scan", "run", "page-watch", "--wait", "--business-date", day.Format(time.DateOnly))
		edit("travel", `{"readers": ["ada"]}`)
		team.duly("target", "resume", "chat")
		run = team.settledRun("page-watch", day)
		equal(t, "the waiting summaries", run.Delivery, wire.ScanDelivery{Due: 2, Delivered: 1, Skipped: 1})
		contains(t, team.messages(run)[0], "To ada", "+Fly if you must.")
	})
}

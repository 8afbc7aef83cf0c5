package e2e

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestALinkIsReadOpenedSnoozedAndFinished(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start("--public-url", "https://duly.example/prefix/")
		n.defineLadder()
		link := n.told("lease").Link
		if !strings.HasPrefix(link, "https://duly.example/prefix/r/") {
			t.Fatalf("the link is %s", link)
		}
		page, untouched := n.follow(link), n.get("/v1/reminders/lease").body
		contains(t, page.get(page.path).body, "lease", "Asia/Shanghai", "erp.example")
		page.call(http.StatusOK, "HEAD "+page.path, "")
		page.get(page.path + "?verb=done")
		page.call(http.StatusNotFound, "GET "+page.path+"A", "")
		equal(t, "the reminder after a scanner's visits", n.get("/v1/reminders/lease").body, untouched)
		equal(t, "unread messages", len(n.inbox("lin", "unread=true")), 1)

		equal(t, "where it leads", page.press("verb=open").header.Get("Location"), "https://erp.example/lease")
		if step := n.reminder("lease").Steps[0]; step.ReadAt.IsZero() || step.ClickedAt.IsZero() {
			t.Errorf("the step is not read and clicked: %+v", step)
		}
		equal(t, "unread messages", len(n.inbox("lin", "unread=true")), 0)

		contains(t, page.press("verb=snooze&for=1h").header.Get("Location"), "."+strings.TrimPrefix(page.path, "/r"))
		if steps := n.reminder("lease").Steps; !slices.ContainsFunc(steps, func(s wire.ReminderStep) bool {
			return s.Step == 0 && s.State == wire.Scheduled
		}) {
			t.Errorf("no step ends the snooze: %+v", steps)
		}

		page.press("verb=done")
		equal(t, "its state", n.reminder("lease").State, wire.ReminderDone)
		equal(t, "steps that wait", n.taskIDs("state=scheduled"), nil)
	})
}

func TestALinkSurvivesARestart(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.defineLadder()
		link := n.told("lease").Link
		contains(t, link, n.url+"/r/")
		n.kill()

		n = s.start()
		n.follow(link).press("verb=done")
		equal(t, "its state", n.reminder("lease").State, wire.ReminderDone)
	})
}

func TestABackupKeepsRemindersInboxesAndLinks(t *testing.T) {
	shown := func(c caller) (bodies []string) {
		for _, path := range []string{
			"/v1/reminders", "/v1/reminders/lease", "/v1/reminders/visa", "/v1/inbox/lin", "/v1/policies", "/v1/contacts", "/v1/targets",
		} {
			bodies = append(bodies, c.get(path).body)
		}
		return bodies
	}
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.defineLadder()
		link := n.told("lease").Link
		n.follow(n.told("visa").Link).press("verb=open")
		file := filepath.Join(s.home, "duly.backup")
		n.duly("backup", file)
		want, funnel := shown(n.caller), decode[wire.Funnel](n.get("/v1/policies/renewal/funnel")).Steps

		storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
			other := newSite(t, kind)
			other.run("duly", "restore", file, "--db", other.db).exits(0)
			restored := other.start()
			equal(t, "the restored store", shown(restored.caller), want)
			equal(t, "its funnel", decode[wire.Funnel](restored.get("/v1/policies/renewal/funnel")).Steps, funnel)

			restored.follow(link).press("verb=done")
			equal(t, "the linked reminder", restored.reminder("lease").State, wire.ReminderDone)
			equal(t, "the newest message", restored.told("new").Reminder, "new")
		})
	})
}

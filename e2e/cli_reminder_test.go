package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func TestReminderCommands(t *testing.T) {
	t.Parallel()
	s := newSite(t, storetest.SQLite)
	n := s.start("--public-url", "https://duly.example/prefix")
	s.write("reminders.yaml", `
{kind: Contact, name: lin, zone: Asia/Shanghai, addresses: {email: lin@example.com}}
---
{kind: Policy, name: renewal, via: inbox, steps: [{before: 7d, at: "09:00"}, {before: 4h}]}
---
{kind: Policy, name: at-once, via: inbox, steps: [{before: 365d}]}
`)
	n.duly("apply", "-f", "reminders.yaml")
	n.duly("reminder", "set", "visa", "--policy", "at-once", "--due", nextMonth().Format(time.RFC3339), "--to", "lin")
	eventually(t, "a message with a link", func() bool {
		return strings.Contains(n.duly("inbox", "lin", "--unread"), "https://duly.example/prefix/r/")
	})

	const set = "reminder set lease --policy renewal --due 2099-03-31T18:00 --zone Asia/Shanghai --to lin --url https://erp.example/12"
	for _, step := range []struct {
		command string
		status  int
		prints  string
	}{
		{"get policies", 0, "before 7d at 09:00, before 4h"},
		{"get contacts", 0, "email:lin@example.com"},
		{set + " --dry-run", 0, "2099-03-24 09:00:00"},
		{"reminder get lease", 1, "lease"},
		{set + " --escalate-to nobody", 1, "nobody"},
		{set, 0, "2099-03-31 14:00:00"},
		{"reminder list --policy renewal --state open", 0, "lease"},
		{"task list --policy renewal", 0, "scheduled"},
		{"reminder replan renewal --dry-run", 0, "1 unchanged"},
		{"reminder read visa --contact lin --clicked", 0, "clicked"},
		{"reminder snooze visa --for 2h", 0, "snooze"},
		{"reminder funnel renewal", 0, "before 7d"},
		{"ledger --policy at-once", 0, "delivered"},
		{"reminder done visa --json", 0, `"state":"done"`},
		{"reminder cancel lease", 0, "cancelled"},
		{"target test missing", 1, "missing"},
	} {
		contains(t, n.command(strings.Fields(step.command)...).exits(step.status), step.prints)
	}
}

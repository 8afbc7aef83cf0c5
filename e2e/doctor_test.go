//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// doctorFindings returns the shortfalls of each check that fails.
func (n *node) doctorFindings() map[string][]string {
	t := n.site.t
	t.Helper()
	doctor := n.command("doctor", "--json")
	doctor.exits(1)
	var checklist wire.Checklist
	must(t, json.Unmarshal([]byte(doctor.stdout.String()), &checklist))
	found := map[string][]string{}
	for _, check := range checklist.Checks {
		if len(check.Shortfalls) > 0 {
			found[check.Name] = check.Shortfalls
		}
	}
	return found
}

// doctorSetUp takes the URL of the targets, and a further field each for the target orders, the policy, the schedule and the alert.
const doctorSetUp = `
{kind: Target, name: chat, type: http, url: "%[1]s", secret: "${secret.KEY}"}
---
{kind: Target, name: mail, type: http, url: "%[1]s", secret: "${secret.MAIL_KEY}"}
---
{kind: Target, name: orders, type: http, url: "%[1]s", %s}
---
{kind: Policy, name: renewal, via: chat, steps: [{before: 1d}], %s}
---
{kind: Schedule, name: report, target: orders, every: 30d, %s}
---
{kind: Alert, name: mine, metric: missed, target: orders, via: mail, %s}
`

func TestTheDoctorFindsEverythingAndPassesOnceItsAdviceIsTaken(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		n, hook := r.nodes[0], newReceiver(t, nil)
		for _, other := range r.nodes[1:] {
			other.stop()
		}
		restartWith := func(env []string) {
			r.env = env
			restartNode(n)
		}
		without := r.env
		with := slices.Concat(without, []string{"DULY_SECRET_MAIL_KEY=" + signingKey})
		restartWith(with)
		r.write("duly.yaml", fmt.Sprintf(doctorSetUp, hook.url, "", "", "", ""))
		n.duly("apply", "-f", "duly.yaml")
		n.duly("alert", "pause", "backlog")
		n.duly("delete", "alert", "lateness")
		r.stepClock(time.Hour)
		restartWith(without)

		found := n.doctorFindings()
		contains(t, strings.Join(found["secrets"], "\n"), `Target "mail"`, "MAIL_KEY")
		equal(t, "the findings", found, map[string][]string{
			"alerts": {"backlog", "lateness"},
			"routes": {
				"calendar-ending", "clock-step", "delivery-ratio", "inbox-unread", "missed", "node-down", "run-overdue", "scan-stale",
				"secret-lost", "store-down",
			},
			"second-routes": {"mine"},
			"watchdog":      {"no watchdog has ever been seen, and no ping accepted"},
			"links":         {"they begin with " + n.url + ", which only this host can open"},
			"secrets":       found["secrets"][:1],
			"signatures":    {"orders"},
			"fallbacks":     {"renewal"},
			"deadlines":     {"report"},
			"clocks":        {"a is 1h behind"},
		})
		advice := n.command("doctor").exits(1)
		contains(t, advice, "10 of 14 checks did not pass")
		lacks(t, advice, signingKey)
		contains(t, n.command("doctor", "--skip", "clocks,links").exits(1), "8 of 12")
		contains(t, n.command("doctor", "--skip", "clock").exits(2), `no check "clock"`)

		// advised returns what is to be done, once it has seen that the doctor said so.
		advised := func(words string, placeholders ...string) string {
			contains(t, advice, words)
			return strings.NewReplacer(placeholders...).Replace(words)
		}
		obey := func(command string, placeholders ...string) {
			n.duly(strings.Fields(advised(command, placeholders...))[1:]...)
		}
		advised("Run NTP")
		r.stepClock(0)
		n.flags = append(n.flags, advised("--public-url"), "https://duly.example.com")
		advised("Give each node the same secrets")
		restartWith(with)
		obey("duly alert resume NAME", "NAME", "backlog")
		obey("duly rollback alert NAME", "NAME", "lateness")
		obey("duly alert route TARGET", "TARGET", "chat")
		obey("duly alert test")
		obey("duly alert route TARGET --fallback OTHER", "TARGET", "chat", "OTHER", "mail")
		equal(t, "alerts whose own route is the default's second", n.doctorFindings()["second-routes"], []string{"mine"})
		r.write("duly.yaml", fmt.Sprintf(doctorSetUp, hook.url, advised("secret: ${secret.NAME}", "${secret.NAME}", `"${secret.KEY}"`),
			advised("fallback: {via: TARGET, unread_for: 30m}", "TARGET", "mail"), advised("deadline: 30m"), advised("fallback: OTHER",
				"OTHER", "chat")))
		n.duly("apply", "-f", "duly.yaml")
		newWatchRoutes(r.site)
		n.command(strings.Fields(advised("duly watch --url URL --notify FILE", "URL", n.url, "FILE",
			"notify.yaml"))[1:]...).prints("All is well")

		passed := n.duly("doctor")
		equal(t, "the checks passed", strings.Count(passed, "ok    "), 14)
	})
}

// unsentSetUp takes the value of each preview.
const unsentSetUp = `
{kind: Target, name: mail, type: email, host: 127.0.0.1, from: duly@example.com}
---
{kind: Target, name: box, type: inbox, preview: %[1]t}
---
{kind: Policy, name: renewal, via: box, steps: [{before: 1d}], preview: %[1]t}
---
{kind: Contact, name: lin, addresses: {email: lin@example.com}}
---
{kind: Contact, name: wu, addresses: {phone: "+14155550100"}}
`

func TestTheDoctorFindsWhatWouldSendNothing(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		n := r.nodes[0]
		for preview, want := range map[bool]string{true: `Target "box", Policy "renewal"`, false: ""} {
			r.write("duly.yaml", fmt.Sprintf(unsentSetUp, preview))
			n.duly("apply", "-f", "duly.yaml")
			equal(t, "the previews", strings.Join(n.doctorFindings()["previews"], ", "), want)
		}
		for _, c := range [][4]string{
			{"mail", "--owner", "Payments team", `mail has no email address for "Payments team"`},
			{"mail", "--to", "wu", `mail has no email address for "wu"`},
			{"mail", "--to", "lin", ""},
			{"mail", "--to", "ops@example.com", ""},
			{"box", "--to", "anyone", ""},
		} {
			n.duly("alert", "route", c[0], c[1], c[2])
			lack, _, _ := strings.Cut(strings.Join(n.doctorFindings()["addresses"], "\n"), ", in backlog, ")
			equal(t, fmt.Sprint("the lack of ", c[:3]), lack, c[3])
		}
	})
}

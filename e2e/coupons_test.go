//go:build linux

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// shop runs the coupons example on a rig, whose clock stands in for the days between steps.
type shop struct {
	*rig
	node           *node
	gateway        *process
	address, token string
}

func openShop(r *rig, gatewayFlags ...string) *shop {
	s := &shop{rig: r, node: r.nodes[0], address: lastingAddress(r.t)}
	s.node.persistent = true
	s.startGateway(gatewayFlags...)
	definitions, err := os.ReadFile("../examples/coupons/definitions.yaml")
	must(r.t, err)
	r.write("definitions.yaml",
		strings.NewReplacer("127.0.0.1:9000", s.address, "secret.COUPONS", "secret.KEY").Replace(string(definitions)))
	s.node.duly("apply", "-f", "definitions.yaml")
	s.token = s.node.newToken("coupon-service", wire.Producer)
	return s
}

func (s *shop) startGateway(flags ...string) {
	s.gateway = spawn(s.t, s.home, []string{"DULY_SECRET_COUPONS=" + signingKey}, "gateway", append(flags, "-listen", s.address)...)
	s.gateway.prints("listening")
}

func (s *shop) issue(flags ...string) {
	spawn(s.t, s.home, []string{"DULY_URL=" + s.node.url, "DULY_TOKEN=" + s.token}, "issue", flags...).exits(0)
}

// message waits for a coupon's nth message by a channel.
func (s *shop) message(coupon, channel string, nth int) string {
	s.t.Helper()
	return s.gateway.prints(fmt.Sprintf(`(?s)(?:.*?\n%s by %s ([^\n]*)){%d}`, coupon, channel, nth))
}

// sent lists the messages whose coupon matches a pattern, each as "C-1001 by push".
func (s *shop) sent(coupons string) []string {
	return regexp.MustCompile(`(?m)^`+coupons+` by \w+`).FindAllString(s.gateway.output(), -1)
}

// awaitAlert waits for the example's alert to count so many expired messages.
func (s *shop) awaitAlert(expired int) (alert wire.Firing) {
	s.t.Helper()
	s.node.awaitStatus(fmt.Sprint("the alert to count ", expired), func(status wire.Status) bool {
		return slices.ContainsFunc(status.Alerts, func(f wire.Firing) bool {
			alert = f
			return f.Name == "coupons-missed" && f.Expired == int64(expired)
		})
	})
	return alert
}

// awaitNotice waits for someone's inbox to hold a message with this title.
func (c caller) awaitNotice(to, title string) wire.InboxMessage {
	c.t.Helper()
	var titled []wire.InboxMessage
	eventually(c.t, title, func() bool {
		titled = slices.DeleteFunc(list[wire.InboxMessage](c, "/v1/inbox/"+to), func(m wire.InboxMessage) bool { return m.Title != title })
		return len(titled) > 0
	})
	return titled[0]
}

func shanghai(t *testing.T) *time.Location {
	zone, err := time.LoadLocation("Asia/Shanghai")
	must(t, err)
	return zone
}

func TestCouponsAreAnnouncedStepByStep(t *testing.T) {
	wanted := map[string]struct {
		parts    []string
		timeLeft [4]string
	}{
		"C-1001": {[]string{"to lin", "满 100 减 20 优惠券", "到期时间", "Asia/Shanghai"}, [4]string{"还有 7 天", "还有 3 天", "还有 1 天", "还有 [23] 小时"}},
		"C-1002": {
			[]string{"to ada", "$10 off coupon", "Due: ", "America/New_York"},
			[4]string{"in 7 days", "in 3 days", "in 1 day", "in [23] hours"},
		},
		"C-1003": {[]string{"to lin", "夜宵五折券", "02:00（Asia/Shanghai"}, [4]string{"还有 6 天", "还有 2 天", "还有 1[67] 小时", "还有 [34] 小时"}},
	}
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		s := openShop(r)
		n := s.node
		s.issue()

		// A coupon that is issued after all its steps gets the last one.
		r.reach(n.reminder("C-1004").Steps[3].At.Time)
		contains(t, s.message("C-1004", "push", 1), "Flash sale coupon", "America/New_York")
		n.duly("reminder", "done", "C-1004")

		night := n.reminder("C-1003")
		equal(t, "the steps of the 02:00 coupon", each(night.Steps, func(step wire.ReminderStep) string {
			return fmt.Sprint(step.At.In(shanghai(t)).Format("15:04, "), night.DueAt.Sub(step.At.Time), " ahead")
		}), []string{"09:00, 161h0m0s ahead", "09:00, 65h0m0s ahead", "09:00, 17h0m0s ahead", "21:59, 4h1m0s ahead"})

		type couponStep struct {
			coupon string
			wire.ReminderStep
		}
		var steps []couponStep
		for coupon := range wanted {
			for _, step := range n.reminder(coupon).Steps {
				steps = append(steps, couponStep{coupon, step})
			}
		}
		slices.SortFunc(steps, func(a, b couponStep) int { return a.At.Compare(b.At.Time) })
		for _, step := range steps {
			r.reach(step.At.Time)
			n.await(step.Task, wire.Delivered)
			message, want := s.message(step.coupon, "push", step.Step), wanted[step.coupon]
			contains(t, message, want.parts...)
			if timeLeft := want.timeLeft[step.Step-1]; !regexp.MustCompile(timeLeft).MatchString(message) {
				t.Errorf("%q is missing from %s", timeLeft, message)
			}
			switch page := n.follow(message); fmt.Sprint(step.coupon, " step ", step.Step) {
			case "C-1002 step 1": // left unread
				r.reach(step.At.Add(35 * time.Minute))
				contains(t, s.message(step.coupon, "sms", 1), want.parts...)
			case "C-1001 step 4":
				equal(t, "where to act", page.press("verb=open").header.Get("Location"), "https://shop.example.com/coupons/C-1001")
				page.press("verb=done")
			default:
				page.press("verb=read")
			}
		}

		r.reach(n.reminder("C-1002").DueAt.Add(time.Hour))
		eventually(t, "every step to end", func() bool { return n.taskIDs("policy=coupon&state=scheduled") == nil })
		sent := s.sent(`C-100[123]`)
		equal(t, "messages", len(sent), 13)
		equal(t, "those by the second channel", slices.DeleteFunc(sent, func(m string) bool {
			return strings.HasSuffix(m, "push")
		}), []string{"C-1002 by sms"})

		funnel := decode[wire.Funnel](n.get("/v1/policies/coupon/funnel?from=" + steps[0].At.Add(-time.Hour).UTC().Format(time.RFC3339)))
		equal(t, "the funnel", funnel.Steps, []wire.FunnelStep{
			{Step: 1, Name: "before 7d at 09:00", Due: 3, Delivered: 3, Read: 2, Fallbacks: 1},
			{Step: 2, Name: "before 3d at 09:00", Due: 3, Delivered: 3, Read: 3},
			{Step: 3, Name: "before 1d at 09:00", Due: 3, Delivered: 3, Read: 3},
			{Step: 4, Name: "before 3h", Due: 3, Delivered: 3, Read: 3, Clicked: 1, Done: 1},
		})
		contains(t, n.duly("reminder", "funnel", "coupon"), "before 7d at 09:00", "before 3h")
	})
}

func TestNoCouponIsDroppedBehindASlowChannel(t *testing.T) {
	const count = 300
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		year, month, day := time.Now().In(shanghai(t)).Date()
		noon := time.Date(year, month, day+1, 12, 0, 0, 0, shanghai(t))
		expiry := noon.Add(20 * time.Minute)
		r.reach(noon)
		s := openShop(r, "-delay", "1s")
		n := s.node
		settled := func() bool { return n.taskIDs("policy=coupon&state=scheduled,running&limit=1000") == nil }
		s.issue("-flood", fmt.Sprint(count), "-lasts", time.Until(expiry).String())

		// Halfway, the second channel takes the place of the first. It is as slow.
		s.gateway.prints(" by push ")
		r.reach(noon.Add(15 * time.Minute))
		s.gateway.prints(" by sms ")
		r.reach(expiry.Add(time.Minute))
		eventually(t, "every message to be sent or to expire", settled)

		var reached, missed, expired int
		for i := range count {
			states := each(n.reminder(fmt.Sprint("F-", i+1)).Steps[3:], func(step wire.ReminderStep) wire.State { return step.State })
			switch {
			case slices.Contains(states, wire.Delivered):
				reached++
			case slices.Contains(states, wire.Expired):
				missed++
				expired += len(slices.DeleteFunc(states, func(state wire.State) bool { return state != wire.Expired }))
			}
		}
		if reached == 0 || missed == 0 || reached+missed != count {
			t.Fatalf("of %d customers, %d were reached and %d are listed as expired", count, reached, missed)
		}
		contains(t, n.duly("task", "list", "--policy", "coupon", "--state", "expired"), "when it expired")
		contains(t, n.awaitNotice("marketing", "[Firing] Duly coupons-missed: Policy coupon").Body, " expired)",
			"Next: duly replay --policy coupon")
		alert := s.awaitAlert(expired) // a push that an SMS made up for does not count

		s.gateway.kill()
		before := s.sent(`F-\d+`)
		s.startGateway()
		contains(t, n.duly(strings.Fields(alert.Command)[1:]...), fmt.Sprint(missed, " tasks"))
		eventually(t, "the replay to end", settled)
		eventually(t, "the gateway to print it", func() bool { return len(s.sent(`F-\d+`)) >= missed })
		coupons := each(append(before, s.sent(`F-\d+`)...), func(m string) string { return strings.Fields(m)[0] })
		slices.Sort(coupons)
		equal(t, "messages", len(coupons), count)
		equal(t, "customers who got one", len(slices.Compact(coupons)), count)
		n.awaitStatus("the alert to clear", func(status wire.Status) bool {
			return !slices.ContainsFunc(status.Alerts, func(f wire.Firing) bool { return f.Name == "coupons-missed" })
		})
	})
}

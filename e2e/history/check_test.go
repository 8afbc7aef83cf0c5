package history

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/wire"
)

const hour = 3_600_000

var (
	created    = Request{At: 100_000, DueAt: 101_000, Delivery: Delivery("first"), Answer: Acknowledged}
	unanswered = Request{At: 100_000, DueAt: 101_000}
	refused    = Request{At: 100_000, DueAt: 101_000, Answer: Refused}
	move       = Request{At: 100_500, DueAt: 102_000, Delivery: Delivery("second"), Answer: Acknowledged}

	onTime  = Receipt{At: 101_000, Delivery: Delivery("first")}
	tooSoon = Receipt{At: 100_999, Delivery: Delivery("first")}
	renamed = Receipt{At: 101_000, Delivery: Delivery("other")}
	asMoved = Receipt{At: 102_000, Delivery: Delivery("second"), Moved: true}
)

func task(create Request, state wire.State, receipts ...Receipt) Task {
	return Task{Create: create, State: state, Receipts: receipts}
}

func (t Task) edited(e Edit) Task {
	t.Edit = &e
	return t
}

func (t Task) atMostOnce() Task {
	t.AtMostOnce = true
	return t
}

// historyOf gives the tasks a ledger that agrees with them.
func historyOf(tasks ...Task) *History {
	h := &History{Tasks: tasks}
	l := &h.Ledger
	counts := map[wire.State]*int64{
		wire.Scheduled: &l.Open, wire.Running: &l.Open, wire.Delivered: &l.Delivered,
		wire.Cancelled: &l.Cancelled, wire.Unconfirmed: &l.Unconfirmed, wire.Dead: &l.Dead,
	}
	for _, t := range tasks {
		if t.State != "" {
			l.Due++
			*counts[t.State]++
		}
	}
	return h
}

func expect(t *testing.T, h *History, want ...Anomaly) {
	t.Helper()
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(h.Check().Anomalies))); diff != "" {
		t.Errorf("anomalies (-want +got):\n%s", diff)
	}
}

func TestGoodHistoriesPass(t *testing.T) {
	for name, good := range map[string]Task{
		"delivered":                     task(created, wire.Delivered, onTime),
		"repeated under its id":         task(created, wire.Delivered, onTime, onTime),
		"refused":                       task(refused, ""),
		"unanswered and absent":         task(unanswered, ""),
		"unanswered and delivered":      task(unanswered, wire.Delivered, onTime),
		"unconfirmed and never arrived": task(created, wire.Unconfirmed).atMostOnce(),
		"unconfirmed and arrived":       task(created, wire.Unconfirmed, onTime).atMostOnce(),
		"cancelled":                     task(created, wire.Cancelled).edited(Edit{Request: created, Cancel: true}),
		"cancelled with a warning": task(created, wire.Cancelled, onTime).edited(Edit{Request: created, Cancel: true,
			MaybeSent: true}),
		"cancelled too late":           task(created, wire.Delivered, onTime).edited(Edit{Request: refused, Cancel: true}),
		"an unanswered cancel took":    task(created, wire.Cancelled).edited(Edit{Cancel: true}),
		"an unanswered cancel did not": task(created, wire.Delivered, onTime).edited(Edit{Cancel: true}),
		"moved":                        task(created, wire.Delivered, asMoved).edited(Edit{Request: move}),
		"moved with a warning":         task(created, wire.Delivered, onTime, asMoved).edited(Edit{Request: move, MaybeSent: true}),
		"an unanswered move took":      task(created, wire.Delivered, asMoved).edited(Edit{Request: unanswered}),
		"an unanswered move did not":   task(created, wire.Delivered, onTime).edited(Edit{Request: unanswered}),
	} {
		t.Run(name, func(t *testing.T) { expect(t, historyOf(good)) })
	}
}

func TestBrokenHistoriesAreCaught(t *testing.T) {
	for want, cases := range map[Anomaly]map[string]Task{
		Lost: {
			"vanished":                    task(created, ""),
			"sent and forgotten":          task(unanswered, "", onTime),
			"stuck":                       task(created, wire.Running),
			"stuck though unanswered":     task(unanswered, wire.Scheduled),
			"said to be delivered":        task(created, wire.Delivered),
			"dead and not unconfirmed":    task(created, wire.Dead).atMostOnce(),
			"given up though idempotent":  task(created, wire.Unconfirmed),
			"cancelled by nobody":         task(created, wire.Cancelled),
			"cancelled despite a refusal": task(created, wire.Cancelled).edited(Edit{Request: refused, Cancel: true}),
			"only the old version came":   task(created, wire.Delivered, onTime).edited(Edit{Request: move, MaybeSent: true}),
		},
		Invented: {
			"sent though refused":   task(refused, wire.Delivered, onTime),
			"stored though refused": task(refused, wire.Scheduled),
			"moved by nobody":       task(created, wire.Delivered, asMoved),
			"moved though refused":  task(created, wire.Delivered, asMoved).edited(Edit{Request: refused}),
		},
		Early: {
			"by a millisecond": task(created, wire.Delivered, tooSoon),
			"at the old time": task(created, wire.Delivered,
				Receipt{At: 101_000, Delivery: move.Delivery, Moved: true}).edited(Edit{Request: move}),
		},
		AfterCancel:  {"sent": task(created, wire.Cancelled, onTime).edited(Edit{Request: created, Cancel: true})},
		StaleVersion: {"sent": task(created, wire.Delivered, onTime, asMoved).edited(Edit{Request: move})},
		AnotherID: {
			"than the first":       task(unanswered, wire.Delivered, onTime, renamed),
			"than the caller knew": task(created, wire.Delivered, renamed),
		},
		BlindRepeat: {"twice": task(created, wire.Delivered, onTime, onTime).atMostOnce()},
		WrongState: {
			"never settled":    task(created, wire.Running, onTime),
			"cancel forgotten": task(created, wire.Scheduled).edited(Edit{Request: created, Cancel: true}),
		},
	} {
		for name, broken := range cases {
			t.Run(string(want)+"/"+name, func(t *testing.T) { expect(t, historyOf(broken), want) })
		}
	}
}

func TestAStrayIsInvented(t *testing.T) {
	expect(t, &History{Strays: []string{"what is this"}}, Invented)
}

func TestALedgerThatDisagreesIsCaught(t *testing.T) {
	h := historyOf(task(created, wire.Delivered, onTime))
	l := &h.Ledger
	for _, count := range []*int64{
		&l.Due, &l.Open, &l.Delivered, &l.Skipped, &l.Cancelled, &l.Previewed, &l.Unconfirmed, &l.Dead, &l.Expired,
	} {
		*count++
		expect(t, h, LedgerDisagree)
		*count--
	}
}

func TestTheStoresClockDecidesWhatIsEarly(t *testing.T) {
	for name, c := range map[string]struct {
		steps   []Step
		receipt Receipt
		want    []Anomaly
	}{
		"ahead":                   {[]Step{{100_100, hour}}, tooSoon, nil},
		"ahead for a moment":      {[]Step{{100_100, hour}, {100_200, 0}}, tooSoon, nil},
		"ahead only long before":  {[]Step{{1000, hour}, {2000, 0}}, tooSoon, []Anomaly{Early}},
		"ahead only afterwards":   {[]Step{{200_000, hour}}, tooSoon, []Anomaly{Early}},
		"behind":                  {[]Step{{100_100, -hour}}, onTime, []Anomaly{Early}},
		"behind once it fell due": {[]Step{{101_000, -hour}}, onTime, nil},
	} {
		t.Run(name, func(t *testing.T) {
			h := historyOf(task(created, wire.Delivered, c.receipt))
			h.Steps = c.steps
			expect(t, h, c.want...)
		})
	}
}

func TestOneLossAmongAMillionIsNamed(t *testing.T) {
	tasks := slices.Repeat([]Task{task(created, wire.Delivered, onTime)}, 1_000_001)
	tasks[7], tasks[654_321] = task(created, wire.Delivered, onTime, onTime, onTime), task(created, wire.Delivered)
	want := Report{
		Anomalies: map[Anomaly][]string{Lost: {"task 654321"}}, Repeats: 2,
		Creates: [3]int{Acknowledged: 1_000_001}, States: map[wire.State]int64{wire.Delivered: 1_000_001},
	}
	if diff := cmp.Diff(want, historyOf(tasks...).Check()); diff != "" {
		t.Error(diff)
	}
}

func TestAHistoryIsWrittenATaskToALine(t *testing.T) {
	var text strings.Builder
	err := historyOf(task(refused, ""), task(created, wire.Dead)).Write(&text)
	if lines := strings.Split(text.String(), "\n"); err != nil || len(lines) != 4 || !strings.HasPrefix(lines[2], `{"Number":1,`) {
		t.Errorf("%v, and:\n%s", err, &text)
	}
}

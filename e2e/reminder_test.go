//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// messages returns what a receiver has got so far, by delivery id. A repeat must be the same message.
func (r *receiver) messages() map[string]wire.Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	messages := map[string]wire.Message{}
	for _, deliveries := range r.byTask {
		for _, d := range deliveries {
			var m wire.Message
			must(r.t, json.Unmarshal([]byte(d.body), &m))
			if first, repeat := messages[d.id]; repeat {
				equal(r.t, "the items of a repeat", itemsOf(m), itemsOf(first))
			}
			messages[d.id] = m
		}
	}
	return messages
}

func itemsOf(m wire.Message) []string {
	if m.Items == nil {
		return []string{m.Reminder}
	}
	return each(m.Items, func(item wire.DigestItem) string { return item.Reminder })
}

func TestOfCancelledAndPostponedLaddersOnlyTheNewTimesAreSent(t *testing.T) {
	const count = 300
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		n, hook := r.nodes[0], newReceiver(t, nil)
		n.persistent = true
		n.target("hook", hook.url)
		n.policy("renewal", `"via": "hook", "steps": [{"before": "2h"}, {"before": "1h"}]`)
		const to = `{"name": "lin"}`
		due := time.Now().Add(3 * time.Hour).Truncate(time.Second)
		later := due.Add(3 * time.Hour)

		// The witness is left alone, to show that the old times have been worked off.
		ladders := []string{reminderJSON("witness", "renewal", due, to)}
		for i := range count {
			ladders = append(ladders, reminderJSON(fmt.Sprint(i), "renewal", due, to))
		}
		equal(t, "created", n.remindAll(ladders).Created, count+1)
		want := map[string][]int64{"witness": {due.Unix(), due.Unix()}}
		for i := 0; i < count; i += 2 {
			n.call(http.StatusOK, fmt.Sprintf("POST /v1/reminders/%d/cancel", i), "")
			id := fmt.Sprint(i + 1)
			n.call(http.StatusOK, "PUT /v1/reminders/"+id, reminderJSON(id, "renewal", later, to))
			want[id] = []int64{later.Unix(), later.Unix()}
		}

		for _, stage := range []struct {
			at   time.Time
			sent int
		}{{due.Add(-2 * time.Hour), 1}, {due.Add(-time.Hour), 2}, {later.Add(-2 * time.Hour), 2 + count/2},
			{later.Add(-time.Hour), 2 + count}} {
			hook.lead.Store(int64(time.Until(stage.at) + time.Minute))
			r.reach(stage.at)
			eventually(t, fmt.Sprint(stage.sent, " messages"), func() bool {
				return len(n.taskIDs("state=delivered&limit=1000")) >= stage.sent
			})
			equal(t, "messages so far", len(hook.messages()), stage.sent)
		}
		got := map[string][]int64{}
		for _, m := range hook.messages() {
			got[m.Reminder] = append(got[m.Reminder], m.DueAt.Unix())
		}
		equal(t, "the due times that were announced", got, want)
		ledger := decode[wire.Ledger](n.get("/v1/ledger?policy=renewal&to=" + later.UTC().Format(time.RFC3339)))
		equal(t, "due, delivered and cancelled", []int64{ledger.Due, ledger.Delivered, ledger.Cancelled},
			[]int64{2 + 3*count, 2 + count, 2 * count})
	})
}

func TestADigestHasEachItemOnceThoughItsNodeIsKilled(t *testing.T) {
	t.Parallel()
	const people, itemsEach = 10, 8
	r := newRig(newSite(t, storetest.Postgres))
	killed := make(chan struct{})
	hook := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
		if strings.Contains(d.body, "early-") {
			stall(t, killed)
		}
	})
	a := r.addNode("a").ready()
	a.target("hook", hook.url, `"timeout": "5m"`)
	a.policy("joined", `"via": "hook", "digest": {"window": "1s"}`, atOnce)
	want := map[string]int{}
	set := func(c caller, wave string) {
		var reminders []string
		for i := range people * itemsEach {
			id := fmt.Sprint(wave, "-", i)
			reminders, want[id] = append(reminders,
				reminderJSON(id, "joined", nextMonth(), fmt.Sprintf(`{"name": "person-%d"}`, i%people))), 1
		}
		c.remindAll(reminders)
	}

	// The first wave is in a's hands when it dies. Both nodes claim the second, for the same people.
	set(a.caller, "early")
	eventually(t, "the first wave to be under way", func() bool { return len(hook.messages()) >= people })
	b := r.addNode("b").ready()
	b.persistent = true
	set(b.caller, "late")
	eventually(t, "the second wave to begin", func() bool { return len(hook.messages()) > people })
	a.kill()
	close(killed)
	eventually(t, "every step to be delivered", func() bool { return len(b.taskIDs("state=delivered&limit=1000")) == len(want) })

	got, messages := map[string]int{}, hook.messages()
	for _, m := range messages {
		for _, id := range itemsOf(m) {
			got[id]++
		}
	}
	equal(t, "the delivery ids that each item came under", got, want)
	equal(t, "digests", len(messages), 2*people)
	if !slices.ContainsFunc(b.taskIDs("limit=1000"), func(id string) bool { return len(hook.got(id)) > 1 }) {
		t.Error("the kill cut no digest short")
	}
}

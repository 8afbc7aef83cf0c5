package task_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/wire"
)

// scatter makes tasks in every state, around the present, and returns them in order of due time.
func scatter(f fixture, dice *rand.Rand) []wire.Task {
	f.Define("u")
	f.Define("v")
	var tasks []wire.Task
	for i := range 90 {
		id, due := fmt.Sprint(i), f.clock.Now().Add(time.Duration(dice.IntN(40)-25)*7*time.Second)
		f.Add(wire.NewTask{ID: id, Target: []string{"t", "u", "v"}[dice.IntN(3)], At: wire.At(due), Labels: map[string]string{
			"shop": fmt.Sprint(dice.IntN(2)), "note": []string{"a:b", "%"}[dice.IntN(2)],
		}})
		if state := wire.States()[dice.IntN(9)]; state != wire.Scheduled && (state != wire.Running || due.Before(f.clock.Now())) {
			f.end(id, state)
		}
		if i == 45 {
			_, err := ledger.Fold(f.T.Context(), f.DB)
			f.Must(err)
		}
		tasks = append(tasks, f.Get(id))
	}
	slices.SortStableFunc(tasks, func(a, b wire.Task) int { return a.DueAt.Compare(b.DueAt.Time) })
	return tasks
}

func TestListsAndTheLedgerAgreeWithAPlainFilter(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		dice := rand.New(rand.NewPCG(1, 2))
		all := scatter(f, dice)
		for range 60 {
			from := f.clock.Now().Add(time.Duration(dice.IntN(30)-28) * 7 * time.Second)
			to := from.Add(time.Duration(dice.IntN(50)) * 7 * time.Second)
			filter := wire.Filter{Target: []string{"", "", "u"}[dice.IntN(3)], From: wire.At(from), To: wire.At(to)}
			filter.Label = []string{"shop:1", "note:a:b"}[:dice.IntN(3)]
			for range dice.IntN(4) {
				filter.State = append(filter.State, string(wire.States()[dice.IntN(9)]))
			}

			var want []string
			counts := map[wire.State]int64{}
			for _, task := range all {
				if task.DueAt.Before(from) || !task.DueAt.Before(to) || (filter.Target != "" && filter.Target != task.Target) {
					continue
				}
				counts[wire.State(strings.Replace(string(task.State), "running", "scheduled", 1))]++
				lacks := func(label string) bool {
					return label != "shop:"+task.Labels["shop"] && label != "note:"+task.Labels["note"]
				}
				if (filter.State == nil || slices.Contains(filter.State, string(task.State))) && !slices.ContainsFunc(filter.Label, lacks) {
					want = append(want, task.DueAt.String()+task.ID)
				}
			}
			got := listAll(f, filter, 1+dice.IntN(20))
			inOrder := slices.IsSortedFunc(got, func(a, b string) int { return strings.Compare(a[:24], b[:24]) })
			if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" || !inOrder {
				t.Fatalf("%+v: in order: %t (-want +got):\n%s", filter, inOrder, diff)
			}
			query := wire.LedgerQuery{From: filter.From, To: filter.To, Target: filter.Target}
			ledger, err := f.Tasks.Ledger(t.Context(), "default", nil, query)
			if diff := cmp.Diff(counts, tasktest.Counts(ledger)); err != nil || diff != "" {
				t.Fatalf("the ledger of %+v: %v (-want +got):\n%s", filter, err, diff)
			}
		}
	})
}

func listAll(f fixture, filter wire.Filter, limit int) (found []string) {
	for page := (wire.Page{Limit: limit}); ; {
		list, err := f.Tasks.List(f.T.Context(), "default", filter, page)
		f.Must(err)
		if len(list.Items) > limit || (page.Cursor != "" && len(list.Items) == 0) {
			f.T.Fatalf("a page of %d for the limit %d", len(list.Items), limit)
		}
		for _, task := range list.Items {
			found = append(found, task.DueAt.String()+task.ID)
		}
		if page.Cursor = list.Next; page.Cursor == "" {
			return found
		}
	}
}

func TestAPageOfLargeTasksIsCutShort(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		payload := fmt.Appendf(nil, `"%s"`, bytes.Repeat([]byte("x"), wire.MaxPayloadBytes-2))
		f.Add(slices.Repeat([]wire.NewTask{{Target: "t", Payload: payload}}, 55)...)
		list, err := f.Tasks.List(t.Context(), "default", wire.Filter{}, wire.Page{})
		if err != nil || len(list.Items) >= 55 || len(listAll(f, wire.Filter{}, 100)) != 55 {
			t.Error(len(list.Items), err)
		}
	})
}

func TestTheDeliveryRatioCountsOverdueWorkAndNotExcused(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.AddMany("t", "a", 6)
		f.Add(wire.NewTask{Target: "t", After: "10s"}, wire.NewTask{Target: "t", At: "2027-02-27T00:00:00Z"})
		endings := map[string]wire.State{
			"a0": wire.Delivered, "a1": wire.Delivered, "a2": wire.Skipped, "a3": wire.Cancelled, "a4": wire.Dead,
		}
		for id, state := range endings {
			f.end(id, state)
		}
		for query, due := range map[wire.LedgerQuery]int64{{}: 6, {From: "2027-03-01T00:00:00Z", To: "2028-01-01T00:00:00Z"}: 7} {
			if got, err := f.Tasks.Ledger(t.Context(), "default", nil, query); err != nil || got.Due != due || got.DeliveryRatio != 0.5 {
				t.Errorf("%+v: got %+v: %v", query, got, err)
			}
		}
	})
}

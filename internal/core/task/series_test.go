package task_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func (f fixture) series(query wire.LedgerQuery, step wire.LedgerStep, groupBy string, page wire.Page) wire.LedgerSeries {
	f.T.Helper()
	series, err := f.Tasks.Series(f.T.Context(), "default", nil, query, wire.SeriesOptions{Step: step, GroupBy: groupBy}, page)
	f.Must(err)
	return series
}

func (f fixture) fold() {
	f.T.Helper()
	for more := true; more; {
		var err error
		more, err = ledger.Fold(f.T.Context(), f.DB)
		f.Must(err)
	}
}

func figures(l wire.Ledger) [12]int64 {
	return [...]int64{
		l.Due, l.Open, l.Delivered, l.Skipped, l.Cancelled, l.Previewed, l.Unconfirmed, l.Dead, l.Expired,
		l.Overdue, l.Expected, l.Resent,
	}
}

func TestPointsSumToTheLedgerAndLeadToTheirTasks(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		random := rand.New(rand.NewPCG(8, 1))
		f.Define("u")
		f.clock.Step(17*time.Minute + 20*time.Second)
		now := time.UnixMilli(f.DB.Now())
		// Many instants lie on the edge of a minute or an hour, or just before it.
		around := func(reach time.Duration) time.Time {
			unit := []time.Duration{time.Millisecond, time.Minute, 15 * time.Minute, time.Hour}[random.IntN(4)]
			edge := now.Add(time.Duration(random.Int64N(int64(2*reach))) - reach).Truncate(unit)
			return edge.Add(-time.Duration(random.IntN(2)) * time.Millisecond)
		}
		var tasks []wire.NewTask
		for i := range 240 {
			reach := []time.Duration{2 * time.Minute, 2 * time.Hour, 50 * time.Hour}[i%3]
			targetName := []string{"t", "u"}[random.IntN(2)]
			tasks = append(tasks, wire.NewTask{ID: fmt.Sprint("a", i), Target: targetName, At: wire.At(around(reach))})
		}
		f.Add(tasks...)
		for i, made := range tasks[:150] {
			state := []wire.State{wire.Delivered, wire.Delivered, wire.Dead, wire.Skipped, wire.Unconfirmed}[random.IntN(5)]
			if state == wire.Delivered {
				f.deliver(made.ID)
			} else {
				f.end(made.ID, state)
			}
			if i%10 == 0 {
				_, err := f.Tasks.Resend(t.Context(), f.Call(made.ID))
				f.Must(err)
			}
			if i == 100 {
				f.fold() // on PostgreSQL the rest stay deltas
			}
		}
		stored, err := f.Tasks.List(t.Context(), "default", wire.Filter{}, wire.Page{Limit: 1000})
		f.Must(err)

		for round := range 45 {
			step := wire.LedgerSteps()[round%3]
			reach := []time.Duration{40 * time.Minute, 12 * time.Hour, 60 * time.Hour}[round%3]
			ends := []time.Time{around(reach), around(reach)}
			slices.SortFunc(ends, time.Time.Compare)
			zone := []string{"", "Asia/Kolkata", "Asia/Kathmandu", "America/New_York"}[random.IntN(4)]
			query := wire.LedgerQuery{From: wire.At(ends[0]), To: wire.At(ends[1]), Zone: zone}
			for _, g := range f.series(query, step, []string{"", "target"}[round%2], wire.Page{}).Groups {
				query.Target = g.Name
				whole, err := f.Tasks.Ledger(t.Context(), "default", nil, query)
				f.Must(err)
				var sum [12]int64
				for _, p := range g.Points {
					for i, n := range figures(p.Ledger) {
						sum[i] += n
					}
					want, overdue := map[wire.State]int64{}, int64(0)
					for _, s := range stored.Items {
						if !s.DueAt.Before(p.From.Time) && s.DueAt.Before(p.To.Time) && (g.Name == "" || s.Target == g.Name) {
							if want[s.State]++; s.State == wire.Scheduled && !s.DueAt.After(now) {
								overdue++
							}
						}
					}
					if got := tasktest.Counts(p.Ledger); fmt.Sprint(got) != fmt.Sprint(want) || p.Overdue != overdue {
						t.Fatalf("%+v: the point is %+v, and the tasks are %v with %d overdue", query, p, want, overdue)
					}
					listed, err := f.Tasks.List(t.Context(), "default", p.Tasks, wire.Page{Limit: 1000})
					if int64(len(listed.Items)) != p.Due {
						t.Fatalf("%+v lists %d tasks; %v", p, len(listed.Items), err)
					}
				}
				if sum != figures(whole) || g.Total.Ledger != whole {
					t.Fatalf("%+v by %s: the points sum to %v, the total is %+v, and the ledger %+v", query, step, sum, g.Total, whole)
				}
			}
		}
		if l := f.Ledger(); l.Resent != 15 || l.ResentRatio != 15/float64(l.Delivered) {
			t.Errorf("%+v", l)
		}
	})
}

func TestStepsAreThoseOfTheZonesClocks(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, c := range []struct {
			zone     string
			step     wire.LedgerStep
			from, to wire.Instant
			want     string
		}{
			{"America/New_York", wire.StepDay, "2027-03-13", "2027-03-16", "24h0m0s 23h0m0s 24h0m0s"},
			{"America/New_York", wire.StepDay, "2027-11-07", "2027-11-08 06:00", "25h0m0s 6h0m0s"},
			{"America/New_York", wire.StepHour, "2027-11-07", "2027-11-07 02:00", "1h0m0s 1h0m0s 1h0m0s"},
			{"America/Havana", wire.StepDay, "2027-03-13", "2027-03-15", "24h0m0s 23h0m0s"}, // midnight is skipped
			{"Australia/Lord_Howe", wire.StepHour, "2027-10-03 01:00", "2027-10-03 04:00", "1h0m0s 30m0s 1h0m0s"},
			{"Pacific/Chatham", wire.StepHour, "2027-09-26 02:00", "2027-09-26 05:00", "45m0s 15m0s 1h0m0s"},
			{"Pacific/Apia", wire.StepDay, "2011-12-29", "2012-01-01", "24h0m0s 24h0m0s"}, // a day is skipped
			{"Asia/Kolkata", wire.StepHour, "2027-03-01T00:00:00Z", "2027-03-01T02:00:00Z", "30m0s 1h0m0s 30m0s"},
			{"Asia/Kathmandu", wire.StepDay, "2027-03-01T00:00:00Z", "2027-03-02T00:00:00Z", "18h15m0s 5h45m0s"},
			{"UTC", wire.StepMinute, "1969-12-31T23:58:30Z", "1970-01-01T00:00:01Z", "30s 1m0s 1s"},
			{"UTC", wire.StepHour, "2027-03-01", "2027-03-01", ""},
		} {
			var got []string
			for _, p := range f.series(wire.LedgerQuery{From: c.from, To: c.to, Zone: c.zone}, c.step, "", wire.Page{}).Groups[0].Points {
				got = append(got, p.To.Sub(p.From.Time).String())
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("%+v: got %v", c, got)
			}
		}
	})
}

func TestGroupsComeInPagesOfBoundedSize(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, name := range strings.Split("abcdefgh", "") {
			f.Define(name)
			f.AddMany(name, name, 1)
		}
		var pages []string
		for page := (wire.Page{}); len(pages) == 0 || page.Cursor != ""; {
			series := f.series(wire.LedgerQuery{}, wire.StepMinute, "target", page)
			names := ""
			for _, g := range series.Groups {
				names += g.Name
			}
			pages, page.Cursor = append(pages, names), series.Next
		}
		if !slices.Equal(pages, []string{"abcdef", "gh"}) {
			t.Errorf("the pages hold %q", pages)
		}
		one := f.series(wire.LedgerQuery{Target: "c"}, "", "target", wire.Page{})
		if len(one.Groups) != 1 || one.Groups[0].Total.Tasks.Target != "c" {
			t.Errorf("%+v", one)
		}
	})
}

func TestASeriesIsRefusedWithTheFieldAtFault(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, c := range []struct {
			field   string
			query   wire.LedgerQuery
			options wire.SeriesOptions
		}{
			{"step", wire.LedgerQuery{}, wire.SeriesOptions{Step: "week"}},
			{"step", wire.LedgerQuery{From: "1900-01-01T00:00:00Z"}, wire.SeriesOptions{Step: wire.StepMinute}},
			{"group_by", wire.LedgerQuery{}, wire.SeriesOptions{GroupBy: "label"}},
			{"group_by", wire.LedgerQuery{Target: "t"}, wire.SeriesOptions{GroupBy: "scan"}},
			{"zone", wire.LedgerQuery{Zone: "Mars"}, wire.SeriesOptions{}},
			{"policy", wire.LedgerQuery{Policy: "none"}, wire.SeriesOptions{GroupBy: "policy"}},
		} {
			_, err := f.Tasks.Series(t.Context(), "default", nil, c.query, c.options, wire.Page{})
			if p, ok := errors.AsType[*wire.Problem](err); !ok || p.Errors[0].Field != c.field {
				t.Errorf("%+v: got %v", c, err)
			}
		}
	})
}

func TestWholeHoursAreReadFromTheRollUp(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Add(wire.NewTask{Target: "t", After: "90m"}, wire.NewTask{Target: "t", At: "1969-12-31T23:30:00Z"})
		f.fold()
		f.Must(f.DB.Write(t.Context(), func(tx *store.Tx) error {
			tx.Exec(`DELETE FROM ledger WHERE minute % 60 <> 0`)
			return nil
		}))
		hour := f.series(wire.LedgerQuery{From: "1969-12-31T23:00:00Z", To: "1970-01-01T00:00:00Z"}, wire.StepHour, "", wire.Page{})
		if l := f.Ledger(); l.Due != 2 || hour.Groups[0].Total.Due != 1 {
			t.Errorf("%+v; %+v", l, hour)
		}
	})
}

//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// everySecond runs each tick, however slow the machine is.
	everySecond = `"every": "1s", "overlap": "allow", "misfire": {"policy": "all"}`
	// onRequest runs only when it is asked to.
	onRequest = `"every": "1d", "starts_at": "2100-01-01T00:00:00Z"`
)

// schedule defines one that calls the target "hook". Each setting is one or more JSON members.
func (c caller) schedule(name string, settings ...string) reply {
	c.t.Helper()
	return c.call(http.StatusCreated, "PUT /v1/schedules/"+name, `{"target": "hook", `+strings.Join(settings, ", ")+"}")
}

func scheduleStatus(r reply) wire.ScheduleStatus {
	r.t.Helper()
	return decode[struct{ Status wire.ScheduleStatus }](r).Status
}

// runs lists those that a query picks, oldest first.
func (c caller) runs(schedule, query string) []wire.ScheduleRun {
	c.t.Helper()
	runs := list[wire.ScheduleRun](c, "/v1/schedules/"+schedule+"/runs?"+query)
	slices.Reverse(runs)
	return runs
}

func (c caller) runNow(schedule string) wire.Time {
	c.t.Helper()
	return decode[wire.ScheduleRun](c.call(http.StatusCreated, "POST /v1/schedules/"+schedule+"/run", "{}")).PlannedAt
}

// awaitRun waits for the run of a planned time to show something.
func (c caller) awaitRun(schedule string, planned wire.Time, shows func(wire.ScheduleRun) bool) wire.ScheduleRun {
	c.t.Helper()
	var runs []wire.ScheduleRun
	eventually(c.t, fmt.Sprintf("the run of %s at %s", schedule, planned), func() bool {
		runs = c.runs(schedule, between(planned.Time, planned.Add(time.Millisecond)))
		return len(runs) == 1 && shows(runs[0])
	})
	return runs[0]
}

func isDelivered(run wire.ScheduleRun) bool { return run.State == wire.Delivered }

func between(from, to time.Time) string {
	return fmt.Sprintf("from=%s&to=%s", wire.At(from), wire.At(to))
}

// seconds lists the instants a second apart in [from, to).
func seconds(from, to time.Time) (instants []string) {
	for at := from; at.Before(to); at = at.Add(time.Second) {
		instants = append(instants, wire.Time{Time: at}.String())
	}
	return instants
}

// plannedTimes lists the ticks of a per-second schedule's runs, with ranges spelt out.
func plannedTimes(runs []wire.ScheduleRun) (instants []string) {
	for _, run := range runs {
		instants = append(instants, seconds(run.PlannedAt.Time, run.PlannedAt.Add(time.Duration(max(run.Count, 1))*time.Second))...)
	}
	return instants
}

func (c caller) warnings() (messages string) {
	c.t.Helper()
	for _, warning := range decode[wire.Status](c.get("/v1/status")).Warnings {
		if warning.Name == "report" {
			messages += warning.Message + "\n"
		}
	}
	return messages
}

func TestARunCarriesItsFactsAndKeepsItsResult(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		hook := newReceiver(t, func(w http.ResponseWriter, _ delivery) { _, _ = io.WriteString(w, `{"rows":7}`) })
		n := s.start("--node", "only")
		n.target("hook", hook.url)
		// At any hour, one of these has another date than UTC.
		for name, zone := range map[string]string{"east": "Pacific/Kiritimati", "west": "Pacific/Pago_Pago"} {
			location, err := time.LoadLocation(zone)
			must(t, err)
			planned := scheduleStatus(n.schedule(name, everySecond, `"zone": "`+zone+`"`, `"payload": {"report":"sales"}`)).NextAt
			date := planned.In(location).Format(time.DateOnly)

			run := n.awaitRun(name, planned, isDelivered)
			equal(t, "the run", []any{run.BusinessDate, run.Version, run.Node, string(run.Result)},
				[]any{date, int64(1), "only", `{"rows":7}`})
			contains(t, run.Task, "duly:run:")
			got := hook.await(run.Task, 1)
			equal(t, "the payload", got.body, `{"report":"sales"}`)
			equal(t, "the headers", each([]string{"Duly-Schedule", "Duly-Planned-At", "Duly-Business-Date", "Duly-Shard"}, got.header.Get),
				[]string{name, planned.String(), date, "0/1"})

			status := scheduleStatus(n.get("/v1/schedules/" + name))
			if status.LastRun == nil || status.LastRun.PlannedAt.Before(planned.Time) || !status.NextAt.After(planned.Time) {
				t.Errorf("after the run at %s, the status is %+v", planned, status)
			}
			n.call(http.StatusOK, "POST /v1/schedules/"+name+"/pause", "")
			equal(t, "the next time, when paused", scheduleStatus(n.get("/v1/schedules/"+name)).NextAt, wire.Time{})
		}
	})
}

func TestADaysRunAskedForTwiceAtOnceIsMadeOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		answered := make(chan struct{})
		hook := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
			if d.nth > 1 {
				stall(t, answered)
			}
		})
		n := s.start()
		n.target("hook", hook.url, `"timeout": "5m"`)
		n.schedule("report", onRequest)
		run := n.awaitRun("report", n.runNow("report"), isDelivered)

		statuses := make([]int, 2)
		var askers sync.WaitGroup
		for i := range statuses {
			askers.Go(func() {
				answer, err := n.try("POST /v1/schedules/report/run", `{"business_date": "`+run.BusinessDate+`"}`)
				if statuses[i] = answer.status; err != nil {
					t.Error(err)
				}
			})
		}
		askers.Wait()
		close(answered)
		slices.Sort(statuses)
		equal(t, "the answers", statuses, []int{http.StatusOK, http.StatusCreated})
		if hook.await(run.Task, 2).id == hook.await(run.Task, 1).id {
			t.Error("the second run has the delivery id of the first, so a receiver would drop it")
		}
		n.awaitRun("report", run.PlannedAt, isDelivered)
		equal(t, "runs and requests", []int{len(n.runs("report", "")), len(hook.got(run.Task))}, []int{1, 2})
	})
}

func TestShardsAreSpreadAndTakenOver(t *testing.T) {
	t.Parallel()
	r, killed := newRig(newSite(t, storetest.Postgres)).staffed(), make(chan struct{})
	hook := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
		if d.header.Get("Duly-Schedule") == "held" {
			stall(t, killed)
		}
	})
	n := r.nodes[0]
	n.target("hook", hook.url, `"timeout": "5m"`)
	n.schedule("quick", onRequest, `"shards": 3`)
	n.schedule("held", onRequest, `"shards": 3`)

	// A slow node loses its shard to another, so one run need not show the spread.
	eventually(t, "each node to run a shard", func() bool {
		nodes := each(n.awaitRun("quick", n.runNow("quick"), isDelivered).Shards, func(shard wire.Progress) string { return shard.Node })
		slices.Sort(nodes)
		return slices.Equal(nodes, []string{"a", "b", "c"})
	})

	run := n.awaitRun("held", n.runNow("held"), func(run wire.ScheduleRun) bool {
		return !slices.ContainsFunc(run.Shards, func(shard wire.Progress) bool { return shard.State != wire.Running })
	})
	equal(t, "the shards", each(run.Shards, func(shard wire.Progress) string { return hook.await(shard.Task, 1).header.Get("Duly-Shard") }),
		[]string{"0/3", "1/3", "2/3"})
	orphan := run.Shards[0]
	victim := slices.IndexFunc(r.nodes, func(n *node) bool { return n.name() == orphan.Node })
	r.nodes[victim].kill()
	equal(t, "the id of the repeat", hook.await(orphan.Task, 2).id, hook.await(orphan.Task, 1).id)
	close(killed)
	run = r.nodes[(victim+1)%len(r.nodes)].awaitRun("held", run.PlannedAt, isDelivered)
	if run.Shards[0].Node == orphan.Node {
		t.Errorf("the shard is credited to node %s, which was killed", orphan.Node)
	}
}

func TestARunWaitsForItsNode(t *testing.T) {
	t.Parallel()
	r := newRig(newSite(t, storetest.Postgres))
	hook, a := newReceiver(t, nil), r.addNode("a").ready()
	a.target("hook", hook.url)
	a.schedule("report", onRequest, `"nodes": ["rack-b"]`)
	planned := a.runNow("report")
	eventually(t, "a warning that names the label", func() bool { return strings.Contains(a.warnings(), "rack-b") })
	time.Sleep(3 * time.Second) // longer than a node is merely preferred
	equal(t, "the state of the run", a.runs("report", "")[0].State, wire.Scheduled)

	r.addNode("b")
	equal(t, "its node", a.awaitRun("report", planned, isDelivered).Node, "b")
	eventually(t, "the warning to go", func() bool { return a.warnings() == "" })
}

func TestARunPastItsDeadlineIsOverdue(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		answer := make(chan struct{})
		hook, n := newReceiver(t, func(http.ResponseWriter, delivery) { stall(t, answer) }), s.start()
		n.target("hook", hook.url, `"timeout": "5m"`)
		n.schedule("report", onRequest, `"deadline": "1s"`)
		planned := n.runNow("report")
		eventually(t, "a warning", func() bool { return strings.Contains(n.warnings(), "overdue") })
		close(answer)
		equal(t, "whether it is marked overdue", n.awaitRun("report", planned, isDelivered).Overdue, true)
		eventually(t, "the warning to go", func() bool { return n.warnings() == "" })
	})
}

func TestARestoredScheduleGoesOnWhereItWas(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		hook, n := newReceiver(t, nil), s.start()
		n.target("hook", hook.url)
		first := n.awaitRun("tick", scheduleStatus(n.schedule("tick", everySecond)).NextAt, isDelivered)
		file := filepath.Join(s.home, "duly.backup")
		n.duly("backup", file)
		n.stop()

		storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
			other := newSite(t, kind)
			other.run("duly", "restore", file, "--db", other.db).exits(0)
			restored := other.start()
			end := time.Now().Truncate(time.Second).Add(time.Second)
			restored.awaitRun("tick", wire.Time{Time: end}, isDelivered)
			runs := restored.runs("tick", between(first.PlannedAt.Time, end))
			equal(t, "the ticks on record", plannedTimes(runs), seconds(first.PlannedAt.Time, end))
			equal(t, "the first run", runs[0], first)
			equal(t, "its requests", len(hook.got(first.Task)), 1)
		})
	})
}

//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAShutdownEndsInBoundedTimeAndStartsNoJobBesideItself(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
			if d.nth == 1 {
				<-t.Context().Done()
			}
		})
		n := s.start("--drain", "200ms")
		n.target("hook", r.url)
		n.schedule("nightly", onRequest)
		job := n.awaitRun("nightly", n.runNow("nightly"), func(wire.ScheduleRun) bool { return true }).Task
		n.add("plain", "hook", "0s")
		r.await(job, 1)
		r.await("plain", 1)
		n.stop()
		n.restart()
		n.await("plain", wire.Delivered)
		contains(t, n.await(job, wire.Unconfirmed).Reason, "may still be running", "shut down")
		equal(t, "copies of the job", len(r.got(job)), 1)
	})
}

func TestAJobBehindAGatewayThatTimesOutIsNotStartedAgain(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r := newReceiver(t, func(w http.ResponseWriter, _ delivery) { w.WriteHeader(http.StatusGatewayTimeout) })
		n := s.start()
		n.target("hook", r.url)
		n.schedule("nightly", onRequest)
		run := n.awaitRun("nightly", n.runNow("nightly"), func(run wire.ScheduleRun) bool { return !run.State.Open() })
		equal(t, "its state", run.State, wire.Unconfirmed)
		equal(t, "copies of the job", len(r.got(run.Task)), 1)
	})
}

func TestGoodWorkGetsPastTasksThatAHealthyReceiverFails(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r := newReceiver(t, func(w http.ResponseWriter, d delivery) {
			if strings.HasPrefix(d.taskID, "bad") {
				w.WriteHeader(http.StatusInternalServerError)
			}
		})
		n := s.start()
		n.target("hook", r.url)
		var tasks []string
		for i := range 620 {
			id := fmt.Sprint("bad", i)
			if i >= 300 && i < 320 {
				id = fmt.Sprint("good", i)
			}
			tasks = append(tasks, taskJSON(id, "hook", "0s"))
		}
		n.call(http.StatusOK, "POST /v1/tasks/batch", batchJSON(tasks...))
		eventually(t, "the good ones", func() bool { return len(n.taskIDs("state=delivered")) == 20 })
	})
}

func TestARollbackRestoresAFrequentJobWhoseWrongAddressNeverAnswers(t *testing.T) {
	for _, kind := range []string{"target", "schedule"} {
		t.Run(kind, func(t *testing.T) {
			onEachStore(t, func(t *testing.T, s *site) {
				var hung, served atomic.Int64
				good := newReceiver(t, func(http.ResponseWriter, delivery) { served.Add(1) })
				wrong := newReceiver(t, func(http.ResponseWriter, delivery) {
					hung.Add(1)
					<-t.Context().Done()
				})
				n := s.start()
				n.target("hook", good.url)
				n.target("wrong", wrong.url)
				n.schedule("often", `"every": "200ms"`)
				name := "often"
				if kind == "target" {
					name = "hook"
					n.call(http.StatusOK, "PUT /v1/targets/hook", fmt.Sprintf(`{"type": "http", "url": %q, "secret": "${secret.KEY}"}`,
						wrong.url))
				} else {
					n.call(http.StatusOK, "PUT /v1/schedules/often", `{"target": "wrong", "every": "200ms"}`)
				}
				eventually(t, "a run to hang", func() bool { return hung.Load() > 0 })
				before := served.Load()
				n.duly("rollback", kind, name)
				eventually(t, "service to resume", func() bool { return served.Load() >= before+2 })
				if len(n.taskIDs("state=unconfirmed")) == 0 {
					t.Error("the run that hung is not on record as unconfirmed")
				}
			})
		})
	}
}

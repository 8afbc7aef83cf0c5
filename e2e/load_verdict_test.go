//go:build linux

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/duly-scheduler/duly/e2e/history"
	"github.com/duly-scheduler/duly/wire"
)

// judge ends the load, lets the nodes finish, and fails the test unless its history is sound.
func (l *load) judge() history.Report {
	l.t.Helper()
	l.stop()
	l.awaitReadiness(http.StatusOK)
	if l.clock != nil {
		l.stepClock(2 * time.Hour) // a retry that was planned while the clock was ahead is an hour away
	}
	n := l.nodes[0]
	// Whatever is still open when patience runs out is for the checker to name.
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if len(decode[wire.List[wire.Task]](n.get("/v1/tasks?state=scheduled,running&limit=1")).Items) == 0 {
			break
		}
	}
	type listed struct {
		ID    string
		State wire.State
	}
	for _, task := range list[listed](n.caller, "/v1/tasks?limit=1000") {
		l.witness(task.ID, func(_ int, t *history.Task) { t.State = task.State })
	}
	ledger := decode[wire.Ledger](n.get(fmt.Sprintf("/v1/ledger?from=%s&to=%s",
		wire.At(time.Now().Add(-24*time.Hour)), wire.At(time.Now().Add(time.Hour)))))

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.history.Ledger = ledger; l.clock != nil {
		l.history.Steps = l.clock.steps
	}
	report := l.history.Check()
	for anomaly, cases := range report.Anomalies {
		l.t.Errorf("%s: %d, such as %q", anomaly, len(cases), cases[:min(len(cases), 10)])
	}
	if l.t.Failed() {
		l.keepHistory()
	}
	return report
}

// judgeFaultless is judge for a run in which nothing gave cause for a repeat or for doubt.
func (l *load) judgeFaultless() {
	l.t.Helper()
	report := l.judge()
	equal(l.t, "repeats", report.Repeats, 0)
	equal(l.t, "unconfirmed tasks", report.States[wire.Unconfirmed], 0)
}

func (l *load) keepHistory() {
	file, err := os.CreateTemp("", "duly-history-*.jsonl")
	must(l.t, err)
	buffer := bufio.NewWriter(file)
	must(l.t, errors.Join(l.history.Write(buffer), buffer.Flush(), file.Close()))
	l.t.Logf("the history is in %s", file.Name())
}

// awaitTasks waits, for as long as work goes on, until so many tasks have been acknowledged.
func (l *load) awaitTasks(count int) {
	l.t.Helper()
	for l.awaitProgress(); l.acknowledged.Load() < int64(count); {
		l.awaitProgress()
	}
}

package dispatch

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/wire"
)

// job is a claimed task. The lane's mutex guards what changes in it.
type job struct {
	record    *task.Record
	draft     task.Draft
	lease     *cluster.Lease
	route     *route
	claimedAt time.Time
	// probe says that its target was taken to be down, and untriedProbe that the task had not been tried before.
	probe, untriedProbe bool

	startedAt time.Time
	sentAt    time.Time
	// rateCounted says that the gate has counted its send against the rate.
	rateCounted bool
	finished    bool
	step        task.Step
	evidence    evidence
	// claimLost says that the store has lost its claim, so its result is dropped.
	claimLost bool
}

// admit makes a job ready to start, and charges its payload to the budget.
func (l *lane) admit(j *job) {
	l.jobs[j] = struct{}{}
	l.ready = append(l.ready, j)
	l.bytes += len(j.record.Payload)
	l.budget.bytes.Add(int64(len(j.record.Payload)))
	j.route.users.Add(1)
}

// forget drops a job that has been settled.
func (l *lane) forget(j *job) {
	delete(l.jobs, j)
	l.bytes -= len(j.record.Payload)
	l.budget.bytes.Add(-int64(len(j.record.Payload)))
}

// giveBack finishes the first n ready jobs without starting them.
func (l *lane) giveBack(n int) {
	for _, j := range l.ready[:n] {
		l.finish(j, release(j.record), evidence{})
	}
	clear(l.ready[:n])
	l.ready = l.ready[n:]
}

// finish keeps a job's result for the next turn to settle.
func (l *lane) finish(j *job, step task.Step, found evidence) {
	j.finished = true
	j.step = step
	j.evidence = found
	j.route.users.Done()
	if len(l.done) == 0 {
		l.doneSince = time.Now()
	}
	l.done = append(l.done, j)

	givenBack := step.Attempt == nil && step.End == ""
	switch {
	case found.outcome == wire.OutcomeThrottled:
		l.halts++
	case found.failed() && found.firstTry:
		l.failures++
		if l.failures >= tripAfter {
			l.halts++
		}
	case !found.failed() && !givenBack:
		l.pace.learn(time.Since(j.startedAt))
		if found.outcome != "" && !found.fromGuard {
			l.failures = 0
		}
	}
}

// start takes the next ready job, if a slot is free for it.
func (l *lane) start() *job {
	if len(l.ready) == 0 || l.halts > 0 || l.sending >= min(l.slots, l.budget.sendsPerLane()) {
		return nil
	}
	j := l.ready[0]
	l.ready[0] = nil // or the array would keep the job in memory
	l.ready = l.ready[1:]
	j.startedAt = time.Now()
	l.sending++
	l.budget.sends.Add(1)
	return j
}

func (l *lane) startWorkers() {
	for j := l.start(); j != nil; j = l.start() {
		l.startWorker(func() { l.work(j) })
	}
}

// work performs jobs for as long as there are any to start.
func (l *lane) work(j *job) {
	for j != nil {
		step, found := l.perform(j)
		l.mu.Lock()
		l.sending--
		l.budget.sends.Add(-1)
		l.finish(j, step, found)
		j = l.start()
		// The lane is woken to set its timer for settling, to settle a full batch, or to claim more. Otherwise it can sleep on.
		if j == nil || len(l.done) == 1 || len(l.done) == settleBatch || len(l.ready) <= l.pace.ahead(l.share)/2 {
			l.wakeUp()
		}
		l.mu.Unlock()
	}
}

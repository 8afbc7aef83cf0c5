package target

import (
	"cmp"
	"time"
)

const (
	// DefaultTimeout is for a plain send. Standard Webhooks advises 15 to 30 seconds.
	DefaultTimeout = 30 * time.Second
	// DefaultJobTimeout is for a send that lasts as long as the user's job does.
	DefaultJobTimeout = time.Hour
)

// JobRunner is Settings whose sender waits until the user's own work is done. The sender of a broker or a channel does not.
type JobRunner interface{ Jobs() Jobs }

// Jobs says how a type of target runs the user's work.
type Jobs struct {
	// Always says that every task is a job, and not only a schedule's run.
	Always bool
	// OutliveSend says that the work may go on after Duly has stopped waiting for it.
	OutliveSend bool
}

// Timeouts are how long the parts of an attempt may take.
type Timeouts struct {
	// Timeout is for the send of a plain task, and RunTimeout for that of a run whose schedule sets none.
	Timeout, RunTimeout time.Duration
	GuardTimeout        time.Duration
	// JobsOutliveSend is Jobs.OutliveSend.
	JobsOutliveSend bool
}

// timeouts fills in the defaults. given is the document's own time-out, or 0, and applies to every part.
func timeouts(given time.Duration, vendor Vendor, settings Settings) Timeouts {
	plain := cmp.Or(given, vendor.Timeout, DefaultTimeout)
	t := Timeouts{Timeout: plain, RunTimeout: plain, GuardTimeout: plain}
	runner, runsJobs := settings.(JobRunner)
	if !runsJobs {
		return t
	}
	jobs := runner.Jobs()
	t.RunTimeout = cmp.Or(given, DefaultJobTimeout)
	t.JobsOutliveSend = jobs.OutliveSend
	if jobs.Always {
		t.Timeout = t.RunTimeout
	}
	return t
}

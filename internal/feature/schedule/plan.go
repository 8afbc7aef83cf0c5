package schedule

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	maxShards = 256
	maxNodes  = 32
	// maxRunBytes bounds the payloads of one run's shards together.
	maxRunBytes      = 4 << 20
	minInterval      = 100 * time.Millisecond
	defaultThreshold = time.Minute
)

// plan is one version of a schedule, with its defaults filled in. Lengths of time are in milliseconds.
type plan struct {
	*catalog.Definition
	Spec
	timing
	// threshold is how late an occurrence may be before the misfire policy applies.
	threshold int64
	// deadline and timeout are 0 if the schedule has none.
	deadline, timeout int64
	// delay is what its jitter adds to every run.
	delay    int64
	shards   int
	retry    task.OwnRetry
	payloads payloadMaker
}

// compile returns a plan without its calendar. It reports every fault of the document at once.
func compile(d *catalog.Definition) (*plan, error) {
	p := &plan{Definition: d, shards: 1}
	if err := strictjson.Decode(d.Document, &p.Spec); err != nil {
		return nil, err
	}
	var r field.Reader
	p.timing = readTiming(&r, &p.Spec)
	if (p.Target == "") == (p.Scan == "") {
		r.Fail("target", "is required, unless there is scan; name the target to call, or the scan to run")
	} else if p.Scan != "" && p.Payload != nil {
		r.Fail("payload", "goes only with target; remove it")
	}
	threshold := r.Duration("misfire.threshold", p.Misfire.Threshold, minInterval)
	p.threshold = cmp.Or(threshold, defaultThreshold).Milliseconds()
	p.deadline = r.Duration("deadline", p.Deadline, time.Millisecond).Milliseconds()
	p.timeout = r.Duration("timeout", p.Timeout, time.Millisecond).Milliseconds()
	if p.Scan != "" && p.Timeout != "" {
		r.Fail("timeout", "goes only with target; to limit a scan's run, give the scan a budget")
	}
	p.delay = readDelay(&r, &p.Spec, d.Namespace, d.Name)
	r.Check("misfire.policy", field.OneOf(p.Misfire.Policy, runLatest, runAll, runNone))
	r.Check("overlap", field.OneOf(p.Overlap, overlapSkip, overlapLatest, overlapQueue, overlapAllow))
	p.shards = max(1, r.Count("shards", p.Shards, maxShards))
	p.retry = task.OwnRetry{
		Attempts:     r.Count("retry.attempts", p.Retry.Attempts, target.MaxAttempts),
		BackoffMS:    r.Duration("retry.backoff", p.Retry.Backoff, time.Millisecond).Milliseconds(),
		MaxBackoffMS: r.Duration("retry.max_backoff", p.Retry.MaxBackoff, time.Millisecond).Milliseconds(),
	}
	isMalformed := func(word string) bool { return !cluster.Word.MatchString(word) }
	if len(p.Nodes) > maxNodes || slices.ContainsFunc(p.Nodes, isMalformed) {
		r.Fail("nodes", "must list up to %d names or labels, each as --node or --labels gives it", maxNodes)
	}
	p.payloads = readPayload(&r, p.Payload, p.shards, p.zone)
	return p, r.Err()
}

// due returns when the run that is planned for a time comes due.
func (p *plan) due(planned int64) int64 {
	if planned == never {
		return never
	}
	return planned + p.delay
}

// callee is the definition that its runs call.
func (p *plan) callee() catalog.Reference {
	if p.Scan != "" {
		return catalog.Reference{Field: "scan", Key: catalog.Key{Kind: wire.KindScan, Name: p.Scan}}
	}
	return catalog.Reference{Field: "target", Key: catalog.Key{Kind: wire.KindTarget, Name: p.Target}}
}

func (p *plan) targetName() string { return cmp.Or(p.Target, p.callee().Derived()) }

// planner compiles schedules within one transaction.
// Nothing is kept from one to the next, so a node's memory does not grow with the number of schedules.
type planner struct {
	tx        *store.Tx
	calendars *workdays.Finder
}

func newPlanner(tx *store.Tx) *planner { return &planner{tx: tx, calendars: workdays.NewFinder(tx)} }

// compile returns a plan with its calendar, and with its scan's zone if it has none of its own.
func (pl *planner) compile(d *catalog.Definition) (*plan, error) {
	p, err := compile(d)
	if err != nil {
		return p, err
	}
	p.days, err = pl.calendars.Find(d.Namespace, p.Calendar)
	if err != nil {
		return p, err
	}
	return p, pl.takeScanZone(p)
}

// readDelay picks the amount below the jitter by which all of a schedule's runs are delayed.
func readDelay(r *field.Reader, s *Spec, namespace, name string) int64 {
	jitter := r.Duration("jitter", s.Jitter, 0).Milliseconds()
	if jitter <= 0 {
		return 0
	}
	// Do not change what is hashed: that would move the runs of existing schedules.
	sum := sha256.Sum256([]byte(namespace + "/" + name))
	return int64(binary.BigEndian.Uint64(sum[:]) % uint64(jitter))
}

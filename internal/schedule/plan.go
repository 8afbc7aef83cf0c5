package schedule

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/cluster"
	"github.com/duly-scheduler/duly/internal/cron"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/strictjson"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/internal/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const (
	maxShards = 256
	maxNodes  = 32
	// maxRunBytes bounds the payloads of one run's shards together.
	maxRunBytes = 4 << 20
	minInterval = 100 * time.Millisecond
)

// plan is one version of a schedule, with its defaults filled in. Lengths of time are in milliseconds.
type plan struct {
	*catalog.Definition
	Spec
	timing
	threshold, deadline int64
	// delay is its jitter.
	delay  int64
	shards int
	retry  task.OwnRetry
}

// compile returns a plan without its calendar.
func compile(d *catalog.Definition) (*plan, error) {
	p := &plan{Definition: d, shards: 1}
	if err := strictjson.Decode(d.Document, &p.Spec); err != nil {
		return nil, err
	}
	var r reader
	p.timing = r.timing(&p.Spec)
	if p.Target == "" {
		r.check("target", errors.New("is required; name the target to call"))
	}
	p.threshold = cmp.Or(r.duration("misfire.threshold", p.Misfire.Threshold, minInterval), time.Minute.Milliseconds())
	p.deadline = r.duration("deadline", p.Deadline, time.Millisecond)
	if jitter := r.duration("jitter", p.Jitter, 0); jitter > 0 {
		// Where a run falls must never change, so neither may what goes into this.
		sum := sha256.Sum256([]byte(d.Namespace + "/" + d.Name))
		p.delay = int64(binary.BigEndian.Uint64(sum[:]) % uint64(jitter))
	}
	r.check("misfire.policy", oneOf(p.Misfire.Policy, runLatest, runAll, runNone))
	r.check("overlap", oneOf(p.Overlap, overlapSkip, overlapQueue, overlapAllow))
	p.shards = max(1, r.count("shards", p.Shards, maxShards))
	p.retry = task.OwnRetry{
		Attempts:     r.count("retry.attempts", p.Retry.Attempts, target.MaxAttempts),
		BackoffMS:    r.duration("retry.backoff", p.Retry.Backoff, time.Millisecond),
		MaxBackoffMS: r.duration("retry.max_backoff", p.Retry.MaxBackoff, time.Millisecond),
	}
	if len(p.Nodes) > maxNodes || slices.ContainsFunc(p.Nodes, func(word string) bool { return !cluster.Word.MatchString(word) }) {
		r.check("nodes", fmt.Errorf("must list up to %d names or labels, each as --node or --labels gives it", maxNodes))
	}
	if len(p.Payload)*p.shards > maxRunBytes {
		r.check("payload", fmt.Errorf("comes to more than %d MiB over all shards; send a reference to the data instead", maxRunBytes>>20))
	}
	return p, problem.Join(append(r.errs, task.CheckJSON("payload", p.Payload))...)
}

// reader reads a Spec's fields, and gathers all their faults. What is left out is 0.
type reader struct{ errs []error }

func (r *reader) check(field string, err error) {
	if err != nil {
		r.errs = append(r.errs, problem.Field(field, "%s", err))
	}
}

func oneOf[S ~string](value S, choices ...S) error {
	if value != "" && !slices.Contains(choices, value) {
		return errors.New("must be " + problem.Choices(choices))
	}
	return nil
}

func (r *reader) count(field string, value *int, most int) int {
	if value == nil {
		return 0
	}
	if *value < 1 || *value > most {
		r.check(field, fmt.Errorf("must be from 1 to %d", most))
	}
	return min(*value, most)
}

func (r *reader) duration(field string, text wire.Duration, least time.Duration) int64 {
	if text == "" {
		return 0
	}
	d, err := timeparse.Duration(text)
	if err == nil && d < least {
		err = fmt.Errorf("must be at least %s", wire.DurationOf(least))
	}
	r.check(field, err)
	return d.Milliseconds()
}

func (r *reader) timing(s *Spec) timing {
	t := timing{zone: time.UTC, start: math.MinInt64 + 1, end: never - 1, every: r.duration("every", s.Every, minInterval)}
	var given *time.Location
	var err error
	if s.Zone != "" {
		if given, err = timeparse.Zone(s.Zone); err != nil {
			r.check("zone", err)
			return t
		}
		t.zone = given
	} else if s.Cron != "" || s.Calendar != "" {
		r.check("zone", errors.New("is required with cron or calendar, since the host's never counts; give one such as Asia/Shanghai or UTC"))
	}
	dialectErr := oneOf(cron.Dialect(s.Dialect), cron.Unix, cron.Spring, cron.Quartz)
	switch {
	case (s.Cron == "") == (s.Every == ""):
		r.check("cron", errors.New(`give either cron, such as "0 9 * * *", or every, such as 10m`))
	case s.Cron == "" && s.Dialect != "":
		r.check("dialect", errors.New("goes only with cron; remove it"))
	case dialectErr != nil:
		r.check("dialect", dialectErr)
	case s.Cron != "":
		t.cron, err = cron.Parse(s.Cron, cron.Dialect(s.Dialect))
		r.check("cron", err)
	}
	if s.StartsAt != "" {
		start, err := timeparse.Instant(s.StartsAt, given)
		r.check("starts_at", err)
		t.start, t.origin = start.UnixMilli(), start.UnixMilli()
	}
	if s.EndsAt != "" {
		end, err := timeparse.Due(s.EndsAt, given)
		r.check("ends_at", err)
		t.end = end.UnixMilli()
	}
	if len(r.errs) == 0 && s.StartsAt != "" && t.next(t.start-1) == never {
		r.check("starts_at", errors.New("leaves no occurrence before the schedule ends; check it, and ends_at"))
	}
	return t
}

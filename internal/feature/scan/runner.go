package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// lookAgainAfter is how often a run looks whether the one before it has ended.
const lookAgainAfter = 100 * time.Millisecond

var (
	errStopping = errors.New("its node is shutting down")
	errLost     = errors.New("another node has taken the run over")
	errBusy     = errors.New("an earlier run has not ended")
)

// shortfall ends a run in good order, with something left to read.
type shortfall string

func (s shortfall) Error() string { return string(s) }

// notARun refuses a task that a caller has made for a scan's target.
const notARun = "a scan is run by a schedule, or with: duly scan run NAME"

// NewTarget returns the empty settings of the target that each scan has for its runs.
var NewTarget = target.NewHandled(notARun)

// Runner runs scans for the dispatcher.
type Runner struct{ *Service }

// Run implements dispatch.Handler. It runs one shard of a scan, which after an interruption goes on from its position.
func (r Runner) Run(ctx context.Context, claim dispatch.Claim) (target.Outcome, error) {
	u := &run{service: r.Service, claim: claim, delivery: claim.Delivery()}
	err := u.perform(ctx)
	if isInterruption(err) || errors.Is(ctx.Err(), context.Canceled) {
		return target.Outcome{}, dispatch.ErrInterrupted
	}
	result, _ := json.Marshal(u.report.Counts) // cannot fail
	outcome := target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.TODO(cmp.Or(u.report.StoppedBecause, "complete")), Result: result}
	if u.report.Failed {
		outcome.Kind = wire.OutcomeFailed
	}
	return outcome, err
}

func isInterruption(err error) bool {
	return errors.Is(err, errStopping) || errors.Is(err, errLost) || errors.Is(err, store.ErrUnavailable)
}

// run is one shard of a run, while this node works on it.
type run struct {
	service  *Service
	claim    dispatch.Claim
	delivery target.Delivery
	scan     *scan
	session  *session
	advisor  *advisor
	shard    string
	deadline time.Time
	// progress is as it was last committed.
	progress
}

// progress is what each commit saves beside its findings.
type progress struct {
	report   report
	position position
}

func (u *run) perform(ctx context.Context) (err error) {
	facts := u.delivery.Run
	if facts == nil {
		return errors.New(notARun)
	}
	if u.scan, err = u.service.find(ctx, u.claim.Namespace, u.claim.Definition.Name); err != nil {
		return err
	}
	u.shard = shardName(facts.Shard, facts.Shards)
	for err = u.begin(ctx); errors.Is(err, errBusy); err = u.begin(ctx) {
		select {
		case <-time.After(lookAgainAfter):
		case <-u.service.stopping:
			return errStopping
		case <-ctx.Done():
			return err
		}
	}
	if err != nil || u.report.FinishedAt != 0 {
		return err
	}
	cause := u.read(ctx)
	if isInterruption(cause) || ctx.Err() != nil {
		return cmp.Or(cause, ctx.Err())
	}
	return u.end(ctx, cause)
}

func (u *run) read(ctx context.Context) (err error) {
	if u.session, err = u.service.open(ctx, u.scan); err != nil {
		return err
	}
	defer u.session.close()
	if u.deadline = time.Now().Add(u.scan.timeBudget); u.scan.Enrich != nil {
		u.advisor = u.session.newAdvisor(ctx, u.report.Counts.Tokens)
		defer u.advisor.close()
	}
	for !u.report.Complete && err == nil {
		err = u.pass(ctx)
	}
	return err
}

// commit runs fn, which may change the progress, and saves that with it. It fails unless this node still holds the run.
func (u *run) commit(ctx context.Context, fn func(*task.Journal, *progress) error) error {
	var next progress
	err := u.service.DB.Write(ctx, func(tx *store.Tx) error {
		next = u.progress
		j, err := u.service.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		if held, err := u.claim.StillHeld(tx); err != nil || !held {
			return cmp.Or(err, errLost)
		}
		if err := fn(j, &next); err != nil {
			return err
		}
		return cmp.Or(j.Write(), next.position.save(tx, u.scan.memory(), u.shard), next.report.save(tx, u.scan.ID, originOf(u.scan.ID, u.delivery.Run)))
	})
	if err == nil {
		u.progress = next
	}
	return err
}

// begin finds or makes the run's record, and takes its shard's position, which one run has at a time.
func (u *run) begin(ctx context.Context) error {
	d, s := u.delivery, u.scan
	return u.commit(ctx, func(j *task.Journal, p *progress) error {
		tx := j.Tx()
		lockScan(tx, s.ID)
		positions, err := loadPositions(tx, s.memory())
		p.position = positions[u.shard]
		var rivals []string
		for name, other := range positions {
			// One that is resumed waits for nobody, or two such could wait for each other.
			if other.Holder != "" && p.position.Holder != d.TaskID && (name == u.shard || !strings.HasSuffix(name, fmt.Sprint("/", d.Run.Shards))) {
				rivals = append(rivals, other.Holder)
			}
		}
		holders, holdersErr := task.Named(tx, s.Namespace, rivals)
		from, sourceErr := catalog.FindLive(tx, s.Namespace, catalog.Key{Kind: wire.KindSource, Name: s.Source})
		if err := cmp.Or(err, holdersErr, sourceErr); err != nil {
			return err
		} else if slices.ContainsFunc(holders, func(t *task.Record) bool { return t.Lease != 0 }) {
			return errBusy
		}
		if p.report, err = u.findReport(tx); err != nil {
			return err
		}
		r, fresh := &p.report, p.report.Delivery == ""
		if r.FinishedAt != 0 && !r.Failed {
			return nil // only its settlement was lost
		}
		r.Delivery, r.Version, r.Preview, r.StartedAt = d.ID, s.Version, s.Preview, cmp.Or(r.StartedAt, tx.Now())
		r.FinishedAt, r.Failed, r.StoppedBecause, p.position.Holder = 0, false, "", d.TaskID
		if fingerprint := fmt.Sprint(s.fingerprint, " ", from.Version); p.position.Fingerprint != fingerprint || (fresh && r.Request.Full) {
			p.position.Fingerprint, p.position.Since, p.position.Pass = fingerprint, "", pass{}
		}
		r.Resumed = r.Resumed || (fresh && p.position.Pass.Date != "")
		return nil
	})
}

// findReport joins the first run of the same origin that lacks this shard. A task that is run again thus gets a new one.
func (u *run) findReport(tx *store.Tx) (report, error) {
	d := u.delivery
	kin, err := loadReports(tx, `origin = $1`, originOf(u.scan.ID, d.Run))
	if at := slices.IndexFunc(kin, func(r report) bool { return r.Task == d.TaskID && cmp.Or(r.Delivery, d.ID) == d.ID }); at >= 0 || err != nil {
		return append(kin, report{})[max(at, 0)], err
	}
	r := report{shard: d.Run.Shard, Task: d.TaskID, Schedule: d.Run.Schedule, Shards: d.Run.Shards}
	_ = json.Unmarshal(d.Body(), &r.Request) // a schedule asks for nothing more
	r.Request.BusinessDate = d.Run.BusinessDate
	for _, other := range kin {
		if !slices.ContainsFunc(kin, func(k report) bool { return k.run == other.run && k.shard == r.shard }) && other.Shards == r.Shards {
			r.run = min(cmp.Or(r.run, other.run), other.run)
		}
	}
	if r.run == 0 {
		r.run, err = nextRun(tx, u.scan.ID)
	}
	return r, err
}

// end puts on record how the reading went. The last shard to get here makes the digests, and only then counts as finished.
func (u *run) end(ctx context.Context, cause error) error {
	if err := u.retryMissed(ctx); err != nil {
		return err
	}
	for u.report.FinishedAt == 0 {
		if err := u.commit(ctx, func(j *task.Journal, p *progress) error {
			if more, err := u.makeDigests(j); err != nil || more {
				return err
			}
			if p.report.FinishedAt, p.position.Holder = j.Tx().Now(), ""; cause == nil {
				return nil
			}
			_, inGoodOrder := errors.AsType[shortfall](cause)
			p.report.Failed, p.report.StoppedBecause = !inGoodOrder, plain.Storable(target.Printable(cause.Error()))
			if p.report.Failed {
				p.position.Pass.stall()
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// retryMissed sends again the actions that were missed before this run, where it would not have met their items in the same state.
func (u *run) retryMissed(ctx context.Context) error {
	s := u.scan
	if s.Preview || u.report.shard != 0 || (s.Action.Digest == nil && !s.onEvents() && !u.report.Incremental) {
		return nil
	}
	_, err := u.service.Tasks.Replay(ctx, task.Caller{Actor: s.actor()}, wire.Bulk{Filter: wire.Filter{Scan: s.Name, To: wire.At(time.UnixMilli(u.report.StartedAt))}})
	return err
}

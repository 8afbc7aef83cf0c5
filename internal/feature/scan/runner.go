package scan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// busyPollInterval is how often a run checks whether the one before it has ended.
const busyPollInterval = 100 * time.Millisecond

var (
	errStopping = i18n.Errorf("its node is shutting down")
	errLost     = i18n.Errorf("another node has taken the run over")
	errBusy     = i18n.Errorf("an earlier run has not ended")
)

// earlyStop is the error that ends a run in good order, with something left to read.
type earlyStop struct{ why i18n.Text }

func stopEarly(phrase i18n.Phrase, args ...any) error {
	return &earlyStop{why: i18n.Say(phrase, args...)}
}

func (e *earlyStop) Text() i18n.Text { return e.why }
func (e *earlyStop) Error() string   { return e.why.String() }

// notARun refuses a task that a caller has made for a scan's target.
const notARun = "a scan is run by a schedule, or with: duly scan run NAME"

// NewTarget returns the empty settings of the target that each scan has for its runs.
var NewTarget = target.NewHandled(notARun)

// Runner runs scans for the dispatcher.
type Runner struct{ *Service }

// Run implements dispatch.Handler. It runs one shard of a scan. After an interruption, the shard goes on from its position.
func (runner Runner) Run(ctx context.Context, claim dispatch.Claim) (target.Outcome, error) {
	r := &run{service: runner.Service, claim: claim, delivery: claim.Delivery()}
	err := r.perform(ctx)
	if isInterruption(err) || errors.Is(ctx.Err(), context.Canceled) {
		return target.Outcome{}, dispatch.ErrInterrupted
	}
	result, _ := json.Marshal(r.report.Counts) // It has only numbers, so this cannot fail.
	outcome := target.Outcome{Kind: wire.OutcomeAccepted, Detail: r.report.StoppedBecause.Or(i18n.Say("run|complete")), Result: result}
	if r.report.Failed {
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
	// enricher is nil unless the scan asks a model.
	enricher *enricher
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

func (r *run) perform(ctx context.Context) (err error) {
	facts := r.delivery.Run
	if facts == nil {
		return i18n.Errorf(notARun)
	}
	r.shard = shardName(facts.Shard, facts.Shards)
	r.scan, err = r.service.find(ctx, r.claim.Namespace, r.claim.Definition.Name)
	if err != nil {
		return err
	}
	if err := r.beginWhenFree(ctx); err != nil {
		return err
	}
	if r.report.FinishedAt != 0 {
		return nil
	}
	stopped := r.read(ctx)
	if stopped != nil && (isInterruption(stopped) || ctx.Err() != nil) {
		return stopped
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.end(ctx, stopped)
}

// beginWhenFree waits until no other run is working on the same items, and then begins.
func (r *run) beginWhenFree(ctx context.Context) error {
	for {
		err := r.commit(ctx, r.begin)
		if !errors.Is(err, errBusy) {
			return err
		}
		select {
		case <-time.After(busyPollInterval):
		case <-r.service.stopping:
			return errStopping
		case <-ctx.Done():
			return err
		}
	}
}

// read makes passes until the run is complete. It returns why it stopped before that.
func (r *run) read(ctx context.Context) (err error) {
	r.session, err = r.service.open(ctx, r.scan)
	if err != nil {
		return err
	}
	defer r.session.close()
	r.deadline = time.Now().Add(r.scan.timeBudget)
	if r.scan.Enrich != nil {
		r.enricher = r.session.newEnricher(ctx, r.report.Counts.Tokens)
		defer r.enricher.close()
	}
	for !r.report.Complete {
		if err := r.runPass(ctx); err != nil {
			return err
		}
	}
	return nil
}

// commit runs write in a transaction, and saves the progress as write has changed it. It fails if this node has lost the run's task.
func (r *run) commit(ctx context.Context, write func(*task.Journal, *progress) error) error {
	var next progress
	err := r.service.DB.Write(ctx, func(tx *store.Tx) error {
		next = r.progress
		j, err := r.service.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		leased, err := r.claim.StillClaimed(tx)
		if err != nil {
			return err
		}
		if !leased {
			return errLost
		}
		if err := write(j, &next); err != nil {
			return err
		}
		if err := j.Write(); err != nil {
			return err
		}
		if err := next.position.save(tx, r.scan.memoryID(), r.shard); err != nil {
			return err
		}
		return next.report.save(tx, r.scan.ID, originOf(r.scan.ID, r.delivery.Run))
	})
	if err != nil {
		return err
	}
	r.progress = next
	return nil
}

// begin finds or makes the run's report, and takes its shard's position, which only one run may have at a time.
func (r *run) begin(j *task.Journal, p *progress) error {
	tx := j.Tx()
	lockScan(tx, r.scan.ID)
	positions, err := loadPositions(tx, r.scan.memoryID())
	if err != nil {
		return err
	}
	from, err := r.scan.findSource(tx)
	if err != nil {
		return err
	}
	if err := r.checkNoRival(tx, positions); err != nil {
		return err
	}
	p.position = positions[r.shard]
	p.report, err = r.findReport(tx)
	if err != nil {
		return err
	}
	if p.report.FinishedAt != 0 && !p.report.Failed {
		return nil // The run is done. Only the settlement of its task was lost.
	}
	isFirstAttempt := p.report.Delivery == ""
	p.report.start(r.delivery.ID, r.scan, tx.Now())
	p.position.Holder = r.delivery.TaskID
	fingerprint := fmt.Sprint(r.scan.fingerprint, " ", from.Version)
	if p.position.Fingerprint != fingerprint || (isFirstAttempt && p.report.Request.Full) {
		p.position.Fingerprint = fingerprint
		p.position.Since = ""
		p.position.Pass = pass{}
	}
	if isFirstAttempt && p.position.Pass.Date != "" {
		p.report.Resumed = true
	}
	return nil
}

// checkNoRival returns errBusy if another run is working on this shard, or on a shard of another number of shards.
func (r *run) checkNoRival(tx *store.Tx, positions map[string]position) error {
	if positions[r.shard].Holder == r.delivery.TaskID {
		return nil // A run that is resumed waits for nobody, or two such runs could wait for each other.
	}
	var ids []string
	for name, other := range positions {
		sharesItems := name == r.shard || !isShardOf(name, r.delivery.Run.Shards)
		if other.Holder != "" && sharesItems {
			ids = append(ids, other.Holder)
		}
	}
	rivals, err := task.LoadByIDs(tx, r.scan.Namespace, ids)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rivals, func(t *task.Record) bool { return t.Lease != 0 }) {
		return errBusy
	}
	return nil
}

// findReport returns the report of this delivery, or makes one. A new report joins the first run of the same origin that lacks
// this shard. So a task that is run again gets a new run.
func (r *run) findReport(tx *store.Tx) (report, error) {
	d := r.delivery
	related, err := loadReports(tx, `origin = $1`, originOf(r.scan.ID, d.Run))
	if err != nil {
		return report{}, err
	}
	for _, other := range related {
		if other.Task == d.TaskID && (other.Delivery == "" || other.Delivery == d.ID) {
			return other, nil
		}
	}
	made := report{shard: d.Run.Shard, Task: d.TaskID, Schedule: d.Run.Schedule, Shards: d.Run.Shards}
	_ = json.Unmarshal(d.Body(), &made.Request) // A schedule's run need not have a request.
	made.Request.BusinessDate = d.Run.BusinessDate
	made.run = firstRunLacking(related, made.shard, made.Shards)
	if made.run == 0 {
		made.run, err = nextRunNumber(tx, r.scan.ID)
	}
	return made, err
}

// firstRunLacking returns the lowest run of so many shards that has no report for a shard, or 0.
func firstRunLacking(reports []report, shard, shards int) int64 {
	hasShard := map[int64]bool{}
	for _, r := range reports {
		if r.shard == shard {
			hasShard[r.run] = true
		}
	}
	var first int64
	for _, r := range reports {
		if r.Shards == shards && !hasShard[r.run] && (first == 0 || r.run < first) {
			first = r.run
		}
	}
	return first
}

// end records how the reading went. stopped is nil if it was complete.
// The last shard to get here makes the digests, and only then counts as finished.
func (r *run) end(ctx context.Context, stopped error) error {
	if err := r.replayMissed(ctx); err != nil {
		return err
	}
	for r.report.FinishedAt == 0 {
		err := r.commit(ctx, func(j *task.Journal, p *progress) error {
			more, err := r.makeDigests(j)
			if err != nil || more {
				return err
			}
			p.finish(j.Tx().Now(), stopped)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *progress) finish(now int64, stopped error) {
	p.report.FinishedAt = now
	p.position.Holder = ""
	if stopped == nil {
		return
	}
	p.report.StoppedBecause = target.PrintableText(i18n.Of(stopped))
	if _, inGoodOrder := errors.AsType[*earlyStop](stopped); !inGoodOrder {
		p.report.Failed = true
		p.position.Pass.noteStall()
	}
}

// replayMissed sends again the actions that were missed before this run.
// That is not needed if the run has met all their items in the same state, since it has then redone them itself.
func (r *run) replayMissed(ctx context.Context) error {
	s := r.scan
	redoesThemItself := s.Action.Digest == nil && !s.picksEvents() && !r.report.Incremental
	if s.Preview || r.report.shard != 0 || redoesThemItself {
		return nil
	}
	filter := wire.Filter{Scan: s.Name, To: wire.At(time.UnixMilli(r.report.StartedAt))}
	_, err := r.service.Tasks.Replay(ctx, task.Caller{Actor: s.actor()}, wire.Bulk{Filter: filter})
	return err
}

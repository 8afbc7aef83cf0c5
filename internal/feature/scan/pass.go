package scan

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// verdictsPerCommit keeps one commit so short that it makes no task late.
	verdictsPerCommit = 500
	// maxKeysInFilter bounds the keys that a long pass holds in memory.
	maxKeysInFilter = 500_000
	// itemsBeforeFilter is how many items a pass must read before it is worth loading those keys.
	itemsBeforeFilter = batchItems / 2
)

// runPass goes on with the pass that is under way, under that pass's own business date. If there is none, it begins one.
func (r *run) runPass(ctx context.Context) error {
	if r.position.Pass.Date == "" {
		if err := r.beginPass(ctx); err != nil {
			return err
		}
	}
	r.report.Incremental = !r.position.Pass.Full
	if err := r.checkNames(ctx); err != nil {
		return err
	}
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	if r.position.Pass.ListedBy == 0 {
		if err := r.list(ctx); err != nil {
			return err
		}
	}
	if r.position.Pass.Full {
		if err := r.sweep(ctx); err != nil {
			return err
		}
	} else if err := r.revisit(ctx); err != nil {
		return err
	}
	return r.commit(ctx, r.completePass)
}

func (r *run) beginPass(ctx context.Context) error {
	date := r.report.Request.BusinessDate
	basis, err := r.session.basis(ctx, date)
	if err != nil {
		return err
	}
	p := &r.position
	now := r.service.DB.Now()
	full := p.Since == "" || basis != p.Basis || periodHasPassed(r.session.fullPeriod(), p.FullAt, now)
	p.Pass = pass{Date: date, StartedAt: now, Now: r.report.StartedAt, Full: full, Basis: basis}
	return nil
}

// fullPeriod is how often everything is read, or 0 for never. Changes alone show no deleted row or file, so the default is daily.
// There is no default if a full reading would act on every item again, nor for a web service, whose full listing may be costly.
func (s *session) fullPeriod() time.Duration {
	_, isTabular := s.source.Reader.(source.Tabular)
	if s.fullEvery == 0 && isTabular && !s.actsOnAllItReads() {
		return day
	}
	return s.fullEvery
}

func (r *run) completePass(j *task.Journal, p *progress) error {
	done := p.position.Pass
	p.position.Pass = pass{}
	p.position.Since = done.Since
	p.position.CompleteAt = j.Tx().Now()
	p.position.Suspect = false
	p.position.Rule = r.scan.rule.hash
	if done.Full {
		p.position.FullAt = done.StartedAt
		p.position.Basis = done.Basis
		p.position.JudgedAt = done.Now
		dropSightings(j.Tx(), r.scan.memoryID(), r.shard)
	}
	p.report.Read = true
	// A run that has only finished an earlier run's pass must still make its own.
	p.report.Complete = done.Date == p.report.Request.BusinessDate && done.ListedBy == p.report.run
	return nil
}

// environment returns that of the pass which is under way.
func (r *run) environment(ctx context.Context) (*environment, error) {
	return r.session.environmentAt(ctx, moment{
		now:         r.report.StartedAt,
		date:        r.position.Pass.Date,
		shard:       r.report.shard,
		shards:      r.report.Shards,
		run:         r.report.run,
		firstRun:    r.position.CompleteAt == 0,
		lastRule:    r.position.Rule,
		incremental: !r.position.Pass.Full,
	})
}

// checkBudget returns why the run must stop now that it has scanned so many items, or nil. With 0 it checks only the time and the node.
func (r *run) checkBudget(scanned int64) error {
	select {
	case <-r.service.stopping:
		return errStopping
	default:
	}
	if scanned >= r.scan.itemBudget {
		return stopEarly("it reached its budget of %d items; the next run goes on from there", r.scan.itemBudget)
	}
	if !time.Now().Before(r.deadline) {
		return stopEarly("it reached its budget of time, %s; the next run goes on from there", wire.DurationOf(r.scan.timeBudget))
	}
	return nil
}

// list reads pages until the last, or until the run must stop.
func (r *run) list(ctx context.Context) error {
	env, err := r.environment(ctx)
	if err != nil {
		return err
	}
	f := &fetcher{run: r, ask: env.ask, cursor: r.position.Pass.Cursor, scanned: r.report.Counts.Scanned}
	f.ask.Earlier = r.position.Since
	if !r.position.Pass.Full {
		f.ask.Since = r.position.Since
	}
	fetchCtx, stop := context.WithCancel(ctx)
	batches := make(chan batch)
	go f.fetch(fetchCtx, batches)
	defer func() {
		stop()
		for range batches { // Wait until fetch has returned.
		}
	}()
	return r.processBatches(ctx, batches)
}

func (r *run) processBatches(ctx context.Context, batches <-chan batch) error {
	var mayBeRemembered keyFilter
	wantsFilter := r.position.Pass.Full && !r.scan.tracksChanges
	itemsRead := 0
	for {
		b, err := r.receiveBatch(ctx, batches)
		if err != nil {
			return err
		}
		itemsRead += len(b.Items)
		if wantsFilter && itemsRead >= itemsBeforeFilter {
			wantsFilter = false
			mayBeRemembered, err = r.loadKeyFilter(ctx)
			if err != nil {
				return err
			}
		}
		if b.pages > 0 {
			if err := r.process(ctx, b.Items, mayBeRemembered, func(p *progress) { p.advancePast(b) }); err != nil {
				return err
			}
		}
		if b.err != nil || r.position.Pass.ListedBy != 0 {
			return b.err
		}
		// If deciding has used up the time, the batch that has been read ahead is dropped.
		if err := r.checkBudget(0); err != nil {
			return err
		}
	}
}

func (r *run) receiveBatch(ctx context.Context, batches <-chan batch) (batch, error) {
	select {
	case b, open := <-batches:
		if open {
			return b, nil
		}
	case <-r.service.stopping: // A slow or throttled page must not hold up the shutdown.
		return batch{}, errStopping
	}
	if err := ctx.Err(); err != nil {
		return batch{}, err
	}
	return batch{}, i18n.Errorf("the reading ended early")
}

func (p *progress) advancePast(b batch) {
	current := &p.position.Pass
	current.Cursor = b.Next
	current.Since = b.Since
	current.Items += int64(len(b.Items))
	current.Stalls = 0
	if b.Next == "" {
		current.ListedBy = p.report.run
	}
	p.report.Counts.Scanned += int64(len(b.Items))
	p.report.Read = true
}

// loadKeyFilter returns a filter for the remembered items that are not gone, or nil if those are too many to hold.
func (r *run) loadKeyFilter(ctx context.Context) (keyFilter, error) {
	seed := maphash.MakeSeed()
	hashes := map[uint64]struct{}{}
	err := r.service.DB.Read(ctx, func(tx *store.Tx) error {
		const query = `SELECT key FROM scan_items WHERE memory = $1 AND gone_at = 0 LIMIT $2`
		return tx.Query(query, store.Args{r.scan.memoryID(), maxKeysInFilter + 1}, func(row store.Row) error {
			var key string
			if err := row.Scan(&key); err != nil {
				return err
			}
			hashes[maphash.String(seed, key)] = struct{}{}
			return nil
		})
	})
	if err != nil || len(hashes) > maxKeysInFilter {
		return nil, err
	}
	return func(key string) bool {
		_, found := hashes[maphash.String(seed, key)]
		return found
	}, nil
}

// process decides about some items, and commits the result together with the progress, which advance moves past them.
// Many items take several commits, and only the last advances. After a crash the first items are met again, and de-duplicated.
func (r *run) process(ctx context.Context, items []source.Item, mayBeRemembered keyFilter, advance func(*progress)) error {
	env, err := r.environment(ctx)
	if err != nil {
		return err
	}
	verdicts, err := r.session.decide(ctx, env, items, mayBeRemembered)
	if err != nil {
		return err
	}
	size := max(verdictsPerCommit, r.scan.Query.PageSize)
	for len(verdicts) > size {
		if err := r.commitVerdicts(ctx, env, verdicts[:size], func(*progress) {}); err != nil {
			return err
		}
		verdicts = verdicts[size:]
	}
	return r.commitVerdicts(ctx, env, verdicts, advance)
}

func (r *run) commitVerdicts(ctx context.Context, env *environment, verdicts []*verdict, advance func(*progress)) error {
	r.prepare(ctx, env, verdicts)
	return r.commit(ctx, func(j *task.Journal, p *progress) error {
		seen, err := r.writeVerdicts(j, p, env, verdicts)
		if err != nil {
			return err
		}
		r.recordSightings(j.Tx(), &p.position.Pass, seen)
		p.position.Fields = r.session.fieldsMet(p.position.Fields)
		advance(p)
		return nil
	})
}

// prepare picks the recipients, asks the model if the scan has one, and renders the actions.
func (r *run) prepare(ctx context.Context, env *environment, verdicts []*verdict) {
	r.session.addressAll(verdicts)
	if r.enricher != nil {
		r.enricher.enrich(ctx, r.deadline, verdicts)
	}
	r.session.renderAll(env, verdicts)
}

// writeVerdicts stores verdicts and counts them in the progress. It returns the numbers of the items that are remembered.
func (r *run) writeVerdicts(j *task.Journal, p *progress, env *environment, verdicts []*verdict) (seen []int64, err error) {
	if r.enricher != nil {
		p.report.Counts.Tokens = r.enricher.spent
	}
	c := commit{session: r.session, env: env, journal: j, counts: &p.report.Counts}
	return c.write(verdicts)
}

// recordSightings notes the remembered items that a full listing has had, so that the sweep can tell which it lacked.
func (r *run) recordSightings(tx *store.Tx, current *pass, seen []int64) {
	if !current.Full || current.ListedBy != 0 {
		return
	}
	if current.Parts == 0 && current.Items == 0 {
		dropSightings(tx, r.scan.memoryID(), r.shard) // An abandoned pass may have left some.
	}
	if len(seen) > 0 {
		current.Parts++
		saveSightings(tx, r.scan.memoryID(), r.shard, current.Parts, seen)
	}
}

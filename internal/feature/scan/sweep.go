package scan

import (
	"context"
	"errors"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
)

const (
	// sweepChunk bounds the remembered items that one query of the sweep reads.
	sweepChunk = 10_000
	// maxRevisited bounds the failed items that a run asks for again, one by one.
	maxRevisited = 1000
	// minSuspectLoss is how many items must be lost at once before an empty listing of a database or of one shard is doubted.
	minSuspectLoss = 3
)

// sweep decides what has become of the remembered items that a complete, full listing lacked.
func (r *run) sweep(ctx context.Context) error {
	if err := r.adoptOldShards(ctx); err != nil {
		return err
	}
	var seen sightings
	err := r.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		seen, err = loadSightings(tx, r.scan.memoryID(), r.shard)
		return err
	})
	if err != nil {
		return err
	}
	chunk := absentChunk{lastSeq: r.position.Pass.Swept, more: true}
	madeProgress := false
	for chunk.more {
		chunk, err = r.findAbsent(ctx, seen, chunk.lastSeq)
		if err != nil {
			return err
		}
		if len(chunk.keys) == 0 {
			continue
		}
		if r.position.Pass.Swept == 0 && r.isListingSuspect(len(chunk.keys)) {
			return r.rejectEmptyListing(ctx)
		}
		// Each run does one chunk at least, whatever its budget, so that the sweep gets to its end.
		if madeProgress {
			if err := r.checkBudget(0); err != nil {
				return err
			}
		}
		if err := r.processAbsent(ctx, chunk); err != nil {
			return err
		}
		madeProgress = true
	}
	return nil
}

// absentChunk has the keys that the listing lacked, among the remembered items up to lastSeq.
type absentChunk struct {
	keys    []string
	lastSeq int64
	more    bool
}

func (r *run) findAbsent(ctx context.Context, seen sightings, after int64) (absentChunk, error) {
	const query = `
		SELECT seq, key FROM scan_items
		WHERE memory = $1 AND shard = $2 AND gone_at = 0 AND seq > $3
		ORDER BY seq LIMIT $4`
	maxKeys := max(minSuspectLoss, r.scan.Query.PageSize)
	var chunk absentChunk
	err := r.service.DB.Read(ctx, func(tx *store.Tx) error {
		chunk = absentChunk{}
		rows := 0
		return tx.Query(query, store.Args{r.scan.memoryID(), r.shard, after, sweepChunk}, func(row store.Row) error {
			var key string
			if err := row.Scan(&chunk.lastSeq, &key); err != nil {
				return err
			}
			rows++
			if !seen.has(chunk.lastSeq) {
				chunk.keys = append(chunk.keys, key)
			}
			chunk.more = rows == sweepChunk || len(chunk.keys) == maxKeys
			if chunk.more {
				return store.ErrStop
			}
			return nil
		})
	})
	return chunk, err
}

// isListingSuspect reports whether an empty listing is more likely a fault, such as an expired token, than the truth.
func (r *run) isListingSuspect(absent int) bool {
	if r.position.Pass.Items > 0 || r.report.Request.AcceptEmpty {
		return false
	}
	if r.session.source.Traits().Exact {
		// A database would give an error instead. So it is doubted only once, and only if something irreversible would follow.
		irreversible := r.scan.tracksChanges || r.scan.Action.Reminder != nil
		return !r.position.Suspect && absent >= minSuspectLoss && irreversible
	}
	// One of several shards may well be empty.
	return r.report.Shards == 1 || absent >= minSuspectLoss
}

// rejectEmptyListing abandons the pass, and ends the run.
func (r *run) rejectEmptyListing(ctx context.Context) error {
	err := r.commit(ctx, func(_ *task.Journal, p *progress) error {
		p.position.Suspect = true
		p.position.Pass = pass{}
		return nil
	})
	if err != nil {
		return err
	}
	return stopEarly("the listing is suddenly empty, which is suspect, so nothing is taken to be gone; "+
		"check the source, and if it is right: duly scan run %s --full --accept-empty", r.scan.Name)
}

func (r *run) processAbsent(ctx context.Context, chunk absentChunk) error {
	env, err := r.environment(ctx)
	if err != nil {
		return err
	}
	env.ask.Unlisted = true
	items := make([]source.Item, len(chunk.keys))
	for i, key := range chunk.keys {
		items[i], err = r.session.readAbsent(ctx, env, key)
		if err != nil {
			return err
		}
	}
	return r.process(ctx, items, nil, func(p *progress) { p.position.Pass.Swept = chunk.lastSeq })
}

// readAbsent finds out whether an item that the listing lacked is deleted, hidden or still there.
// It returns an error only if the source is throttled. The next run then goes on from here.
func (s *session) readAbsent(ctx context.Context, env *environment, key string) (source.Item, error) {
	gone := source.Item{Key: key, Presence: source.Deleted}
	if s.source.Traits().Exact {
		return gone, nil
	}
	item, err := s.lookUp(ctx, env, key)
	switch {
	case errors.Is(err, source.ErrCannotFind):
		return gone, nil
	case isThrottled(err):
		return source.Item{}, err
	case err != nil:
		return source.Item{Key: key, Err: i18n.Errorf("it is no longer listed, and asking for it failed: %w", err)}, nil
	case item.Presence == source.Present && !s.picksEvents():
		item.Presence = unlisted
	}
	return item, nil
}

// adoptOldShards gives the first shard the items that were last seen under another number of shards.
func (r *run) adoptOldShards(ctx context.Context) error {
	if r.report.shard != 0 {
		return nil
	}
	memoryID := r.scan.memoryID()
	var positions map[string]position
	err := r.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		positions, err = loadPositions(tx, memoryID)
		return err
	})
	if err != nil {
		return err
	}
	oldShards := r.shardsToAdopt(positions)
	if len(oldShards) == 0 {
		return nil
	}
	return r.commit(ctx, func(j *task.Journal, _ *progress) error {
		tx := j.Tx()
		for _, name := range oldShards {
			tx.Exec(`UPDATE scan_items SET shard = $3 WHERE memory = $1 AND shard = $2 AND gone_at = 0`, memoryID, name, r.shard)
			tx.Exec(`DELETE FROM scan_positions WHERE memory = $1 AND shard = $2`, memoryID, name)
			dropSightings(tx, memoryID, name)
		}
		return nil
	})
}

// shardsToAdopt names the shards of other numbers of shards. It names none until every present shard has listed its own items since.
func (r *run) shardsToAdopt(positions map[string]position) []string {
	var oldShards []string
	var lastSavedAt int64
	for name, p := range positions {
		if !isShardOf(name, r.report.Shards) {
			oldShards = append(oldShards, name)
			lastSavedAt = max(lastSavedAt, p.SavedAt)
		}
	}
	for shard := range r.report.Shards {
		listedAt := positions[shardName(shard, r.report.Shards)].FullAt
		if shard == r.report.shard {
			listedAt = r.position.Pass.StartedAt
		}
		if listedAt <= lastSavedAt {
			return nil
		}
	}
	return oldShards
}

// revisit tries again the items that failed in earlier runs, since a reading of changes would not bring them back.
func (r *run) revisit(ctx context.Context) error {
	if !r.session.source.Traits().Finds {
		return nil
	}
	var keys []string
	err := r.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		keys, err = store.Column[string](tx, `
			SELECT key FROM scan_items i
			WHERE memory = $1 AND shard = $2 AND failing
				AND NOT EXISTS (SELECT 1 FROM findings f WHERE f.key = i.key AND f.scan + 0 = $3 AND f.run + 0 = $4)
			LIMIT $5`, r.scan.memoryID(), r.shard, r.scan.ID, r.report.run, maxRevisited)
		return err
	})
	if err != nil || len(keys) == 0 {
		return err
	}
	env, err := r.environment(ctx)
	if err != nil {
		return err
	}
	var items []source.Item
	for _, key := range keys {
		if r.checkBudget(0) != nil {
			break
		}
		item, err := r.session.lookUp(ctx, env, key)
		switch {
		case isThrottled(err):
			return err
		case errors.Is(err, source.ErrInDoubt): // It counts as failed for as long as that lasts.
			items = append(items, source.Item{Key: key, Err: err})
		case err == nil && (item.Presence == source.Present || !r.session.source.Traits().Exact):
			items = append(items, item)
		}
	}
	return r.process(ctx, items, nil, func(p *progress) { p.report.Counts.Scanned += int64(len(items)) })
}

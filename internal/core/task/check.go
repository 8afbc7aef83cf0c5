package task

import (
	"bytes"
	"context"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// CheckBatch says what CreateBatch would do with each task. It only reads, so it delays no write.
func (s *Service) CheckBatch(ctx context.Context, caller Caller, batch wire.TaskBatch) (wire.BatchCheck, error) {
	if err := checkBatchLength(batch); err != nil {
		return wire.BatchCheck{}, err
	}
	now := s.db.Now()
	requests := make([]request, len(batch.Tasks))
	creations := make([]*creation, len(batch.Tasks))
	ids := make([]string, 0, len(batch.Tasks))
	for i, task := range batch.Tasks {
		r, err := caller.checkRequest(task, now)
		if err != nil {
			creations[i] = &creation{refusal: err}
			continue
		}
		requests[i] = r
		creations[i] = &creation{
			targetName: r.targetName,
			when:       r.when,
			record:     Record{Namespace: caller.Namespace, ID: r.id, content: r.content},
		}
		ids = append(ids, r.id)
	}

	var targets *target.Targets
	var taken takenIDs
	err := s.db.Read(ctx, func(tx *store.Tx) (err error) {
		targets, err = s.targets.Current(tx)
		if err != nil {
			return err
		}
		if err := s.resolveTimes(tx, creations); err != nil {
			return err
		}
		taken, err = readTakenIDs(tx, caller, ids)
		return err
	})
	if err != nil {
		return wire.BatchCheck{}, err
	}

	reader := i18n.Reader(ctx)
	items := make([]wire.ItemCheck, len(creations))
	for i, c := range creations {
		item, refusal := c.predict(&requests[i], targets.In(caller.Namespace)[c.targetName], taken, now)
		if refusal != nil {
			item.Errors = problem.FieldErrors(reader, refusal)
		}
		items[i] = item
	}
	return wire.BatchCheck{Items: items}, nil
}

// takenIDs knows which request has taken each id.
type takenIDs struct {
	// stored has the request hashes of the tasks that exist.
	stored map[string][]byte
	// inBatch has the batch's earlier requests. One is hashed only if its id comes again, which is rare.
	inBatch map[string]*request
	// outOfScope has the ids of the tasks outside the caller's scope.
	outOfScope map[string]bool
}

func readTakenIDs(tx *store.Tx, caller Caller, ids []string) (takenIDs, error) {
	taken := takenIDs{stored: map[string][]byte{}, inBatch: make(map[string]*request, len(ids)), outOfScope: map[string]bool{}}
	query := `SELECT id, target, request_hash FROM tasks WHERE ` + hasOneOfIDs
	err := tx.Query(query, store.Args{caller.Namespace, ids}, func(row store.Row) error {
		var id string
		var targetID int64
		var hash []byte
		if err := row.Scan(&id, &targetID, &hash); err != nil {
			return err
		}
		taken.stored[id] = hash
		taken.outOfScope[id] = !caller.Scope.HasID(wire.KindTarget, targetID)
		return nil
	})
	return taken, err
}

func (t takenIDs) hashOf(id string) (hash []byte, taken bool) {
	if r := t.inBatch[id]; r != nil {
		return r.hash(), true
	}
	hash, taken = t.stored[id]
	return hash, taken
}

// predict decides as Journal.create would. If the id is free, it notes that this request has taken it.
func (c *creation) predict(asked *request, t *target.Target, ids takenIDs, now int64) (item wire.ItemCheck, refusal error) {
	r := &c.record
	hash, taken := ids.hashOf(r.ID)
	switch {
	case c.refusal != nil:
		return wire.ItemCheck{}, c.refusal
	case ids.outOfScope[r.ID]:
		return wire.ItemCheck{}, scope.Taken(r.ID)
	case taken && bytes.Equal(hash, asked.hash()):
		return wire.ItemCheck{Effect: wire.Unchanged}, nil
	case c.timeErr != nil:
		return wire.ItemCheck{}, c.timeErr
	case t == nil || t.Deleted:
		return wire.ItemCheck{}, unknownTarget(c.targetName)
	case taken:
		return wire.ItemCheck{}, idTaken(r.ID)
	}
	if r.ID != "" {
		ids.inBatch[r.ID] = asked
	}
	r.scheduleAt(c.when.resolve(now))
	missed := r.ExpiresAt != 0 && r.ExpiresAt <= now
	return wire.ItemCheck{Effect: wire.Created, AtOnce: r.RunAt <= now && !missed, Missed: missed}, nil
}

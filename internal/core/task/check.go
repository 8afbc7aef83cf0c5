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

// CheckBatch says what CreateBatch would do with each task. It only reads, so it holds up no write.
func (s *Service) CheckBatch(ctx context.Context, caller Caller, batch wire.TaskBatch) (check wire.BatchCheck, err error) {
	if err := checkLength(batch); err != nil {
		return check, err
	}
	namespace, now := caller.Namespace, s.db.Now()
	requests, creations := make([]request, len(batch.Tasks)), make([]*creation, len(batch.Tasks))
	ids := make([]string, 0, len(batch.Tasks))
	for i, task := range batch.Tasks {
		r, err := caller.checkRequest(task, now)
		requests[i], creations[i] = r, &creation{refusal: err}
		if c := creations[i]; err == nil {
			c.targetName, c.when, c.record = r.targetName, r.when, Record{Namespace: namespace, ID: r.id, content: r.content}
			ids = append(ids, r.id)
		}
	}
	var targets *target.Targets
	taken := takenIDs{stored: map[string][]byte{}, foreign: map[string]bool{}, earlier: make(map[string]*request, len(ids))}
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		if targets, err = s.targets.Current(tx); err != nil {
			return err
		}
		return problem.Join(s.readDelays(tx, creations), taken.read(tx, caller, ids))
	})
	if err != nil {
		return check, err
	}
	check.Items = make([]wire.ItemCheck, len(creations))
	for i, c := range creations {
		if check.Items[i], err = c.foresee(&requests[i], targets.In(namespace)[c.targetName], taken, now); err != nil {
			check.Items[i].Errors = problem.FieldErrors(i18n.English /* TODO() */, err)
		}
	}
	return check, nil
}

func (t takenIDs) read(tx *store.Tx, caller Caller, ids []string) error {
	return tx.Query(`SELECT id, target, request_hash FROM tasks WHERE seq `+store.InFound(`SELECT seq FROM tasks WHERE namespace = $1 AND id = value`, "$2"),
		store.Args{caller.Namespace, ids}, func(row store.Row) error {
			var id string
			var hash []byte
			var target int64
			err := row.Scan(&id, &target, &hash)
			t.stored[id], t.foreign[id] = hash, !caller.Scope.HasID(wire.KindTarget, target)
			return err
		})
}

// takenIDs has the request behind each id. A batch's own are hashed only if their id comes again, which is rare.
type takenIDs struct {
	stored  map[string][]byte
	earlier map[string]*request
	// foreign are those that are taken outside the caller's scope.
	foreign map[string]bool
}

func (t takenIDs) hashOf(id string) (hash []byte, taken bool) {
	if r := t.earlier[id]; r != nil {
		return r.hash(), true
	}
	hash, taken = t.stored[id]
	return hash, taken
}

// foresee decides as Journal.create would, and takes the id if it is free.
func (c *creation) foresee(asked *request, t *target.Target, ids takenIDs, now int64) (item wire.ItemCheck, refusal error) {
	r := &c.record
	switch hash, taken := ids.hashOf(r.ID); {
	case c.refusal != nil:
		return item, c.refusal
	case ids.foreign[r.ID]:
		return item, scope.Taken(r.ID)
	case taken && bytes.Equal(hash, asked.hash()):
		return wire.ItemCheck{Effect: wire.Unchanged}, nil
	case c.untimed != nil:
		return item, c.untimed
	case t == nil || t.Deleted:
		return item, unknownTarget(c.targetName)
	case taken:
		return item, idTaken(r.ID)
	case r.ID != "":
		ids.earlier[r.ID] = asked
	}
	r.runAt(c.when.resolve(now))
	missed := r.ExpiresAt != 0 && r.ExpiresAt <= now
	return wire.ItemCheck{Effect: wire.Created, AtOnce: r.RunAt <= now && !missed, Missed: missed}, nil
}

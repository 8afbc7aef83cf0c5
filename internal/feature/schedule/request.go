package schedule

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// request is a caller's work on one schedule, which it holds.
type request struct {
	*maker
	order
	actor audit.Actor
	row   *progress
}

// work first ticks the schedule, so that the request sees every occurrence that has come due.
func (s *Service) work(ctx context.Context, actor audit.Actor, name string, fn func(*request) error) error {
	const mostTicks = 8
	return s.db.Write(ctx, func(tx *store.Tx) error {
		j, err := s.tasks.Begin(tx)
		if err != nil {
			return err
		}
		d, err := catalog.FindLive(tx, actor.Namespace, keyOf(name))
		if err != nil {
			return err
		}
		rows, err := lockSchedules(tx, `id = $1 {for update}`, d.ID)
		if err != nil {
			return err
		}
		r := &request{maker: newMaker(j), actor: actor, row: rows[0]}
		for i := 0; err == nil && (i == 0 || (i < mostTicks && r.row.nextAt <= tx.Now())); i++ {
			err = r.tick(rows)
		}
		if err == nil {
			d, err = catalog.FindLive(tx, actor.Namespace, keyOf(name)) // as it is under the lock
		}
		if err == nil {
			r.plan, err = r.compile(d)
		}
		if err == nil {
			r.target, err = j.TargetNamed(d.Namespace, r.targetName())
		}
		if err != nil {
			return err
		}
		r.by = actor.Signature()
		return fn(r)
	})
}

func (r *request) log(action, detail string) {
	audit.Record(r.tx, r.actor, audit.Entry{Action: action, Kind: string(wire.KindSchedule), Name: r.Name, Version: r.Version, Detail: i18n.TODO(detail)})
}

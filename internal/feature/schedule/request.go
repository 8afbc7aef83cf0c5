package schedule

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// request is a caller's work on one schedule, whose row it has locked.
type request struct {
	*maker
	order
	actor audit.Actor
	row   *scheduleRow
}

// withSchedule locks a schedule and calls work, in one transaction.
// It first ticks the schedule, so that work sees every occurrence that has come due.
func (s *Service) withSchedule(ctx context.Context, actor audit.Actor, name string, work func(*request) error) error {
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
		if err := r.tickToPresent(); err != nil {
			return err
		}
		if err := r.loadOrder(name); err != nil {
			return err
		}
		return work(r)
	})
}

// tickToPresent may need several ticks, since each one stops at an edit, a pause or a resume.
func (r *request) tickToPresent() error {
	const maxTicks = 8
	for range maxTicks {
		if err := r.tick([]*scheduleRow{r.row}); err != nil {
			return err
		}
		if r.row.nextAt > r.tx.Now() {
			break
		}
	}
	return nil
}

// loadOrder reads the definition again, since it may have changed before the row was locked.
func (r *request) loadOrder(name string) error {
	d, err := catalog.FindLive(r.tx, r.actor.Namespace, keyOf(name))
	if err != nil {
		return err
	}
	r.plan, err = r.compile(d)
	if err != nil {
		return err
	}
	r.target, err = r.journal.TargetNamed(d.Namespace, r.targetName())
	if err != nil {
		return err
	}
	r.by = r.actor.Signature()
	return nil
}

func (r *request) audit(action string, detail i18n.Text) {
	entry := audit.Entry{Action: action, Kind: string(wire.KindSchedule), Name: r.Name, Version: r.Version, Detail: detail}
	audit.Record(r.tx, r.actor, entry)
}

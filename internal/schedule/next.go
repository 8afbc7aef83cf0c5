package schedule

import (
	"context"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const maxNextRuns = 10

// NextRuns lists the schedules that come due soonest. One that is in trouble, or was edited a moment ago, is left out.
func (s *Service) NextRuns(ctx context.Context, namespace string) (list wire.List[wire.NextRun], err error) {
	list.Items = []wire.NextRun{}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		return tx.Query(`
			SELECT (SELECT name FROM definitions WHERE id = s.id), next_at FROM schedules s
			WHERE next_at > 0 AND next_at < $2 AND namespace = $1 AND trouble = '' ORDER BY next_at LIMIT $3`,
			store.Args{namespace, int64(never), maxNextRuns}, func(row store.Row) error {
				var name string
				var at int64
				err := row.Scan(&name, &at)
				list.Items = append(list.Items, wire.NextRun{Schedule: name, At: wire.UnixMilli(at)})
				return err
			})
	})
	return list, err
}

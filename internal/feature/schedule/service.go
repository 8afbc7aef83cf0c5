// Package schedule turns the occurrences of schedules into runs, each made of tasks, and keeps their record.
//
// A schedule has a position, up to which every occurrence is recorded. The position moves in the transaction that writes those
// records, under the lock on the schedule's row. So any node may tick any schedule.
package schedule

import (
	"log/slog"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// idPrefix begins the ids of the runs' tasks.
const idPrefix = task.DerivedPrefix + "run:"

// Service ticks schedules, and offers the calls on their runs.
type Service struct {
	// Log gets a line for the runs that are passed over. Set it before the first Tick.
	Log *slog.Logger

	db    *store.DB
	tasks *task.Service
	// untilTick is used only by the loop that calls Tick.
	untilTick time.Duration
	// pruneCursor is the id of the last schedule that Prune has dealt with. Only the loop that calls Prune uses it.
	pruneCursor int64
}

// NewService returns the service, and makes it the owner of the runs' tasks.
func NewService(db *store.DB, tasks *task.Service) *Service {
	s := &Service{Log: slog.New(slog.DiscardHandler), db: db, tasks: tasks}
	tasks.Own(wire.KindSchedule, s)
	return s
}

// scheduleRow is a row of schedules.
type scheduleRow struct {
	id int64
	// version is the one whose occurrences come next. After an edit it lags until the tick has caught up.
	version  int64
	position int64
	// nextAt is when to tick it again. 0 asks the next tick to look at an edit.
	nextAt int64
	// prunedThrough is the planned time up to which its runs may have been pruned. Its column is forgotten.
	prunedThrough int64
	deletedAt     int64
	// trouble is why it cannot go on. Each tick writes that anew, so lockSchedules does not read it.
	trouble i18n.Text
	nodes   []string
	// concurrent is set by overlap: allow.
	concurrent bool
	// pauses is decoded only by those who need it; see endedPauses.
	pauses string
}

// lockSchedules reads the rows that the rest of a query picks and locks.
func lockSchedules(tx *store.Tx, rest string, args ...any) ([]*scheduleRow, error) {
	query := `SELECT id, version, position, next_at, forgotten, deleted_at, nodes, concurrent, pauses FROM schedules WHERE ` + rest
	var rows []*scheduleRow
	err := tx.Query(query, args, func(row store.Row) error {
		var s scheduleRow
		var nodes string
		err := row.Scan(&s.id, &s.version, &s.position, &s.nextAt, &s.prunedThrough, &s.deletedAt, &nodes, &s.concurrent, &s.pauses)
		if err != nil {
			return err
		}
		s.nodes = splitNodes(nodes)
		rows = append(rows, &s)
		return nil
	})
	return rows, err
}

func splitNodes(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

func idsOf(rows []*scheduleRow) []int64 {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.id
	}
	return ids
}

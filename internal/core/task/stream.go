package task

import (
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/store"
)

// stream is a query on an index that yields tasks in order of due time: those of a label, or those of one target in one state.
// Its table has the alias q.
type stream struct {
	table string
	where string
	args  store.Args
}

// and adds a condition, in which each ? stands for the next of args.
func (s stream) and(condition string, args ...any) stream {
	s.args = slices.Clone(s.args)
	for _, arg := range args {
		s.args = append(s.args, arg)
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(s.args)), 1)
	}
	s.where = strings.TrimPrefix(s.where+" AND "+condition, " AND ")
	return s
}

func (s stream) dueIn(w ledger.Window) stream {
	return s.and("q.due_at >= ? AND q.due_at < ?", w.From, w.To)
}

// stateStream yields a target's open tasks, or those that ended in one state.
func stateStream(targetID, stateCode int64) stream {
	if stateCode == ledger.Open {
		return stream{table: "queue"}.and("q.target = ?", targetID)
	}
	return stream{table: "endings"}.and("q.target = ? AND q.state = ?", targetID, stateCode)
}

// read returns the stream's first tasks that are beyond a position, and due before a time.
func (s stream) read(tx *store.Tx, after Position, before int64, limit int) (found []Position, err error) {
	s = s.and("(q.due_at, q.task) > (?, ?) AND q.due_at < ? ORDER BY q.due_at, q.task LIMIT ?", after.At, after.Seq, before, limit)
	err = tx.Query("SELECT q.due_at, q.task FROM "+s.table+" q WHERE "+s.where, s.args, func(row store.Row) error {
		var p Position
		if err := row.Scan(&p.At, &p.Seq); err != nil {
			return err
		}
		found = append(found, p)
		return nil
	})
	return found, err
}

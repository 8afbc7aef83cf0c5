package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/sheet"
	"github.com/duly-scheduler/duly/wire"
)

func (j *job[T]) Check(report func(*sheet.BadRow), progress func(int)) (Summary, error) {
	j.lines, j.wanted, j.summary = map[uint64]int{}, nil, Summary{}
	columns := Columns{Source: j.table.Source()}
	entries := func(yield func(entry[T], error) bool) {
		for e, err := range j.entries(&columns) {
			if err == nil && e.id != "" {
				j.noteID(&e)
			}
			if !yield(e, err) {
				return
			}
		}
	}
	err := inBatches(j.ctx, entries, j.checkBatch, func(b *batch[T]) {
		for _, e := range b.entries {
			before := j.summary.ToStore()
			if e.cause == "" {
				e.cause, b.checks = j.judge(e, b.checks[0]), b.checks[1:]
			}
			j.wanted = append(j.wanted, j.summary.ToStore() > before)
			if j.summary.Rows++; e.cause != "" {
				j.summary.Bad++
				report(&sheet.BadRow{Line: e.line, Cause: e.cause})
			}
		}
		progress(j.summary.Rows)
	})
	if err == nil && j.summary.Rows == 0 {
		err = errors.New("it has no rows beneath its header; check the export that made it")
	}
	j.summary.Columns = columns
	return j.summary, err
}

// noteID makes a row bad if an earlier one has its id.
func (j *job[T]) noteID(e *entry[T]) {
	key := j.key(e.id)
	switch first, twice := j.lines[key]; {
	case !twice:
		j.lines[key] = e.line
	case e.derived:
		e.cause = fmt.Sprintf("it repeats line %d; remove one, or add a column id that tells them apart", first)
	default:
		e.cause = fmt.Sprintf("id: %s is also on line %d; give each row its own", problem.Quote(e.id), first)
	}
}

func (j *job[T]) checkBatch(ctx context.Context, b *batch[T]) error {
	check, err := j.check(ctx, b.requests)
	if b.checks = check.Items; err == nil && len(b.checks) != len(b.requests) {
		return errors.New("the reply is not from Duly's API; check the server's URL")
	}
	return err
}

// judge counts a row as the server found it, or returns why it is bad.
func (j *job[T]) judge(e entry[T], check wire.ItemCheck) (cause string) {
	s := &j.summary
	switch stored := check.Stored; {
	case check.Errors != nil:
		causes := make([]string, len(check.Errors))
		for i, fault := range check.Errors {
			causes[i] = fault.Field + ": " + fault.Message
		}
		return strings.Join(causes, ". ")
	case check.Effect == wire.Unchanged:
		s.Existing++
		return ""
	case stored == nil:
		s.Created++
	case stored.State != wire.ReminderOpen && !e.due.After(stored.DueAt.Time): // a later date is the next time round
		s.Finished++
		return ""
	case !j.options.Update:
		return fmt.Sprintf("the reminder %s exists, and differs from this row; give --update to make it as the row says", problem.Quote(e.id))
	default:
		s.Updated++
	}
	if check.AtOnce {
		s.AtOnce++
	}
	if check.Missed {
		s.Missed++
	}
	return ""
}

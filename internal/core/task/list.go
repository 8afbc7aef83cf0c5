package task

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// pageBytes ends a page early, so that a thousand large tasks are never in memory at once.
	pageBytes    = 8 << 20
	historyBytes = 256 // about what one attempt or change takes
	showChunk    = 25
)

// List returns the tasks that a filter picks, in order of due time.
func (s *Service) List(ctx context.Context, namespace string, given wire.Filter, page wire.Page) (wire.List[wire.Task], error) {
	return s.ListWithin(ctx, namespace, nil, given, page)
}

// ListWithin is List for the tasks that a scope reaches.
func (s *Service) ListWithin(
	ctx context.Context, namespace string, within *scope.Scope, given wire.Filter, page wire.Page,
) (list wire.List[wire.Task], err error) {
	f, err := checkFilter(namespace, within, given, wire.States())
	if err != nil {
		return list, err
	}
	after := First
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return list, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		v, err := s.view(tx)
		if err != nil {
			return err
		}
		// One more than the page holds shows whether another page follows.
		found, err := f.search(tx, v.targets, after, size+1)
		if err != nil {
			return err
		}
		list.Items, err = v.showPage(found[:min(size, len(found))])
		if err != nil {
			return err
		}
		if shown := len(list.Items); shown < len(found) {
			list.Next = store.Cursor(found[shown-1])
		}
		return nil
	})
	return list, err
}

// showPage shows the tasks at these positions, and stops early once they take pageBytes.
func (v view) showPage(positions []Position) ([]wire.Task, error) {
	page := []wire.Task{}
	size := 0
	for chunk := range slices.Chunk(positions, showChunk) {
		tasks, err := v.show(seqsAt(chunk))
		if err != nil {
			return nil, err
		}
		page = append(page, tasks...)
		for i := range tasks {
			size += approximateBytes(&tasks[i])
		}
		if size >= pageBytes {
			break
		}
	}
	return page, nil
}

func approximateBytes(task *wire.Task) int {
	size := len(task.Payload) + len(task.Result) + historyBytes*(len(task.Attempts)+len(task.Changes))
	for _, attempt := range task.Attempts {
		size += len(attempt.Output)
	}
	return size
}

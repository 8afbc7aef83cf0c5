package importer

import (
	"context"
	"errors"
)

var errChanged = errors.New("the file has changed since it was checked")

func (j *job[T]) Store(progress func(int)) (stored int, err error) {
	if j.summary.ToStore() == 0 {
		return 0, nil
	}
	entries := func(yield func(entry[T], error) bool) {
		row := -1
		for e, err := range j.entries(nil) {
			switch row++; {
			case err != nil:
			case row >= len(j.wanted):
				err = errChanged
			case j.wanted[row] == 0:
				continue
			case e.cause != "" || j.key(e.id) != j.wanted[row]:
				err = errChanged
			}
			if !yield(e, err) {
				return
			}
		}
	}
	err = inBatches(j.ctx, entries, func(ctx context.Context, b *batch[T]) error { return j.store(ctx, b.requests) }, func(b *batch[T]) {
		stored += len(b.requests)
		progress(stored)
	})
	if err == nil && stored != j.summary.ToStore() {
		err = errChanged
	}
	return stored, err
}

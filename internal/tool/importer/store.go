package importer

import (
	"context"
	"iter"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

var errChanged = i18n.Errorf("the file has changed since it was checked")

// planned reads the file again, and yields the rows whose plans are picked.
func (j *job[T]) planned(picks func(plan) bool) iter.Seq2[entry[T], error] {
	return func(yield func(entry[T], error) bool) {
		if !slices.ContainsFunc(j.plans, picks) {
			return
		}
		rows := 0
		for e, err := range j.entries(nil) {
			rows++
			switch {
			case err != nil:
			case e.row >= len(j.plans):
				err = errChanged
			case !picks(j.plans[e.row]):
				continue
			case !e.isSent() || uint32(j.key(e.id)) != j.plans[e.row].key:
				err = errChanged
			case j.plans[e.row].other && e.other == nil:
				err = errChanged
			case j.plans[e.row].other:
				j.takeOther(&e)
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
		if rows < len(j.plans) {
			yield(entry[T]{}, errChanged)
		}
	}
}

func (j *job[T]) Changes() iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		for b, err := range batches(j.planned(func(p plan) bool { return p.differs })) {
			if err == nil {
				err = j.ask(j.ctx, b)
			}
			if err != nil {
				yield(Change{}, err)
				return
			}
			for _, e := range b.entries {
				if len(e.check.Changes) > 0 && !yield(Change{Line: e.line, ID: e.id, Title: e.title, Fields: e.check.Changes}, nil) {
					return
				}
			}
		}
	}
}

func (j *job[T]) Gone() iter.Seq2[Gone, error] {
	return func(yield func(Gone, error) bool) {
		for _, left := range j.origin.gone {
			if !yield(left.Gone, nil) {
				return
			}
		}
	}
}

func (j *job[T]) Store(progress func(int)) (done Done, err error) {
	identity := j.origin.identity
	isSent := func(p plan) bool { return p.stores || p.remembers }
	if identity.New && identity.Formerly == "" && !slices.ContainsFunc(j.plans, isSent) && len(j.origin.gone) == 0 {
		return done, nil
	}
	if j.contacts != nil {
		done.ContactsMade, err = j.contacts.define(j.ctx, j.api)
		if err != nil {
			return done, err
		}
	}
	start := wire.ImportStart{Kind: j.name(), Name: identity.Name, Formerly: identity.Formerly, Reading: j.settledReading()}
	if _, err := j.api.StartImport(j.ctx, start); err != nil {
		return done, err
	}
	send := func(ctx context.Context, b *batch[T]) error { return j.store(ctx, identity.Name, b.requests()) }
	err = inBatches(j.ctx, j.planned(isSent), send, func(b *batch[T]) {
		for i := range b.entries {
			if j.plans[b.entries[i].row].stores {
				done.Stored++
			}
		}
		progress(done.Stored)
	})
	if err != nil {
		return done, err
	}
	for chunk := range slices.Chunk(j.origin.gone, goneBatch) {
		ids := make([]string, len(chunk))
		for i, left := range chunk {
			ids[i] = left.ID
		}
		gone := wire.GoneRows{Kind: j.name(), Import: identity.Name, IDs: ids, Cancel: j.options.CancelGone}
		result, err := j.api.NoteGoneRows(j.ctx, gone)
		if err != nil {
			return done, err
		}
		done.Cancelled += result.Cancelled
	}
	return done, nil
}

package importer

import (
	"context"
	"iter"
	"sync"

	"github.com/duly-scheduler/duly/wire"
)

// A batch is small enough not to hold up the server's other work.
const (
	batchRows   = wire.MaxImportRows
	goneBatch   = 250
	batchWeight = 2 << 20
	// inFlight batches keep the server busy while the next is read.
	inFlight = 3
)

type batch[T any] struct {
	entries []entry[T]
	weight  int
	// toSend counts the entries that are sent.
	toSend int
	sent   chan error
}

// requests are those of the entries that are sent.
func (b *batch[T]) requests() []T {
	requests := make([]T, 0, len(b.entries))
	for i := range b.entries {
		if b.entries[i].isSent() {
			requests = append(requests, b.entries[i].request)
		}
	}
	return requests
}

// inBatches sends several batches at a time, and hands each to done, in order and on the caller's goroutine. The first error ends it.
func inBatches[T any](
	ctx context.Context, entries iter.Seq2[entry[T], error], send func(context.Context, *batch[T]) error, done func(*batch[T]),
) error {
	var senders sync.WaitGroup
	defer senders.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var flying []*batch[T]
	landUntil := func(left int) error {
		for ; len(flying) > left; flying = flying[1:] {
			if err := <-flying[0].sent; err != nil {
				return err
			}
			done(flying[0])
		}
		return nil
	}
	for b, err := range batches(entries) {
		if err == nil {
			err = landUntil(inFlight - 1)
		}
		if err != nil {
			return err
		}
		flying = append(flying, b)
		if b.toSend == 0 {
			b.sent <- nil
		} else {
			senders.Go(func() { b.sent <- send(ctx, b) })
		}
	}
	return landUntil(0)
}

func batches[T any](entries iter.Seq2[entry[T], error]) iter.Seq2[*batch[T], error] {
	return func(yield func(*batch[T], error) bool) {
		var b *batch[T]
		for e, err := range entries {
			if err != nil {
				yield(nil, err)
				return
			}
			if b == nil {
				b = &batch[T]{entries: make([]entry[T], 0, batchRows), sent: make(chan error, 1)}
			}
			b.entries = append(b.entries, e)
			b.weight += e.weight
			if e.isSent() {
				b.toSend++
			}
			if len(b.entries) == batchRows || b.weight >= batchWeight {
				if !yield(b, nil) {
					return
				}
				b = nil
			}
		}
		if b != nil {
			yield(b, nil)
		}
	}
}

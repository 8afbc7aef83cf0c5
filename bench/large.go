package main

import (
	"log"
	"net/http"
	"time"
)

const largeStore = 10_000_000

// withFilled runs Duly on a store of at least n tasks, of which a tenth have finished.
// With -keep the store outlives the run, and the next run adds only what it lacks.
func (b *bench) withFilled(kind storeKind, n int, use func(*duly)) {
	s := b.keptStore(kind, n)
	if b.keep == "" {
		defer s.remove()
	}
	d := b.startDuly(s)
	defer d.close()
	var held struct{ Open, Delivered int }
	d.admin(http.MethodGet, "/v1/ledger?from=2000-01-01T00:00:00Z&to=2100-01-01T00:00:00Z", "", &held)
	if more := n/10 - held.Delivered; more > 0 {
		b.receiver.expect(expectation{Jobs: more, Signed: true})
		load(d, more, func(i int) job { return randomJob(i, time.Now()) })
		b.receiver.await()
	}
	if more := n - n/10 - held.Open; more > 0 {
		rate := load(d, more, func(i int) job { return job{orderedID(held.Open + i), 0, b.sometimeThisYear(i, more)} })
		log.Printf("%s: %d more waiting, loaded at %.0f/s", kind, more, rate)
	}
	checkStored(d, n-n/10)
	use(d)
}

package main

import (
	"fmt"
	"log"
	"math"
	"net/http"
	"time"
)

// contest is the medians of one kind of work, on one store. A peer that was not measured is NaN.
type contest struct{ duly, river, bare float64 }

// compare lets the schedulers take turns, each on a fresh store, so that a slow spell of the machine hits them alike.
func (b *bench) compare(kind storeKind, withBare bool, measure func(scheduler) float64) contest {
	var ours, rivers, bares []float64
	for range b.runs {
		ours = append(ours, b.onFreshStore(kind, b.freshDuly, measure))
		if b.peers {
			rivers = append(rivers, b.onFreshStore(kind, b.startRiver, measure))
		}
		if withBare {
			bares = append(bares, measure(&bare{url: b.receiver.url}))
		}
	}
	log.Printf("%s: Duly %.5g, River %.5g, bare %.5g", kind, ours, rivers, bares)
	return contest{median(ours), median(rivers), median(bares)}
}

func (b *bench) freshDuly(s store) scheduler { return b.startDuly(s) }

func (b *bench) onFreshStore(kind storeKind, start func(store) scheduler, measure func(scheduler) float64) float64 {
	s := b.newStore(kind)
	defer s.remove()
	running := start(s)
	defer running.close()
	return measure(running)
}

func (c contest) String() string {
	text := "Duly " + figure(c.duly)
	if !math.IsNaN(c.river) {
		text += "; River " + figure(c.river)
	}
	if !math.IsNaN(c.bare) {
		text += "; bare " + figure(c.bare)
	}
	return text
}

// on picks a goal's bound for a store.
func (k storeKind) on(onSQLite, onPostgres float64) float64 {
	if k == sqlite {
		return onSQLite
	}
	return onPostgres
}

func (b *bench) compareBursts() {
	for _, kind := range b.stores {
		c := b.compare(kind, true, b.burst)
		b.table.add(figure(float64(b.size(50_000)))+" due at one instant, deliveries/s", kind, c.String(),
			atLeast(100*c.duly/c.bare, kind.on(45, 35), "% of bare"), atLeast(c.duly/c.river, kind.on(5, 2), "× River"))
	}
}

func (b *bench) compareLateness() {
	for _, kind := range b.stores {
		c := b.compare(kind, true, b.lateness)
		b.table.add("p99 lateness at 1,000/s, ms", kind, c.String(), atMost(c.duly/c.river, 0.2, "× River"),
			atMost(c.duly/c.bare, 8, "× bare"))
		busy := medianOf(b.runs, func() float64 { return b.onFreshStore(kind, b.freshDuly, b.latenessUnderCreates) })
		b.table.add("The same while creates arrive at 2,000/s", kind, figure(busy), atMost(busy/c.duly, 3, "× quiet"))
	}
}

func (b *bench) compareSingleCreates() {
	for _, kind := range b.stores {
		c := b.compare(kind, false, func(s scheduler) float64 {
			n := b.size(30_000)
			if _, isDuly := s.(*duly); !isDuly {
				n /= 5 // for about as long
			}
			const warmUp = 320 // opens every connection
			create := func(i int) error { return s.create(randomJob(i, time.Now().Add(time.Hour))) }
			inParallel(32, warmUp, create)
			b.profileFrom(time.Now(), s)
			defer checkStored(s, warmUp+n)
			return inParallel(32, n, create)
		})
		b.table.add("Single creates/s, 32 callers", kind, c.String(), atLeast(c.duly/c.river, kind.on(3, 1.5), "× River"))
	}
}

func (b *bench) compareBatchedCreates() {
	for _, kind := range b.stores {
		c := b.compare(kind, false, func(s scheduler) float64 {
			n := b.size(100_000)
			b.profileFrom(time.Now(), s)
			defer checkStored(s, n)
			return load(s, n, func(i int) job { return job{orderedID(i), i, time.Now().Add(time.Hour)} })
		})
		b.table.add("Batched creates/s, ordered ids", kind, c.String(), atLeast(c.duly/c.river, kind.on(1.5, 1), "× River"))
	}
}

func orderedID(i int) string { return fmt.Sprintf("booking-%012d", i) }

func checkStored(s scheduler, want int) {
	if d, isDuly := s.(*duly); isDuly {
		var ledger struct{ Open int }
		d.admin(http.MethodGet, "/v1/ledger?from=2000-01-01T00:00:00Z&to=2100-01-01T00:00:00Z", "", &ledger)
		if ledger.Open != want {
			panic(fmt.Sprintf("%d tasks are stored, want %d", ledger.Open, want))
		}
	}
}

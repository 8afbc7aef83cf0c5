package main

import (
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"
	"time"
)

// backlog drains a paused target while retention prunes what it has delivered, and on PostgreSQL again under a long-open transaction.
func (b *bench) backlog(kind storeKind) {
	b.drain(kind, "", nil)
	b.drain(kind, ", while retention prunes", nil, "--retention", "1s")
	if kind == postgres {
		b.drain(kind, ", with a long-open transaction", store.holdOpen)
	}
}

func (b *bench) drain(kind storeKind, condition string, disturb func(store) func(), flags ...string) {
	s := b.newStore(kind)
	defer s.remove()
	d := b.startDuly(s, flags...)
	defer d.close()
	n := b.size(500_000)
	due := time.Now()
	d.admin(http.MethodPost, "/v1/targets/bench/pause", "", nil)
	b.receiver.expect(expectation{Jobs: n, Signed: true})
	load(d, n, func(i int) job { return job{orderedID(i), i, due.Truncate(time.Millisecond)} })
	if disturb != nil {
		defer disturb(s)()
	}
	start := time.Now()
	d.admin(http.MethodPost, "/v1/targets/bench/resume", "", nil)
	got := b.receiver.await()

	if slices.Contains(flags, "--retention") && send(http.MethodGet, d.url+"/v1/tasks/"+orderedID(0), adminToken, nil, nil) == nil {
		panic("nothing was pruned")
	}
	rates := got.ratesByTenth(n, start)
	log.Printf("%s: %.0f", kind, rates)
	rate := got.rate(n, start)
	slowest := slices.Min(rates)
	b.table.add(fmt.Sprintf("A backlog of %s%s, deliveries/s", figure(float64(n)), condition), kind, figure(rate),
		atLeast(100*slowest/rate, 70, "% in its slowest tenth"), atMost(d.peakMemory(), memoryGoal, " MB"))
}

// manyTargets gives each of them a task that is not due yet, so that each has a lane.
func (b *bench) manyTargets(kind storeKind) {
	const targets = 1000
	var idle float64
	var alone, among []float64
	for run := range b.runs {
		alone = append(alone, b.onFreshStore(kind, b.freshDuly, b.burst))
		among = append(among, b.onFreshStore(kind, b.freshDuly, func(s scheduler) float64 {
			d := s.(*duly)
			documents := make([]string, targets)
			tasks := make([]string, targets)
			for i := range documents {
				documents[i] = b.targetDocument(fmt.Sprint("idle-", i))
				tasks[i] = fmt.Sprintf(`{"target": "idle-%d", "after": "1d"}`, i)
			}
			d.admin(http.MethodPost, "/v1/apply", `{"documents": [`+strings.Join(documents, ",")+`]}`, nil)
			d.admin(http.MethodPost, "/v1/tasks/batch", `{"tasks": [`+strings.Join(tasks, ",")+`]}`, nil)
			if run == 0 {
				time.Sleep(2 * time.Second)
				idle = d.idleCPU()
			}
			return b.burst(d)
		}))
	}
	b.table.add("An idle node with 1,000 targets", kind, figure(idle)+"% of a core", atMost(idle, 2, "%"))
	b.table.add("A burst alone, then among those, deliveries/s", kind, figure(median(alone))+", then "+figure(median(among)),
		atLeast(100*median(among)/median(alone), 90, "%"))
}

func (b *bench) slowReceiver(kind storeKind) {
	const delay = 50 * time.Millisecond
	limit := connections / delay.Seconds()
	s := b.newStore(kind)
	defer s.remove()
	d := b.startDuly(s)
	defer d.close()
	measure := func() float64 {
		n := b.size(100 * connections)
		start := b.prepare(d, n, 0, delay)
		return b.receiver.await().rate(n, start.Add(-delay)) // the last is answered a delay after it arrives
	}
	one := medianOf(b.runs, measure)
	b.table.add("A receiver that takes 50 ms, deliveries/s", kind, figure(one), atLeast(100*one/limit, 90, "% of 64 ÷ 50 ms"))
	if kind == postgres {
		defer b.startDuly(s).close()
		defer b.startDuly(s).close()
		three := medianOf(b.runs, measure)
		b.table.add("The same on three nodes", kind, figure(three), atLeast(100*three/one, 99, "% of one node"))
	}
}

package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"time"
)

const memoryGoal = 150 // MB

// vitals are how a server fares on a store of some size.
type vitals struct{ burst, lateness, startUp, lookUp, list, ledger float64 }

// growth fills one store in two steps, the second ten times the first, and measures after each.
func (b *bench) growth(kind storeKind) {
	s := b.newStore(kind)
	defer s.remove()
	d := b.startDuly(s)
	defer func() { d.close() }()
	var steps [2]vitals
	var memory, loadRate float64
	var bytes int64
	waiting, finished := 0, 0
	for step, tenths := range []int{1, 10} {
		more := b.size(100_000*tenths) - finished
		b.receiver.expect(expectation{Jobs: more, Signed: true})
		load(d, more, func(i int) job { return randomJob(i, time.Now()) })
		b.receiver.await()
		finished += more

		more = b.size(1_000_000*tenths) - waiting
		bytes = s.bytes()
		loadRate = load(d, more, func(i int) job { return job{orderedID(waiting + i), 0, b.sometimeThisYear(i, more)} })
		waiting, bytes = waiting+more, (s.bytes()-bytes)/int64(more)
		checkStored(d, waiting)
		log.Printf("%s: %d waiting, loaded at %.0f/s", kind, waiting, loadRate)

		steps[step].startUp = medianOf(b.runs, func() float64 {
			memory = max(memory, d.peakMemory())
			d.close()
			d = b.startDuly(s)
			return d.startUp.Seconds() * 1000
		})
		b.measureVitals(d, &steps[step], waiting)
		finished += b.runs * b.size(50_000+punctualJobs)
	}

	small, large := steps[0], steps[1]
	row := func(what string, before, after, worse, bound float64) {
		b.table.add(fmt.Sprintf("%s waiting, then %s: %s", figure(float64(waiting/10)), figure(float64(waiting)), what), kind,
			figure(before)+", then "+figure(after), atMost(worse, bound, "× worse"))
	}
	row("burst, deliveries/s", small.burst, large.burst, small.burst/large.burst, 1.5)
	row("p99 lateness, ms", small.lateness, large.lateness, large.lateness/small.lateness, 1.5)
	row("start-up, ms", small.startUp, large.startUp, large.startUp/small.startUp, 2)
	row("look-up, ms", small.lookUp, large.lookUp, large.lookUp/small.lookUp, 2)
	row("filtered list, ms", small.list, large.list, large.list/small.list, 2)
	row("ledger, ms", small.ledger, large.ledger, large.ledger/small.ledger, 2)
	memory = max(memory, d.peakMemory())
	b.table.add("Filling that store", kind,
		fmt.Sprintf("%s creates/s; %d bytes a task", figure(loadRate), bytes), atMost(memory, memoryGoal, " MB"))
}

// sometimeThisYear is a random time from tomorrow on. Each million tasks goes through the year once, in order:
// that leaves the indexes about as a wholly random order would, in a fraction of the time.
func (b *bench) sometimeThisYear(i, of int) time.Time {
	pass := min(of, b.size(1_000_000))
	step := 365 * 24 * time.Hour / time.Duration(pass)
	return time.Now().Add(24*time.Hour + time.Duration(i%pass)*step + rand.N(step))
}

func (b *bench) measureVitals(d *duly, v *vitals, waiting int) {
	v.lateness = medianOf(b.runs, func() float64 { return b.lateness(d) })
	v.burst = medianOf(b.runs, func() float64 { return b.burst(d) })
	v.lookUp = d.timeGet(`"state":"scheduled"`, func() string { return "/v1/tasks/" + orderedID(rand.N(waiting)) })
	v.list = d.timeGet(`"next":`, func() string {
		return "/v1/tasks?state=scheduled&target=bench&from=" + time.Now().Add(rand.N(300*24*time.Hour)).UTC().Format(time.RFC3339)
	})
	v.ledger = d.timeGet(`"delivery_ratio":1,`, func() string { return "/v1/ledger" })
}

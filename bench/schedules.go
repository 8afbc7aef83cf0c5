package main

import (
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"
)

// schedules has many of them wait, and then come due at one instant.
func (b *bench) schedules(kind storeKind) {
	const settle = 2 * time.Second
	n := b.size(100_000)
	// The instant is part of each definition, so a trial says how far off it must be. A full store is slower, hence the margin.
	trial := min(n, batchSize)
	rate := b.onFreshStore(kind, b.freshDuly, func(s scheduler) float64 {
		return s.(*duly).applySchedules(trial, time.Now().Add(time.Hour))
	})
	allowance := time.Duration(3 * float64(n) / rate * float64(time.Second))

	s := b.newStore(kind)
	defer s.remove()
	d := b.startDuly(s)
	defer d.close()
	b.receiver.expect(expectation{Jobs: n, Signed: true})
	applied := time.Now().Add(allowance + time.Second).Truncate(time.Millisecond)
	due := applied.Add(settle + idleWatch + settle)
	rate = d.applySchedules(n, due)
	if time.Now().After(applied) {
		panic(fmt.Sprintf("applying %d schedules took longer than %s; is the machine busy?", n, allowance))
	}
	log.Printf("%s: applied at %.0f/s, and due in %s", kind, rate, time.Until(due).Round(time.Second))

	time.Sleep(time.Until(applied.Add(settle)))
	idle := d.idleCPU()
	b.profileFrom(due, d)
	seconds := float64(n) / b.receiver.await().rate(n, due)
	b.table.add(fmt.Sprintf("An idle node with %s schedules", figure(float64(n))), kind, figure(idle)+"% of a core", atMost(idle, 2, "%"))
	b.table.add("All of those due at once", kind,
		fmt.Sprintf("%s runs/s; %s MB at the peak", figure(float64(n)/seconds), figure(d.peakMemory())), atMost(seconds, 60, " s for all"))
}

// applySchedules saves n daily schedules that are first due at one instant, and returns how many were saved each second.
func (d *duly) applySchedules(n int, due time.Time) float64 {
	started := time.Now()
	for first := 0; first < n; first += batchSize {
		var documents []string
		for i := first; i < min(n, first+batchSize); i++ {
			documents = append(documents,
				fmt.Sprintf(`{"kind":"Schedule","name":"daily-%d","every":"1d","starts_at":%q,"target":"bench","payload":%s}`,
					i, due.UTC().Format(time.RFC3339Nano), job{number: i, due: due}.payload()))
		}
		d.admin(http.MethodPost, "/v1/apply", `{"documents": [`+strings.Join(documents, ",")+`]}`, nil)
	}
	return float64(n) / time.Since(started).Seconds()
}

package main

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"
)

// alerts measures lateness on a large store with every alert off and nobody scraping, and in turn with them on and a scrape each second.
func (b *bench) alerts(kind storeKind) {
	b.withFilled(kind, b.size(largeStore), func(d *duly) { b.compareWatched(kind, d) })
}

func (b *bench) compareWatched(kind storeKind, d *duly) {
	var unwatched, watched []arrivals
	var scrapes []float64
	for run := range 2*b.runs + 1 {
		on := run%2 == 1
		d.switchAlerts(on)
		b.prepare(d, b.size(punctualJobs), time.Millisecond, 0)
		if !on {
			unwatched = append(unwatched, b.receiver.await())
			continue
		}
		stop := d.scrapeEach(time.Second)
		watched = append(watched, b.receiver.await())
		scrapes = append(scrapes, stop()...)
	}
	d.switchAlerts(true)

	row := func(what string, of func(arrivals) float64) {
		var without, with []float64
		for i := range watched {
			with = append(with, of(watched[i]))
		}
		for i := range unwatched {
			without = append(without, of(unwatched[i]))
		}
		low := slices.Min(without)
		high := slices.Max(without)
		b.table.add(what+" lateness, ms", kind,
			fmt.Sprintf("%s without (%s to %s); %s with", figure(median(without)), figure(low), figure(high), figure(median(with))),
			atMost(math.Abs(median(with)-median(without)), high-low, " ms apart"))
	}
	row("Median", func(a arrivals) float64 { return a.P50 })
	row("p99", func(a arrivals) float64 { return a.P99 })
	b.table.add("One scrape meanwhile, ms", kind, figure(median(scrapes)))
}

func (d *duly) switchAlerts(on bool) {
	var alerts struct{ Items []struct{ Name string } }
	d.admin(http.MethodGet, "/v1/alerts", "", &alerts)
	if len(alerts.Items) == 0 {
		panic("there are no alerts")
	}
	action := map[bool]string{true: "/resume", false: "/pause"}[on]
	for _, alert := range alerts.Items {
		d.admin(http.MethodPost, "/v1/alerts/"+alert.Name+action, "", nil)
	}
}

// scrapeEach reads the metrics until it is stopped, and then returns how many milliseconds each reading took.
func (d *duly) scrapeEach(period time.Duration) (stop func() []float64) {
	stopped := make(chan struct{})
	times := make(chan []float64)
	go func() {
		var took []float64
		for ticks := time.Tick(period); ; {
			select {
			case <-stopped:
				times <- took
				return
			case started := <-ticks:
				var text bytes.Buffer
				d.admin(http.MethodGet, "/metrics", "", &text)
				if !bytes.Contains(text.Bytes(), []byte(`target="bench"`)) {
					panic("the metrics lack the target")
				}
				took = append(took, time.Since(started).Seconds()*1000)
			}
		}
	}()
	return func() []float64 { close(stopped); return <-times }
}

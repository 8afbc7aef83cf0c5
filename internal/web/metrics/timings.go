package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/duly-scheduler/duly/internal/store"
)

// timings are those of this node's transactions.
type timings struct {
	seconds  *prometheus.HistogramVec
	failures *prometheus.CounterVec
	byClass  map[string]prometheus.Observer
}

func newTimings() *timings {
	t := &timings{
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "duly_store_transaction_seconds",
			Help:    "How long this node's transactions took, with the wait for a connection and the commit.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
		}, []string{"class"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "duly_store_errors_total", Help: "This node's transactions that found the store away, full or too slow.",
		}, []string{"class"}),
		byClass: map[string]prometheus.Observer{},
	}
	for _, class := range store.ObservedClasses() {
		t.byClass[class] = t.seconds.WithLabelValues(class)
		t.failures.WithLabelValues(class)
	}
	return t
}

func (t *timings) observe(class string, took time.Duration, err error) {
	t.byClass[class].Observe(took.Seconds())
	if errors.Is(err, store.ErrUnavailable) && !errors.Is(err, context.Canceled) {
		t.failures.WithLabelValues(class).Inc()
	}
}

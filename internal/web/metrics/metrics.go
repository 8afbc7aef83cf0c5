// Package metrics serves Prometheus a node's own counters, and gauges of the whole cluster.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/singleflight"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// readWithin is half of Prometheus's usual timeout, so that a store that hangs does not cost the scrape.
const readWithin = 5 * time.Second

var storeUp = describe("duly_store_up", "Whether this node could read the cluster's gauges from its store, for this scrape.")

// Config is what the metrics are taken from.
type Config struct {
	DB      *store.DB
	Tasks   *task.Service
	Targets *target.Directory
	// Scans says how a namespace's are keeping up.
	Scans func(tx *store.Tx, namespace string) ([]scan.Freshness, error)
	// Alerts returns those that are firing in a namespace.
	Alerts  func(tx *store.Tx, namespace string) ([]wire.Firing, error)
	Node    string
	Version string
	Log     *slog.Logger
}

// Exporter answers scrapes.
type Exporter struct {
	config   Config
	process  *prometheus.Registry
	counters *counters
	reads    singleflight.Group
}

// New starts counting.
func New(config Config) *Exporter {
	e := &Exporter{config: config, process: prometheus.NewRegistry(), counters: newCounters()}
	timings := newTimings()
	e.process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		buildInfo(config.Node, config.Version), timings.seconds, timings.failures)
	config.DB.Observe(timings.observe)
	config.Tasks.Observe(e.counters.observe)
	return e
}

func buildInfo(node, version string) prometheus.Collector {
	labels := prometheus.Labels{"node": printable(node), "version": printable(version)}
	options := prometheus.GaugeOpts{Name: "duly_build_info", Help: "This node's name and version.", ConstLabels: labels}
	return prometheus.NewGaugeFunc(options, func() float64 { return 1 })
}

// Serve answers with a namespace's series, or with those of all if it is empty, and those that belong to none.
func (e *Exporter) Serve(w http.ResponseWriter, r *http.Request, namespace string) {
	up := 1.0
	cluster, err := e.read(r.Context(), namespace)
	if err != nil {
		e.config.Log.Warn("the metrics lack the cluster's gauges, which could not be read", "error", err)
		up, cluster = 0, &reading{}
	}
	scrape := prometheus.NewRegistry()
	scrape.MustRegister(unchecked(func(out chan<- prometheus.Metric) {
		out <- prometheus.MustNewConstMetric(storeUp, prometheus.GaugeValue, up)
		cluster.gauges.collect(out)
		e.counters.collect(out, namespace, cluster.shown)
	}))
	promhttp.HandlerFor(prometheus.Gatherers{e.process, scrape}, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(e.config.Log.Handler(), slog.LevelWarn),
	}).ServeHTTP(w, r)
}

// read shares one reading among the scrapes that overlap. A slow one is not waited for, and no second is begun beside it.
func (e *Exporter) read(ctx context.Context, namespace string) (*reading, error) {
	done := e.reads.DoChan(namespace, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readWithin)
		defer cancel()
		return readCluster(ctx, e.config, namespace)
	})
	select {
	case result := <-done:
		return result.Val.(*reading), result.Err
	case <-time.After(readWithin):
		return nil, context.DeadlineExceeded
	}
}

// unchecked is a collector that does not say beforehand what it has.
type unchecked func(chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc)       {}
func (u unchecked) Collect(out chan<- prometheus.Metric) { u(out) }

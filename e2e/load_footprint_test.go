//go:build linux

package e2e

import (
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// footprint is what a node holds.
type footprint struct{ goroutines, memoryBytes int64 }

// outgrows allows for the sends that happen to be under way, and for the collector's cycle.
func (f footprint) outgrows(earlier footprint) bool {
	return f.goroutines > earlier.goroutines*5/4+32 || f.memoryBytes > earlier.memoryBytes*5/4+8<<20
}

// footprintWatch samples a node's footprint until the test ends.
type footprintWatch struct {
	t       *testing.T
	mu      sync.Mutex
	samples []footprint
}

func watchFootprint(n *node) *footprintWatch {
	w, c, name := &footprintWatch{t: n.site.t}, n.caller, n.name()
	go func() {
		for tick := time.Tick(drillLease / 5); w.t.Context().Err() == nil; <-tick {
			w.sample(c, name)
		}
	}()
	return w
}

func (w *footprintWatch) sample(c caller, name string) {
	var status wire.Status
	if answer, err := c.try("GET /v1/status", ""); err != nil || json.Unmarshal([]byte(answer.body), &status) != nil {
		return // a fault is under way
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, n := range status.Nodes {
		if n.Name == name && n.State == wire.NodeUp {
			w.samples = append(w.samples, footprint{n.Goroutines, n.MemoryBytes})
		}
	}
}

// forget drops the samples of a process that has ended.
func (w *footprintWatch) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.samples = nil
}

// medians are of the second and the last quarter of the samples so far, which are under the same load and kinds of fault.
func (w *footprintWatch) medians() (early, late footprint) {
	var samples []footprint
	eventually(w.t, "a sample for each quarter", func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		samples = w.samples
		return len(samples) >= 4
	})
	return medianFootprint(samples[len(samples)/4 : len(samples)/2]), medianFootprint(samples[len(samples)*3/4:])
}

func medianFootprint(samples []footprint) footprint {
	median := func(pick func(footprint) int64) int64 {
		return slices.Sorted(slices.Values(each(samples, pick)))[len(samples)/2]
	}
	return footprint{median(func(f footprint) int64 { return f.goroutines }), median(func(f footprint) int64 { return f.memoryBytes })}
}

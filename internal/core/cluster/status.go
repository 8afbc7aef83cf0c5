package cluster

import (
	"runtime/metrics"
	"strings"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Status describes the nodes, sorted by name.
func Status(tx *store.Tx) ([]wire.NodeStatus, error) {
	nodes, err := loadNodes(tx)
	if err != nil {
		return nil, err
	}
	status := make([]wire.NodeStatus, len(nodes))
	for i, n := range nodes {
		status[i] = wire.NodeStatus{
			Name: n.name, Labels: splitList(n.labels), State: wire.NodeUp,
			StartedAt: wire.UnixMilli(n.startedAt), SeenAt: wire.UnixMilli(n.renewedAt), Goroutines: n.goroutines, MemoryBytes: n.memory,
			ClockSkewMS: n.skew,
		}
		if n.lapsed {
			status[i].State = wire.NodeDown
		} else if n.stuck != "" {
			status[i].Stuck = splitList(n.stuck)
		}
	}
	return status, nil
}

// splitList reads a column that has commas between its items.
func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// memoryHeld is what the Go runtime has taken from the system and not given back.
func memoryHeld() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	total := samples[0].Value.Uint64()
	released := samples[1].Value.Uint64()
	return int64(total - released)
}

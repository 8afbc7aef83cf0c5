package dispatch

import (
	"sync/atomic"

	"github.com/duly-scheduler/duly/wire"
)

// A node's lanes share nodeSends and nodeBytes. Each lane may have laneSends and laneBytes, however little of those is left.
const (
	nodeSends = 2048
	laneSends = 4
	nodeBytes = 32 << 20
	laneBytes = wire.MaxPayloadBytes
)

// budget bounds a node's connections and memory. A lane may use only as much as is still free. So the first lane
// gets at most half, the next gets half of the rest, and lanes that hang can never take it all.
type budget struct{ sends, bytes atomic.Int64 }

// sendsPerLane is how many sends a lane may have under way now.
func (b *budget) sendsPerLane() int { return max(laneSends, nodeSends-int(b.sends.Load())) }

// bytesPerLane is how many bytes of payloads a lane may keep in memory now.
func (b *budget) bytesPerLane() int { return max(laneBytes, nodeBytes-int(b.bytes.Load())) }

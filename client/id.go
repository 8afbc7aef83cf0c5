package client

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"sync"
	"time"
)

// lastTick is the time in the newest id: milliseconds in the upper bits, and a counter in the lower twelve.
var lastTick struct {
	sync.Mutex
	value uint64
}

// NewID returns a task id: a version 7 UUID that sorts after every earlier one from this process.
// CreateTask and CreateTasks use it for tasks that have none.
func NewID() string {
	lastTick.Lock()
	tick := max(uint64(time.Now().UnixMilli())<<12, lastTick.value+1)
	lastTick.value = tick
	lastTick.Unlock()

	var id [16]byte
	binary.BigEndian.PutUint64(id[:8], tick>>12<<16|0x7000|tick&0xfff)
	_, _ = rand.Read(id[8:]) // documented never to fail
	id[8] = id[8]&0x3f | 0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

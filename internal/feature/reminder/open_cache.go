package reminder

import (
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// openCache keeps what was opened for each definition, until the definition changes or its secrets should be read again.
// It closes nothing, so it suits only things whose connections close by themselves.
type openCache[T any] struct {
	mu   sync.Mutex
	byID map[int64]opened[T]
}

type opened[T any] struct {
	value      T
	definition *catalog.Definition
	at         time.Time
}

func (c *openCache[T]) get(d *catalog.Definition, open func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept := c.byID[d.ID]; kept.definition.SameVersion(d) && time.Since(kept.at) < secret.RereadAfter {
		return kept.value, nil
	}
	value, err := open()
	if err != nil {
		return value, err
	}
	if c.byID == nil {
		c.byID = map[int64]opened[T]{}
	}
	c.byID[d.ID] = opened[T]{value: value, definition: d, at: time.Now()}
	return value, nil
}

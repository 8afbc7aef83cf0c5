package reminder

import (
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// openCache keeps what was opened for each definition, for a while. It suits things whose connections close by themselves.
type openCache[T any] struct {
	mu   sync.Mutex
	byID map[int64]opened[T]
}

type opened[T any] struct {
	value      T
	definition *catalog.Definition
	at         time.Time
}

func (r *openCache[T]) get(d *catalog.Definition, open func() (T, error)) (T, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if kept := r.byID[d.ID]; kept.definition.SameVersion(d) && time.Since(kept.at) < secret.RereadAfter {
		return kept.value, nil
	}
	value, err := open()
	if err == nil {
		if r.byID == nil {
			r.byID = map[int64]opened[T]{}
		}
		r.byID[d.ID] = opened[T]{value, d, time.Now()}
	}
	return value, err
}

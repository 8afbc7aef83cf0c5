package task

import (
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// WallTime is a due time that was given without a zone, and what the namespace's zone made of it.
type WallTime struct {
	Text wire.Instant `json:"text"`
	At   int64        `json:"at"`
}

// resolveWallTimes reads each wall time that was given without a zone in the zone of its namespace.
func (s *Service) resolveWallTimes(tx *store.Tx, creations []*creation) (err error) {
	var targets *target.Targets
	for _, c := range creations {
		if c.when.wall == "" {
			continue
		}
		if targets == nil {
			targets, err = s.targets.Current(tx)
			if err != nil {
				return err
			}
		}
		due, fault := timeparse.Due(c.when.wall, targets.Locale(c.record.Namespace).Zone)
		if fault != nil {
			c.timeErr = problem.Field("at", "%s", fault)
			continue
		}
		c.when.ms = due.UnixMilli()
		c.timeErr = nil
		c.record.Terms = &Terms{Wall: &WallTime{Text: c.when.wall, At: c.when.ms}}
	}
	return nil
}

// keepWallTime keeps the due time if a replacement has the same wall time, even if the namespace's zone has changed since.
// Otherwise a caller who repeats a request would move the task, or have it sent again.
func (r *Record) keepWallTime(wanted *Record) {
	if wanted.Terms == nil || wanted.Terms.Wall == nil {
		return
	}
	terms := r.Terms.clone()
	if terms.Wall != nil && terms.Wall.Text == wanted.Terms.Wall.Text && terms.Wall.At == r.DueAt {
		wanted.DueAt = r.DueAt
		return
	}
	terms.Wall = wanted.Terms.Wall
	r.Terms = terms
}

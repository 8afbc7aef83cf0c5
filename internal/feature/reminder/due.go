package reminder

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
)

// keepsDueTime reports that a setting is about the same occasion as its stored reminder, even where the instant differs.
func (s *upsert) keepsDueTime() bool {
	r := s.row
	if r.dueAt == s.dueAt || (s.wish != nil && s.wish.FormerDueAt == r.dueAt) {
		return true
	}
	date := dayEndedBy(s.dueAt, s.Zone)
	return date != "" && date == dayEndedBy(r.dueAt, r.Zone)
}

// dayEndedBy is the date whose last instant in a zone is at, and empty for any other instant.
func dayEndedBy(at int64, zoneName string) string {
	zone, err := timeparse.Zone(zoneName)
	if err != nil {
		return ""
	}
	date := time.UnixMilli(at).In(zone).Format(time.DateOnly)
	if date == time.UnixMilli(at+1).In(zone).Format(time.DateOnly) {
		return ""
	}
	return date
}

// dayIn is the zone of the day on which the reminder is due, or nil if it is due at a time.
func (r *reminder) dayIn() *time.Location {
	if dayEndedBy(r.dueAt, r.Zone) == "" {
		return nil
	}
	zone, _ := timeparse.Zone(r.Zone) // dayEndedBy has read it
	return zone
}

// isOutdated reports that a task's message was about another due time than the reminder has now.
func (r *reminder) isOutdated(tx *store.Tx, t *task.Record) (bool, error) {
	if stepOf(t).Plan >= cmp.Or(r.DuePlan, r.firstPlan) {
		return false, nil
	}
	// The due time may have been moved back since, and release 1.0.0 also began afresh when it reopened a reminder.
	text, err := task.PayloadOf(tx, t.Seq)
	if err != nil {
		return false, err
	}
	var payload stepPayload
	readable := json.Unmarshal(text, &payload) == nil // release 1.0.0 let callers edit it
	return !readable || payload.DueAt.UnixMilli() != r.dueAt, nil
}

package reminder

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
)

// keepsDueTime reports whether an upsert is about the same occasion as its stored reminder.
// The instants may differ: the same date can end in another zone, or have been stored differently by release 1.0.0.
func (u *upsert) keepsDueTime() bool {
	r := u.row
	if r.dueAt == u.dueAt || (u.setRequest != nil && u.setRequest.FormerDueAt == r.dueAt) {
		return true
	}
	date := dayEndedBy(u.dueAt, u.Zone)
	return date != "" && date == dayEndedBy(r.dueAt, r.Zone)
}

// dayEndedBy returns the date that ends at this instant in a zone, or "" if the instant is not the last of a day.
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

// isOutdated reports whether a task's message was about another due time than the reminder has now.
func (r *reminder) isOutdated(tx *store.Tx, t *task.Record) (bool, error) {
	if stepOf(t).Plan >= cmp.Or(r.DuePlan, r.firstPlan) {
		return false, nil
	}
	// An earlier plan may still have had this due time. It may have been moved back since,
	// and release 1.0.0 treated a reopening as a new due time. The payload tells.
	text, err := task.PayloadOf(tx, t.Seq)
	if err != nil {
		return false, err
	}
	var payload stepPayload
	readable := json.Unmarshal(text, &payload) == nil // Release 1.0.0 let callers edit it.
	return !readable || payload.DueAt.UnixMilli() != r.dueAt, nil
}

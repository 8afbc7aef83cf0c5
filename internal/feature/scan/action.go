package scan

import (
	"bytes"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// ActionData says what a scan's task was made for.
type ActionData struct {
	Run int64 `json:"run"`
	// Now, Date, Shard and Shards are the values that the rule saw.
	Now    int64  `json:"now"`
	Date   string `json:"date"`
	Shard  int    `json:"shard,omitzero"`
	Shards int    `json:"shards"`
	// Key is the item's key. A digest has Findings instead.
	Key      string  `json:"key,omitempty"`
	Findings []int64 `json:"findings,omitempty"`
	// To is the recipient, who must be among the readers of each item.
	To string `json:"to,omitempty"`
	// Partial says that the run had not read everything.
	Partial bool `json:"partial,omitzero"`
	// Supplement says that an earlier digest covered the same day.
	Supplement bool `json:"supplement,omitzero"`
	// After is the id of the task that sends the part of the digest before this one.
	After string `json:"after,omitempty"`
}

// moment returns the moment at which the rule picked the items.
func (f *ActionData) moment() moment {
	return moment{now: f.Now, date: f.Date, shard: f.Shard, shards: f.Shards}
}

// actionData is what a scan keeps with a task that it has made, or with a caller's task that it has booked anew.
type actionData struct {
	Found *ActionData `json:"found"`
}

func dataFor(found *ActionData) *task.Data { return task.NewData(&actionData{found}) }

func foundIn(terms *task.Terms) *ActionData { return task.DataOf[actionData](terms).Found }

// foundOf returns nil unless a scan owns the task.
func foundOf(t *task.Record) *ActionData {
	if t.OwnerKind != wire.KindScan {
		return nil
	}
	return foundIn(t.Terms)
}

// scanOf returns the scan that made the task or booked it anew, and what for. It returns 0 and nil for any other task.
func scanOf(t *task.Record) (scanID int64, found *ActionData) {
	follower := t.FollowedBy()
	if follower.Kind != wire.KindScan {
		return 0, nil
	}
	return follower.ID, foundIn(t.Terms)
}

// isDigest reports whether a task is a digest, which is worded from its findings as it is sent.
func isDigest(t *task.Record) bool {
	found := foundOf(t)
	return found != nil && found.Findings != nil
}

// dataWithFindings returns a copy of a digest's data that has other findings.
func dataWithFindings(digest *task.Record, findings []int64) *task.Data {
	found := *foundOf(digest)
	found.Findings = findings
	return dataFor(&found)
}

// Present implements task.Presenter.
func (*Service) Present(t *task.Record, shown *wire.Task) { shown.Digest = isDigest(t) }

// CheckEdit implements task.Gatekeeper. It refuses a payload that would never be sent.
func (*Service) CheckEdit(t *task.Record, payload []byte) error {
	if !isDigest(t) || bytes.Equal(t.Payload, payload) {
		return nil
	}
	return problem.Conflict("the task %s is a digest of the %s, and is worded from its findings, so its payload cannot be edited; "+
		"change the scan instead", problem.Quote(t.ID), t.CreatedBy)
}

package reminder

import (
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// takeZone gives a request that has no zone the namespace's zone, which may be empty.
// A reminder takes that once for each due time, so that the same request changes nothing after the namespace's zone has changed.
func (u *upsert) takeZone(namespaceZone string, p *policy) error {
	switch {
	case u.zoneless && u.keepsZone(p):
		return u.placeIn(u.row.Zone)
	case u.zoneless:
		return u.placeIn(namespaceZone)
	case u.row != nil && u.row.ZoneTaken && u.row.Zone == u.Zone:
		// The caller has only repeated the zone that they read.
		u.ZoneTaken = true
		return u.encode()
	}
	return nil
}

// keepsZone reports whether a request without a zone keeps the one that its stored reminder took, even if that is none.
func (u *upsert) keepsZone(p *policy) bool {
	r := u.row
	if r == nil {
		return false
	}
	givenByCaller := r.Zone != "" && !r.ZoneTaken
	newPolicyMayNeedOne := r.Zone == "" && p != nil && r.policy != p.ID
	if givenByCaller || newPolicyMayNeedOne {
		return false
	}
	dueAt, err := u.dueIn(r.Zone)
	return err == nil && dueAt == r.dueAt
}

// placeIn gives the request a zone that its caller did not give.
func (q *request) placeIn(zoneName string) error {
	dueAt, err := q.dueIn(zoneName)
	if err != nil {
		return err
	}
	q.dueAt = dueAt
	if q.Zone == zoneName {
		return nil
	}
	q.Zone = zoneName
	q.ZoneTaken = zoneName != ""
	return q.encode()
}

// dueIn returns the due time. If the caller gave a wall time without a zone, it reads that in this zone.
func (q *request) dueIn(zoneName string) (int64, error) {
	if q.wall == "" {
		return q.dueAt, nil
	}
	zone, _ := timeparse.Zone(zoneName) // it is empty, or was checked when it was saved
	due, err := timeparse.Due(q.wall, zone)
	if err != nil {
		return 0, problem.Field("due_at", "%s", err)
	}
	return due.UnixMilli(), nil
}

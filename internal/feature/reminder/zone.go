package reminder

import (
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// takeZone gives a request without a zone its namespace's, which may be empty.
// A reminder takes that once for each due time. So the same request changes nothing after the namespace's zone has changed.
func (s *upsert) takeZone(namespaceZone string, p *policy) error {
	switch {
	case s.zoneless && s.keepsZone(p):
		return s.placeIn(s.row.Zone)
	case s.zoneless:
		return s.placeIn(namespaceZone)
	case s.row != nil && s.row.ZoneTaken && s.row.Zone == s.Zone: // the caller has only repeated what they read
		s.ZoneTaken = true
		return s.encode()
	}
	return nil
}

func (s *upsert) keepsZone(p *policy) bool {
	r := s.row
	switch {
	case r == nil, r.Zone != "" && !r.ZoneTaken:
		return false
	case r.Zone == "" && p != nil && r.policy != p.ID: // the other may need one
		return false
	}
	dueAt, err := s.dueIn(r.Zone)
	return err == nil && dueAt == r.dueAt
}

// placeIn gives the request a zone that its caller did not.
func (q *request) placeIn(zoneName string) error {
	dueAt, err := q.dueIn(zoneName)
	if err != nil {
		return err
	}
	q.dueAt = dueAt
	if q.Zone == zoneName {
		return nil
	}
	q.Zone, q.ZoneTaken = zoneName, zoneName != ""
	return q.encode()
}

// dueIn is the due time as a zone would have it.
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

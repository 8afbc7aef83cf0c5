package scan

import (
	"math"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// runsSearched is how many runs before the last are searched for one that says how many items fail.
const runsSearched = 3

// Freshness is how well one scan is keeping up.
type Freshness struct {
	wire.ScanStatus
	ID   int64
	Name string
	// StoppedBecause is that of LastRun, in no language yet.
	StoppedBecause i18n.Text
	// Since is when its last complete run ended. If it has had none, Since is when it was first saved.
	Since int64
	// Budget is how long one run may take.
	Budget time.Duration
	// Failed counts the items that failed in its last ended run, unless that was a preview. Failing tasks have alerts of their own.
	Failed int64
}

// Freshness returns the freshness of each of a namespace's scans, in any order.
func (s *Service) Freshness(tx *store.Tx, namespace string) ([]Freshness, error) {
	scans, err := s.scans.Current(tx)
	if err != nil {
		return nil, err
	}
	var all []Freshness
	for _, sc := range scans.In(namespace) {
		if sc.Deleted {
			continue
		}
		f, err := sc.freshness(tx)
		if err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	return all, nil
}

func (s *scan) freshness(tx *store.Tx) (Freshness, error) {
	status, stoppedBecause, err := s.status(tx)
	if err != nil {
		return Freshness{}, err
	}
	f := Freshness{ScanStatus: status, ID: s.ID, Name: s.Name, StoppedBecause: stoppedBecause, Budget: s.timeBudget}
	f.Since = status.LastCompleteAt.UnixMilli()
	if status.LastCompleteAt.IsZero() {
		first, err := catalog.Version(tx, s.ID, 1)
		if err != nil {
			return Freshness{}, err
		}
		f.Since = first.SavedAt
	}
	if status.LastRun != nil {
		f.Failed, err = s.countFailedItems(tx, *status.LastRun)
	}
	return f, err
}

// countFailedItems skips the runs that are under way or that read nothing, so that those do not clear an alert.
func (s *scan) countFailedItems(tx *store.Tx, last wire.ScanRun) (int64, error) {
	hasResult := func(r wire.ScanRun) bool { return !r.State.Open() && r.Coverage != wire.CoverageNone }
	if !hasResult(last) {
		earlier, err := listRuns(tx, s.Definition, last.ID, runsSearched)
		if err != nil {
			return 0, err
		}
		i := slices.IndexFunc(earlier, func(r runSummary) bool { return hasResult(r.ScanRun) })
		if i < 0 {
			return 0, nil
		}
		last = earlier[i].ScanRun
	}
	if last.Preview {
		return 0, nil
	}
	return last.Failed - last.FailedActions, nil
}

// TriedBy reports whether a run was made after the last complete one, and no later than a time.
func (f Freshness) TriedBy(tx *store.Tx, at int64) (bool, error) {
	if f.Since >= at {
		return false, nil
	}
	const query = `SELECT created_at FROM scan_runs WHERE scan = $1 AND created_at + 0 <= $2 ORDER BY run DESC LIMIT 1`
	var createdAt int64
	if _, err := tx.Get(query, store.Args{f.ID, at}, &createdAt); err != nil {
		return false, err
	}
	return createdAt > f.Since || (createdAt != 0 && f.LastCompleteAt.IsZero()), nil
}

// status returns what the API shows of a scan's runs, and why the last run stopped short.
func (s *scan) status(tx *store.Tx) (status wire.ScanStatus, stoppedBecause i18n.Text, err error) {
	runs, err := listRuns(tx, s.Definition, math.MaxInt64, 1)
	if err != nil || len(runs) == 0 {
		return status, stoppedBecause, err
	}
	last := runs[0]
	positions, err := loadPositions(tx, s.memoryID())
	if err != nil {
		return status, stoppedBecause, err
	}
	status.LastRun = new(last.show(i18n.Reader(tx.Context())))
	if at := shardsCompleteAt(positions, last.Shards); at != 0 {
		status.LastCompleteAt = wire.UnixMilli(at)
	}
	return status, last.stoppedBecause, nil
}

package scan

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
)

// originAfterRestore returns the Origin of the tasks that the scan makes now. Until the scan has read everything once after a restore,
// it may find items that were acted on after the backup was taken.
func (s *scan) originAfterRestore(j *task.Journal, delay time.Duration) (int64, error) {
	if !j.Restored() {
		return 0, nil
	}
	runsTarget, err := j.TargetNamed(s.Namespace, s.Derived())
	if err != nil {
		return 0, err
	}
	positions, err := loadPositions(j.Tx(), s.memoryID())
	if err != nil {
		return 0, err
	}
	return j.OriginOfFinding(runsTarget.ID, completeAt(positions), delay)
}

// completeAt returns when the scan last read everything, under any number of shards that it has had, or 0.
func completeAt(positions map[string]position) int64 {
	var last int64
	for shards := 1; shards <= min(len(positions), maxShards); shards++ {
		last = max(last, shardsCompleteAt(positions, shards))
	}
	return last
}

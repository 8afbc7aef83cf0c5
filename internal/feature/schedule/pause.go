package schedule

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// pause is a stretch of time without occurrences: those after From, up to and including Until.
type pause struct {
	From  int64 `json:"from"`
	Until int64 `json:"until"`
}

// Switched implements catalog.Pausable. It stores a pause that has ended, since the tick may be far behind and must still honour it.
func (Kind) Switched(tx *store.Tx, d *catalog.Definition, ended *wire.Pause) error {
	rows, err := lockSchedules(tx, `id = $1 {for update}`, d.ID)
	if err != nil {
		return err
	}
	row := rows[0]
	if ended != nil {
		pauses, err := row.endedPauses()
		if err != nil {
			return err
		}
		pauses = append(pauses, pause{From: ended.At.UnixMilli(), Until: tx.Now()})
		if err := row.setEndedPauses(pauses); err != nil {
			return err
		}
	}
	tx.Exec(`UPDATE schedules SET next_at = 0, pauses = $2 WHERE id = $1`, row.id, row.pauses)
	return nil
}

// endedPauses returns those that the position has yet to pass.
func (row *scheduleRow) endedPauses() ([]pause, error) {
	var pauses []pause
	if err := json.Unmarshal([]byte(row.pauses), &pauses); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(pauses, func(p pause) bool { return p.Until <= row.position }), nil
}

func (row *scheduleRow) setEndedPauses(pauses []pause) error {
	encoded, err := json.Marshal(pauses)
	if err != nil {
		return err
	}
	row.pauses = string(encoded)
	return nil
}

// pausedAtPosition says whether the times just after the position fall in a pause, and when that next changes.
// current is the pause that has not ended, or nil. The row forgets the pauses that it has passed.
func (row *scheduleRow) pausedAtPosition(current *wire.Pause) (paused bool, switchedAt int64, err error) {
	pauses, err := row.endedPauses()
	if err != nil {
		return false, 0, err
	}
	if err := row.setEndedPauses(pauses); err != nil {
		return false, 0, err
	}
	if current != nil {
		pauses = append(pauses, pause{From: current.At.UnixMilli(), Until: never})
	}
	switchedAt = never
	for _, p := range pauses {
		if p.From <= row.position {
			return true, p.Until, nil
		}
		switchedAt = min(switchedAt, p.From)
	}
	return false, switchedAt, nil
}

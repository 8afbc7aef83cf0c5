package scan

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// report is a row of scan_runs: one shard of a run.
type report struct {
	run   int64
	shard int

	Task string `json:"task"`
	// Delivery is empty until the shard has started.
	Delivery string              `json:"delivery,omitempty"`
	Request  wire.ScanRunRequest `json:"request"`
	Schedule string              `json:"schedule,omitempty"`
	Shards   int                 `json:"shards"`
	Version  int64               `json:"version"`
	Preview  bool                `json:"preview,omitzero"`

	Counts wire.ScanCounts `json:"counts"`
	// CaughtUp says that it has done what was owed for other dates.
	CaughtUp bool `json:"caught_up,omitzero"`
	// Read says that it has read a page, and Complete that it has left none unread.
	Read           bool      `json:"read,omitzero"`
	Complete       bool      `json:"complete,omitzero"`
	Incremental    bool      `json:"incremental,omitzero"`
	Resumed        bool      `json:"resumed,omitzero"`
	Failed         bool      `json:"failed,omitzero"`
	StoppedBecause i18n.Text `json:"stopped_because,omitzero"`
	StartedAt      int64     `json:"started_at,omitzero"`
	FinishedAt     int64     `json:"finished_at,omitzero"`
}

// loadReports returns the reports that meet a condition. That may end in ORDER BY and LIMIT.
func loadReports(tx *store.Tx, where string, args ...any) ([]report, error) {
	var reports []report
	err := tx.Query(`SELECT run, shard, report FROM scan_runs WHERE `+where, args, func(row store.Row) error {
		var r report
		var encoded string
		if err := row.Scan(&r.run, &r.shard, &encoded); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(encoded), &r); err != nil {
			return err
		}
		reports = append(reports, r)
		return nil
	})
	return reports, err
}

func (r report) save(tx *store.Tx, scanID int64, origin string) error {
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	tx.Exec(`
		INSERT INTO scan_runs (scan, run, shard, created_at, origin, report) VALUES ($1, $2, $3, $4, $5, $6)
		{on conflict (scan, run, shard) update} report = $6`, scanID, r.run, int64(r.shard), tx.Now(), origin, string(encoded))
	return nil
}

// start notes that an attempt has begun, and forgets how an earlier attempt ended.
func (r *report) start(deliveryID string, s *scan, now int64) {
	r.Delivery = deliveryID
	r.Version = s.Version
	r.Preview = s.Preview
	r.StartedAt = cmp.Or(r.StartedAt, now)
	r.FinishedAt = 0
	r.Failed = false
	r.StoppedBecause = i18n.Text{}
}

// isPartial reports whether the shard has left items unchecked. An item whose action is failing has been checked.
func (r report) isPartial() bool { return !r.Complete || r.Counts.Failed > r.Counts.FailedActions }

// state returns how the shard has ended. Until it has, it returns the state and the reason of its task.
func (r report) state(tx *store.Tx, namespace string) (state wire.State, why i18n.Text, err error) {
	switch {
	case r.FinishedAt != 0 && r.Failed:
		return wire.Dead, r.StoppedBecause, nil
	case r.FinishedAt != 0:
		return wire.Delivered, r.StoppedBecause, nil
	}
	tasks, err := task.LoadByIDs(tx, namespace, []string{r.Task})
	if err != nil {
		return "", i18n.Text{}, err
	}
	// The task may have been pruned, or run again as another delivery.
	if len(tasks) == 0 || (r.Delivery != "" && r.Delivery != tasks[0].DeliveryID.String()) {
		return wire.Dead, i18n.Say("it was cut short"), nil
	}
	return tasks[0].State(), tasks[0].Reason, nil
}

// originOf returns what the tasks of one run's shards have in common.
func originOf(scanID int64, facts *wire.RunFacts) string {
	return fmt.Sprint(scanID, " ", facts.PlannedAt.UnixMilli(), " ", facts.Schedule)
}

func lockScan(tx *store.Tx, scanID int64) {
	tx.Exec(`SELECT 1 FROM scans WHERE id = $1 {for update}`, scanID)
}

func nextRunNumber(tx *store.Tx, scanID int64) (number int64, err error) {
	tx.Exec(`UPDATE scans SET runs = runs + 1 WHERE id = $1`, scanID)
	_, err = tx.Get(`SELECT runs FROM scans WHERE id = $1`, store.Args{scanID}, &number)
	return number, err
}

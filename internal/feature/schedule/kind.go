package schedule

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Kind is the catalog's kind for schedules.
type Kind struct{}

// Check is part of catalog.Kind.
func (Kind) Check(namespace string, document, _ []byte) ([]byte, []catalog.Reference, error) {
	p, err := compile(&catalog.Definition{Namespace: namespace, Document: document})
	if err != nil {
		return nil, nil, err
	}
	if strings.Contains(string(p.Payload), "${secret.") {
		return nil, nil, problem.Field("payload", "cannot use a secret, since anyone who may read tasks would see it; put it in the target")
	}
	if err := checkPlaceholders(expr.FromJSON(p.Payload)); err != nil {
		return nil, nil, problem.Field("payload", "%s", err)
	}
	if err := p.Retry.CheckUnused(); err != nil {
		return nil, nil, err
	}
	checked, err := strictjson.Merge(p.Spec)
	if err != nil {
		return nil, nil, err
	}
	references := append([]catalog.Reference{p.callee()}, workdays.ReferTo("calendar", p.Calendar)...)
	return checked, references, nil
}

// Show is part of catalog.Kind.
func (Kind) Show(document []byte) ([]byte, error) { return document, nil }

// Applied starts a new schedule from now. For an edit or a deletion it only wakes the next tick, by setting next_at to 0.
// That tick first works through what fell due under the earlier version, so an edit neither drops an occurrence nor repeats one.
func (Kind) Applied(tx *store.Tx, before, after *catalog.Definition) error {
	if after == nil {
		tx.Exec(`UPDATE schedules SET next_at = 0, calendar = '', deleted_at = $2 WHERE id = $1`, before.ID, tx.Now())
		return nil
	}
	p, err := compile(after)
	if err != nil {
		return err
	}
	var old Spec
	if before != nil {
		_ = strictjson.Decode(before.Document, &old) // a version that cannot be read counts as different
	}
	if old.Cron != p.Cron && p.EndsAt == "" && p.next(p.SavedAt) == never {
		return problem.Field("cron", "has no occurrence left in %s, and so would never fire; check its year and its time", p.zone)
	}
	nodes := strings.Join(p.Nodes, ",")
	concurrent := p.Overlap == overlapAllow
	if before != nil {
		tx.Exec(`UPDATE schedules SET next_at = 0, calendar = $2, nodes = $3, concurrent = $4 WHERE id = $1`,
			p.ID, p.Calendar, nodes, concurrent)
		return nil
	}
	// There is a row already if a deleted schedule had this name.
	nextAt := p.due(p.next(p.SavedAt))
	tx.Exec(`
		INSERT INTO schedules (id, version, position, next_at, forgotten, deleted_at, trouble, namespace, calendar, nodes, concurrent)
		VALUES ($1, $2, $3, $4, 0, 0, '', $5, $6, $7, $8)
		{on conflict (id) update} version = $2, position = CASE WHEN schedules.position > $3 THEN schedules.position ELSE $3 END,
			next_at = 0, calendar = $6, nodes = $7, concurrent = $8`,
		p.ID, p.Version, p.SavedAt, nextAt, p.Namespace, p.Calendar, nodes, concurrent)
	return nil
}

// Schema is part of catalog.Kind.
func (Kind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	header["status"] = catalog.StatusSchema[wire.ScheduleStatus](registry)
	return catalog.StructSchema[Spec](registry, header)
}

// Status implements catalog.Reporter.
func (Kind) Status(tx *store.Tx, d *catalog.Definition) (any, error) {
	var position int64
	if _, err := tx.Get(`SELECT position FROM schedules WHERE id = $1`, store.Args{d.ID}, &position); err != nil {
		return nil, err
	}
	var status wire.ScheduleStatus
	// A schedule that this node cannot read is still shown, so that it can be corrected.
	p, err := newPlanner(tx).compile(d)
	if err == nil && p.Pause == nil {
		after := max(position, tx.Now()-p.delay)
		if next := p.due(p.nextRun(after)); next != never {
			status.NextAt = wire.UnixMilli(next)
		}
	}
	rows, err := loadRuns(tx, withoutResult,
		`schedule = $1 AND planned_at = (SELECT max(planned_at) FROM runs WHERE schedule = $1) ORDER BY shard`, d.ID)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return status, nil
	}
	shown, err := showRuns(tx, d, rows)
	if err != nil {
		return nil, err
	}
	status.LastRun = &shown[0]
	status.LastRun.Shards = nil
	return status, nil
}

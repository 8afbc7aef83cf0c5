package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultKeep = 90 * 24 * time.Hour
	pruneEvery  = time.Minute
	pruneRows   = 500
)

// ReceiptsSpec says where deliveries are recorded.
type ReceiptsSpec struct {
	Table  string        `json:"table,omitzero" doc:"A table in the source, which targets may share. The default is duly_receipts."`
	Create bool          `json:"create,omitzero" doc:"Make the table if it is missing."`
	Keep   wire.Duration `json:"keep,omitzero" doc:"How long a receipt is kept, and a repeat ignored. The default is 90d."`
}

// tableName is written into statements as it is, so that its case counts as it does in the user's own.
var tableName = regexp.MustCompile(`^([A-Za-z_]\w{0,62}\.)?[A-Za-z_]\w{0,49}$`)

type receipts struct {
	table  string
	create bool
	keep   time.Duration
	// pruneAt is when, in Unix seconds, to look for expired ones next.
	pruneAt atomic.Int64
}

func readReceipts(r *field.Reader, spec *ReceiptsSpec) *receipts {
	if spec == nil {
		return nil
	}
	table := cmp.Or(spec.Table, "duly_receipts")
	if !tableName.MatchString(table) {
		r.Fail("receipts.table", "must be a name of up to 50 letters, digits and underscores, which may follow a schema's and a dot")
	}
	return &receipts{table: table, create: spec.Create, keep: cmp.Or(r.Duration("receipts.keep", spec.Keep, time.Hour), defaultKeep)}
}

var errNoTable = i18n.Errorf("there is no table for receipts; make it, or set receipts.create")

// once commits what run does together with a receipt, unless there is one.
func (r *receipts) once(ctx context.Context, db *userdb.DB, delivery target.Delivery, run func(userdb.Tx) error) error {
	// The receipt goes first. After it, a repeat would match no row, look skipped, and lose the tasks that follow a delivery.
	both := func(tx userdb.Tx) error {
		if err := r.insert(ctx, db, tx, delivery); err != nil {
			return err
		}
		return run(tx)
	}
	err := db.Write(ctx, both)
	if errors.Is(err, errNoTable) && r.create {
		// This fails if another send has just made the table, which is as good.
		createErr := db.Write(ctx, func(tx userdb.Tx) error { return r.makeTable(ctx, db, tx) })
		err = db.Write(ctx, both)
		if errors.Is(err, errNoTable) && createErr != nil {
			return i18n.Errorf("the table %s cannot be made: %w", r.table, createErr)
		}
	}
	if err == nil {
		r.prune(ctx, db)
	}
	return err
}

func (r *receipts) insert(ctx context.Context, db *userdb.DB, tx userdb.Tx, delivery target.Delivery) error {
	q := db.Query("INSERT INTO " + r.table + " (delivery_id, task_id, keep_until) VALUES (").
		Bind(delivery.ID).Add(", ").Bind(delivery.TaskID).Add(", ").Bind(time.Now().Add(r.keep).Unix()).Add(")")
	if db.Dialect != userdb.MySQL {
		q.Add(" ON CONFLICT (delivery_id) DO NOTHING")
	}
	switch inserted, err := tx.Exec(ctx, q); {
	case err == nil && inserted == 0, db.Dialect == userdb.MySQL && userdb.FaultOf(err) == userdb.Duplicate:
		return stop{wire.OutcomeAccepted, i18n.Say("committed earlier, as its receipt shows")}
	case userdb.FaultOf(err) == userdb.NoTable:
		return errNoTable
	case err != nil:
		return i18n.Errorf("the receipt: %w", err)
	}
	return nil
}

func (r *receipts) makeTable(ctx context.Context, db *userdb.DB, tx userdb.Tx) error {
	const columns = "delivery_id VARCHAR(64) NOT NULL PRIMARY KEY, task_id TEXT NOT NULL, keep_until BIGINT NOT NULL"
	create := "CREATE TABLE " + r.table + " (" + columns
	bare := r.table[strings.IndexByte(r.table, '.')+1:]
	statements := map[userdb.Dialect][]string{
		userdb.Postgres: {create + ")", "CREATE INDEX ON " + r.table + " (keep_until)"},
		userdb.MySQL:    {create + ", INDEX (keep_until)) ENGINE = InnoDB CHARACTER SET utf8mb4"},
		userdb.SQLite:   {create + ")", "CREATE INDEX " + r.table + "_keep_until ON " + bare + " (keep_until)"},
	}
	for _, statement := range statements[db.Dialect] {
		if _, err := tx.Exec(ctx, db.Query(statement)); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes a few expired receipts after a delivery, so that the table is trimmed whenever it grows.
// The delivery stands whatever happens here, and a later one tries again.
func (r *receipts) prune(ctx context.Context, db *userdb.DB) {
	now := time.Now()
	due := r.pruneAt.Load()
	if now.Unix() < due || !r.pruneAt.CompareAndSwap(due, now.Add(pruneEvery).Unix()) {
		return
	}
	expired := fmt.Sprintf("FROM %s WHERE keep_until < %d ORDER BY keep_until LIMIT %d", r.table, now.Unix(), pruneRows)
	if db.Dialect != userdb.MySQL { // which alone can limit a DELETE
		expired = fmt.Sprintf("FROM %s WHERE delivery_id IN (SELECT delivery_id %s)", r.table, expired)
	}
	_ = db.Write(ctx, func(tx userdb.Tx) error {
		deleted, err := tx.Exec(ctx, db.Query("DELETE "+expired))
		if deleted == pruneRows {
			r.pruneAt.Store(0)
		}
		return err
	})
}

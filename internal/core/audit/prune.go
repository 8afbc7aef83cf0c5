package audit

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// FailedSignIn is the action of the only entries that a stranger can cause, and so of the only ones that are pruned.
const FailedSignIn = "fail to sign in"

const pruneAtOnce = 1000

// Prune removes some of the failed sign-ins that are older than retention, and reports whether there may be more.
func Prune(ctx context.Context, db *store.DB, retention time.Duration) (more bool, err error) {
	var ids []int64
	err = db.Read(ctx, func(tx *store.Tx) (err error) {
		// The action is written into the statement, so that the partial index on it is used.
		ids, err = store.Column[int64](tx, `SELECT id FROM audit WHERE action = '`+FailedSignIn+`' AND at < $1 ORDER BY at LIMIT $2`,
			tx.Now()-retention.Milliseconds(), pruneAtOnce)
		return err
	})
	if err != nil || len(ids) == 0 {
		return false, err
	}
	err = db.Write(ctx, func(tx *store.Tx) error {
		// SQLite gives a deleted last id out again, so the action is checked once more.
		tx.Exec(`DELETE FROM audit WHERE id {in $1} AND action = '`+FailedSignIn+`'`, ids)
		return nil
	})
	return len(ids) == pruneAtOnce, err
}

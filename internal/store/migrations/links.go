package migrations

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/duly-scheduler/duly/internal/lib/linktoken"
	"github.com/duly-scheduler/duly/wire"
)

// ofSignedTasks picks the rows of steps and follow-ups, which alone were sent with links.
const ofSignedTasks = ` c JOIN tasks t ON t.seq = c.task WHERE (t.id LIKE 'duly:step:%' OR t.id LIKE 'duly:then:%')`

// linkColumn is where release 1.0.0 kept links as they were sent.
type linkColumn struct {
	// from has the rows as c, and their namespace in t or c. key and part are the numbers that name one.
	table, column, from, namespace, key, part string
	hide                                      func(token string) string
}

// migrateLinks seals the links that will be needed again, and masks those in previews and in receivers' answers.
func migrateLinks(ctx context.Context, tx *sql.Tx) error {
	mask := func(string) string { return wire.Masked }
	for _, c := range []linkColumn{
		{"inbox", "message", ` c WHERE TRUE`, "c.namespace", "seq", "seq", linktoken.Seal},
		{"tasks", "payload", ` c WHERE c.id LIKE 'duly:then:%'`, "c.namespace", "seq", "seq", linktoken.Seal},
		{"endings", "result", ofSignedTasks, "t.namespace", "task", "task", mask},
		{"endings", "reason", ofSignedTasks, "t.namespace", "task", "task", mask},
		{"attempts", "detail", ofSignedTasks, "t.namespace", "task", "number", mask},
		{"attempts", "output", ofSignedTasks, "t.namespace", "task", "number", mask},
		{"task_changes", "detail", ofSignedTasks, "t.namespace", "task", "version", mask},
	} {
		if err := c.migrate(ctx, tx); err != nil {
			return fmt.Errorf("hide the links in %s.%s: %w", c.table, c.column, err)
		}
	}
	return nil
}

func (c linkColumn) migrate(ctx context.Context, tx *sql.Tx) error {
	query := fmt.Sprintf(`SELECT c.%[1]s, c.%[2]s, %[3]s, c.%[4]s FROM %[5]s%[6]s AND (c.%[1]s, c.%[2]s) > ($1, $2) ORDER BY c.%[1]s, `+
		`c.%[2]s LIMIT $3`,
		c.key, c.part, c.namespace, c.column, c.table, c.from)
	update := fmt.Sprintf(`UPDATE %s SET %s = $1 WHERE %s = $2 AND %s = $3`, c.table, c.column, c.key, c.part)
	return eachStoredText(ctx, tx, query, func(row storedText) (err error) {
		hidden := linktoken.Replace(string(row.text), func(token string, n linktoken.Numbers) string {
			isLink, stepErr := hasStep(ctx, tx, row.namespace, n)
			err = errors.Join(err, stepErr)
			if !isLink {
				return token
			}
			return c.hide(token)
		})
		if err != nil || hidden == string(row.text) {
			return err
		}
		var value any = hidden
		if c.column == "payload" || c.column == "result" {
			value = []byte(hidden)
		}
		_, err = tx.ExecContext(ctx, update, value, row.key, row.part)
		return err
	})
}

// hasStep tells a token from users' text of the same form. A link whose step has been pruned opens nothing.
func hasStep(ctx context.Context, tx *sql.Tx, namespace string, n linktoken.Numbers) (bool, error) {
	id := fmt.Sprintf("duly:step:%d:%08x:%d", n[0], n[1], n[2]>>linktoken.FlagBits)
	if n[2]&1 != 0 {
		id += ":fallback"
	}
	var steps int
	err := tx.QueryRowContext(ctx, `SELECT count(*) FROM tasks WHERE namespace = $1 AND id = $2`, namespace, id).Scan(&steps)
	return steps > 0, err
}

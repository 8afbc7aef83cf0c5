package alert

import (
	"bytes"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

var firingsTable = store.NewTable("firings", `namespace text, alert int8, subject text, state text`,
	`{on conflict (namespace, alert, subject) update} state = {new state}`)

// loadBoards returns those that a condition picks, by their alerts' ids.
func loadBoards(tx *store.Tx, condition string, args ...any) (map[int64]board, error) {
	boards := map[int64]board{}
	err := tx.Query(`SELECT alert, state FROM firings WHERE `+condition, args, func(row store.Row) error {
		var id int64
		var state string
		if err := row.Scan(&id, &state); err != nil {
			return err
		}
		var f firing
		if err := json.Unmarshal([]byte(state), &f); err != nil {
			return err
		}
		if boards[id] == nil {
			boards[id] = board{}
		}
		boards[id][f.Subject] = f
		return nil
	})
	return boards, err
}

func loadBoard(tx *store.Tx, alert *catalog.Definition) (board, error) {
	boards, err := loadBoards(tx, `namespace = $1 AND alert = $2`, alert.Namespace, alert.ID)
	return boards[alert.ID], err
}

// change lets edit change a copy of a board, and writes the differences. The transaction must have read the board under LockAlerts.
func (b board) change(tx *store.Tx, alert *catalog.Definition, edit func(board)) error {
	after := board{}
	maps.Copy(after, b)
	edit(after)
	var rows store.Args
	for subject, f := range after {
		state, err := json.Marshal(f)
		if err != nil {
			return err
		}
		stateBefore, err := json.Marshal(b[subject])
		if err != nil {
			return err
		}
		if !bytes.Equal(state, stateBefore) {
			rows = append(rows, alert.Namespace, alert.ID, keyOf(subject), string(state))
		}
	}
	tx.Insert(firingsTable, rows)
	for subject := range b {
		if _, stays := after[subject]; !stays {
			tx.Exec(`DELETE FROM firings WHERE namespace = $1 AND alert = $2 AND subject = $3`, alert.Namespace, alert.ID, keyOf(subject))
		}
	}
	return nil
}

// changeBoard locks and reads one alert's board, and writes what edit makes of it.
func changeBoard(tx *store.Tx, alert *catalog.Definition, edit func(board)) error {
	tx.Lock(store.LockAlerts)
	b, err := loadBoard(tx, alert)
	if err != nil {
		return err
	}
	return b.change(tx, alert, edit)
}

func deleteBoard(tx *store.Tx, alert *catalog.Definition) {
	tx.Lock(store.LockAlerts)
	tx.Exec(`DELETE FROM firings WHERE namespace = $1 AND alert = $2`, alert.Namespace, alert.ID)
}

// keyOf is what the column subject holds.
func keyOf(s wire.AlertSubject) string { return s.Kind + " " + s.Name }

// nameOf names a subject in the log and the audit log. The store has a kind and no name.
func nameOf(s wire.AlertSubject) string { return strings.TrimSpace(keyOf(s)) }

package inbox

import (
	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Reword lets edit change the messages that these tasks delivered.
func Reword(tx *store.Tx, namespace string, tasks []string, edit func(*wire.InboxMessage)) error {
	// The || '' keeps the query planner on the index of task.
	const query = `SELECT seq, message FROM inbox WHERE task {in $1} AND namespace || '' = $2`
	documents := map[int64]string{}
	err := tx.Query(query, store.Args{tasks, namespace}, func(row store.Row) error {
		var seq int64
		var document string
		if err := row.Scan(&seq, &document); err != nil {
			return err
		}
		documents[seq] = document
		return nil
	})
	if err != nil {
		return err
	}
	for seq, document := range documents {
		var m wire.InboxMessage
		if err := json.Unmarshal([]byte(document), &m); err != nil {
			return err
		}
		edit(&m)
		edited, err := json.Marshal(m)
		if err != nil {
			return err
		}
		tx.Exec(`UPDATE inbox SET message = $2 WHERE seq = $1`, seq, string(edited))
	}
	return nil
}

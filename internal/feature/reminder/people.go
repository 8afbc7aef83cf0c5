package reminder

import "github.com/duly-scheduler/duly/internal/store"

// peopleTable lets a list pick one person's reminders without reading anyone else's.
var peopleTable = store.NewTable("reminder_people", `seq int8, policy int8, due_at int8, state text, contact text`, "")

// peopleRows appends the reminder's rows of peopleTable to rows.
func (r *reminder) peopleRows(rows store.Args) store.Args {
	for _, to := range r.everyone() {
		rows = append(rows, r.seq, r.policy, r.dueAt, string(r.state), to.Name)
	}
	return rows
}

func (r *reminder) relistPeople(tx *store.Tx) {
	tx.Exec(`DELETE FROM reminder_people WHERE seq = $1`, r.seq)
	tx.Insert(peopleTable, r.peopleRows(nil))
}

package reminder

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func loadReminders(tx *store.Tx, rest string, args ...any) (rows []*reminder, err error) {
	queryReminders(tx, func(r *reminder) { rows = append(rows, r) }, rest, args...)
	err = tx.Flush()
	return rows, err
}

// queryReminders calls each as QueryLater would.
func queryReminders(tx *store.Tx, each func(*reminder), rest string, args ...any) {
	tx.QueryLater(`
		SELECT seq, policy, version, due_at, plan, first_plan, shape, created_at, updated_at, namespace, id, state, updated_by, content, activity,
			scan, item
		FROM reminders WHERE `+rest, args, func(row store.Row) error {
		r, activity := new(reminder), ""
		if err := row.Scan(&r.seq, &r.policy, &r.version, &r.dueAt, &r.plan, &r.firstPlan, &r.shape, &r.createdAt, &r.updatedAt,
			&r.namespace, &r.id, (*string)(&r.state), &r.updatedBy, &r.contentText, &activity, &r.Item.Scan, &r.Item.Key); err != nil {
			return err
		}
		if activity != "" {
			if err := json.Unmarshal([]byte(activity), &r.activity); err != nil {
				return err
			}
		}
		if err := json.Unmarshal([]byte(r.contentText), &r.content); err != nil {
			return err
		}
		each(r)
		return nil
	})
}

// remindersOf loads those that some tasks belong to, by number. lock is empty, or forUpdate.
func remindersOf(tx *store.Tx, tasks []*task.Record, lock string) (map[int64]*reminder, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = stepOf(t).Reminder
	}
	rows, err := loadReminders(tx, `seq {in $1}`+lock, seqs)
	bySeq := make(map[int64]*reminder, len(rows))
	for _, r := range rows {
		bySeq[r.seq] = r
	}
	return bySeq, err
}

const forUpdate = ` ORDER BY seq {for update}`

func lockReminders(tx *store.Tx, namespace string, ids []string) ([]*reminder, error) {
	return findReminders(tx, namespace, ids, forUpdate)
}

func findReminders(tx *store.Tx, namespace string, ids []string, lock string) ([]*reminder, error) {
	return loadReminders(tx, `seq `+store.InFound(`SELECT seq FROM reminders WHERE namespace = $1 AND id = value`, "$2")+lock, namespace, ids)
}

func findReminder(tx *store.Tx, namespace, id, lock string) (*reminder, error) {
	if err := task.CheckID(id); err != nil {
		return nil, err
	}
	rows, err := loadReminders(tx, `seq = (SELECT seq FROM reminders WHERE namespace = $1 AND id = $2)`+lock, namespace, id)
	if len(rows) == 0 || err != nil {
		return nil, cmp.Or(err, problem.NotFound("there is no reminder %s in this namespace; check the id, and that it has not been pruned", problem.Quote(id)))
	}
	return rows[0], nil
}

// findWithin is findReminder for a caller with a scope, outside which nothing is found.
func findWithin(tx *store.Tx, namespace string, within *scope.Scope, id, lock string) (*reminder, error) {
	r, err := findReminder(tx, namespace, id, lock)
	if err == nil && !within.HasID(wire.KindPolicy, r.policy) {
		return nil, noReminder(id)
	}
	return r, err
}

func noReminder(id string) error {
	return problem.NotFound("there is no reminder %s in this namespace; check the id, and that it has not been pruned", problem.Quote(id))
}

func (r *reminder) save(tx *store.Tx) {
	var activity []byte
	if len(r.Readings)+len(r.People)+len(r.Histories)+len(r.Handovers)+len(r.SentTo) > 0 || r.Ending != nil {
		activity, _ = json.Marshal(r.activity) // cannot fail
	}
	tx.Exec(`
		UPDATE reminders SET policy = $2, version = $3, due_at = $4, plan = $5, first_plan = $6, shape = $7, updated_at = $8,
			state = $9, updated_by = $10, content = $11, activity = $12 WHERE seq = $1`,
		r.seq, r.policy, r.version, r.dueAt, r.plan, r.firstPlan, r.shape, r.updatedAt, string(r.state), r.updatedBy, r.contentText, string(activity))
}

// maxTasks bounds what is read of one reminder's tasks. The newest plan never has as many.
const maxTasks = 4 * maxSteps

// tasksOf loads the tasks of reminders' present due times, and of so many plans before those, by the reminder's number.
func tasksOf(tx *store.Tx, rows []*reminder, plansBefore int64) (map[int64][]*task.Record, error) {
	var seqs []int64
	for _, r := range rows {
		task.Between(tx, r.namespace, planPrefix(r.seq, max(1, r.firstPlan-plansBefore)), planPrefix(r.seq, r.plan+1), maxTasks, &seqs)
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	records, err := task.Standing(tx, seqs)
	byReminder := make(map[int64][]*task.Record, len(rows))
	for _, t := range records {
		byReminder[stepOf(t).Reminder] = append(byReminder[stepOf(t).Reminder], t)
	}
	return byReminder, err
}

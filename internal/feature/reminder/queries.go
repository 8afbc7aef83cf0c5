package reminder

import (
	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// loadReminders returns the reminders that meet a condition. The condition may end in an order and a lock.
func loadReminders(tx *store.Tx, condition string, args ...any) ([]*reminder, error) {
	var rows []*reminder
	queryReminders(tx, func(r *reminder) { rows = append(rows, r) }, condition, args...)
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	return rows, nil
}

// queryReminders is loadReminders without a round trip of its own. The reminders go to each by the transaction's next flush.
func queryReminders(tx *store.Tx, each func(*reminder), condition string, args ...any) {
	const selectReminders = `
		SELECT seq, policy, version, due_at, plan, first_plan, shape, created_at, updated_at,
			namespace, id, state, updated_by, content, activity, scan, item
		FROM reminders WHERE `
	tx.QueryLater(selectReminders+condition, args, func(row store.Row) error {
		r, err := scanReminder(row)
		if err != nil {
			return err
		}
		each(r)
		return nil
	})
}

func scanReminder(row store.Row) (*reminder, error) {
	r := new(reminder)
	var activityText string
	err := row.Scan(&r.seq, &r.policy, &r.version, &r.dueAt, &r.plan, &r.firstPlan, &r.shape, &r.createdAt, &r.updatedAt,
		&r.namespace, &r.id, (*string)(&r.state), &r.updatedBy, &r.contentText, &activityText, &r.Item.Scan, &r.Item.Key)
	if err != nil {
		return nil, err
	}
	if activityText != "" {
		if err := json.Unmarshal([]byte(activityText), &r.activity); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal([]byte(r.contentText), &r.content); err != nil {
		return nil, err
	}
	return r, nil
}

// remindersOf loads the reminders that some tasks belong to, keyed by number. lock is noLock or forUpdate.
func remindersOf(tx *store.Tx, tasks []*task.Record, lock string) (map[int64]*reminder, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = stepOf(t).Reminder
	}
	return remindersBySeq(tx, seqs, lock)
}

func remindersBySeq(tx *store.Tx, seqs []int64, lock string) (map[int64]*reminder, error) {
	rows, err := loadReminders(tx, `seq {in $1}`+lock, seqs)
	if err != nil {
		return nil, err
	}
	bySeq := make(map[int64]*reminder, len(rows))
	for _, r := range rows {
		bySeq[r.seq] = r
	}
	return bySeq, nil
}

// These end a query's condition. Rows are locked in order, so that two transactions cannot deadlock.
const (
	noLock    = ``
	forUpdate = ` ORDER BY seq {for update}`
)

// withIDs picks the reminders of the namespace $1 whose ids are in the list $2.
var withIDs = `seq ` + store.InFound(`SELECT seq FROM reminders WHERE namespace = $1 AND id = value`, "$2")

func findReminders(tx *store.Tx, namespace string, ids []string, lock string) ([]*reminder, error) {
	return loadReminders(tx, withIDs+lock, namespace, ids)
}

// findWithin finds one reminder. A reminder outside the caller's scope is not found.
func findWithin(tx *store.Tx, namespace string, within *scope.Scope, id, lock string) (*reminder, error) {
	if err := task.CheckID(id); err != nil {
		return nil, err
	}
	rows, err := loadReminders(tx, `seq = (SELECT seq FROM reminders WHERE namespace = $1 AND id = $2)`+lock, namespace, id)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || !within.HasID(wire.KindPolicy, rows[0].policy) {
		return nil, noReminder(id)
	}
	return rows[0], nil
}

func noReminder(id string) error {
	return problem.NotFound("there is no reminder %s in this namespace; check the id, and that it has not been pruned", problem.Quote(id))
}

func (r *reminder) save(tx *store.Tx) {
	var activity []byte
	if r.hasActivity() {
		activity, _ = json.Marshal(r.activity) // This cannot fail.
	}
	tx.Exec(`
		UPDATE reminders
		SET policy = $2, version = $3, due_at = $4, plan = $5, first_plan = $6, shape = $7, updated_at = $8,
			state = $9, updated_by = $10, content = $11, activity = $12
		WHERE seq = $1`,
		r.seq, r.policy, r.version, r.dueAt, r.plan, r.firstPlan, r.shape, r.updatedAt,
		string(r.state), r.updatedBy, r.contentText, string(activity))
}

// maxTasks bounds how many of one reminder's tasks are read. Its newest plan never has that many.
const maxTasks = 4 * maxSteps

// tasksOf loads reminders' tasks, keyed by reminder number. It starts plansBefore plans before each reminder's firstPlan.
func tasksOf(tx *store.Tx, rows []*reminder, plansBefore int64) (map[int64][]*task.Record, error) {
	var seqs []int64
	for _, r := range rows {
		from := planPrefix(r.seq, max(1, r.firstPlan-plansBefore))
		to := planPrefix(r.seq, r.plan+1)
		task.FindByIDRange(tx, r.namespace, from, to, maxTasks, &seqs)
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	records, err := task.LoadWithoutData(tx, seqs)
	if err != nil {
		return nil, err
	}
	byReminder := make(map[int64][]*task.Record, len(rows))
	for _, t := range records {
		seq := stepOf(t).Reminder
		byReminder[seq] = append(byReminder[seq], t)
	}
	return byReminder, nil
}

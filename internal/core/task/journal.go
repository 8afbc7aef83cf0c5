package task

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
)

var (
	queueTable = store.NewTable("queue", `target int8, priority int8, run_at int8, task int8, due_at int8, expires_at int8,
		lease int8, attempts int8, tries int8, sending bool, unknown bool, awaiting bool, prefer int8, sent_at int8, nodes text`, "")
	endingsTable = store.NewTable("endings",
		`task int8, target int8, due_at int8, finished_at int8, attempts int8, state int8, reason text, result bytea`, "")
	attemptsTable = store.NewTable("attempts",
		`task int8, number int8, started_at int8, duration int8, delivery_id bytea,
		node text, guard text, outcome text, detail text, output text`, "")
	changesTable = store.NewTable("task_changes", `task int8, version int8, at int8, actor text, action text, detail text`, "")
	labelsTable  = store.NewTable("task_labels", `namespace text, label text, due_at int8, task int8`, "")
)

// Journal gathers one transaction's transitions, and writes them in a few statements.
// Every task enters the queue, ends, and is counted in the ledger through it, so the three cannot disagree.
type Journal struct {
	tx       *store.Tx
	targets  *target.Targets
	owners   owners
	observer *Observer
	restore  restore
	// assumeFree lets a taken id fail the transaction.
	assumeFree bool

	// The rest is what has been gathered since the last flush. These are rows for the tables of the same names.
	queue, endings, attempts, changes, labels store.Args

	ledger ledger.Changes
	// earliest has the earliest run time that each queue has gained, for waking the dispatchers.
	earliest  map[Queue]int64
	followUps []*creation
	// transitions are the changes that owners have made to locked tasks. touched finds those tasks by number.
	transitions []transition
	touched     map[int64]*Record
	// events are for the tasks' owners, and observed is for the observer.
	events   []Event
	observed observation
}

// Begin starts a journal. Until the transaction ends, no target is deleted.
func (s *Service) Begin(tx *store.Tx) (*Journal, error) {
	targets, err := s.targets.CurrentLocked(tx)
	if err != nil {
		return nil, err
	}
	lastRestore, err := s.lastRestore(tx, targets)
	if err != nil {
		return nil, err
	}
	j := &Journal{tx: tx, targets: targets, owners: s.owners, observer: s.observer.Load(), restore: lastRestore}
	j.reset()
	return j, nil
}

// Tx returns the journal's transaction.
func (j *Journal) Tx() *store.Tx { return j.tx }

// Target returns a target as the transaction sees it.
func (j *Journal) Target(id int64) *target.Target { return j.targets.ByID(id) }

// lock locks and loads tasks, and makes sure that the journal knows their targets.
func (j *Journal) lock(dataColumns string, seqs []int64, evenClaimed bool) ([]*Record, error) {
	records, err := lock(j.tx, dataColumns, seqs, evenClaimed)
	if err != nil {
		return nil, err
	}
	j.targets, err = targetsIncluding(j.tx, j.targets, records...)
	return records, err
}

// targetsIncluding returns a snapshot that has the targets of all these tasks.
// A write on PostgreSQL can meet a task whose target was made after the write began.
func targetsIncluding(tx *store.Tx, targets *target.Targets, records ...*Record) (*target.Targets, error) {
	if slices.ContainsFunc(records, func(r *Record) bool { return targets.ByID(r.Target) == nil }) {
		return targets.Renew(tx)
	}
	return targets, nil
}

// place puts a task that is in neither table into the queue or the endings.
func (j *Journal) place(r *Record) {
	j.countState(r, 1)
	j.observed.placed(r)
	if r.End != "" {
		j.endings = append(j.endings,
			r.Seq, r.Target, r.DueAt, r.FinishedAt, r.Attempts, ledger.StateCode(r.End), r.Reason.Stored(), r.Result)
		return
	}
	const noLease, notSending = int64(0), false
	j.queue = append(j.queue,
		r.Target, r.Priority, r.RunAt, r.Seq, r.DueAt, r.ExpiresAt,
		noLease, r.Attempts, r.Tries, notSending, r.Unknown, r.Awaiting, r.Prefer, r.SentAt, r.nodes())
	queue := Queue{r.Target, r.Priority}
	if earliest, ok := j.earliest[queue]; !ok || r.RunAt < earliest {
		j.earliest[queue] = r.RunAt
	}
}

// remove takes a locked task out of the queue or the endings. Its count in the ledger stays.
//
// A queue row is never edited in place: on PostgreSQL, a claim that had read the task just before
// would follow the row to its new version, and send the old payload.
func (j *Journal) remove(r *Record) {
	if r.End != "" {
		j.tx.Exec(`DELETE FROM endings WHERE task = $1`, r.Seq)
	} else {
		j.tx.Exec(`DELETE FROM queue WHERE target = $1 AND due_at = $2 AND task = $3`, r.Target, r.DueAt, r.Seq)
	}
}

// uncount takes a task off the ledger's count of its present state.
func (j *Journal) uncount(r *Record) {
	j.countState(r, -1)
	j.observed.uncounted(r)
}

func (j *Journal) indexLabels(r *Record) {
	for _, label := range r.indexedLabels() {
		j.labels = append(j.labels, r.Namespace, label, r.DueAt, r.Seq)
	}
}

func unindexLabels(tx *store.Tx, r *Record) {
	for _, label := range r.indexedLabels() {
		unindexLabel(tx, r, label)
	}
}

func unindexLabel(tx *store.Tx, r *Record, label string) {
	tx.Exec(`DELETE FROM task_labels WHERE namespace = $1 AND label = $2 AND due_at = $3 AND task = $4`,
		r.Namespace, label, r.DueAt, r.Seq)
}

// Write writes what has been gathered, tells the tasks' owners, and writes what they do in turn. The journal can then be used again.
func (j *Journal) Write() error {
	events := j.events
	if err := j.flush(); err != nil || len(events) == 0 {
		return err
	}
	if err := j.tellOwners(events); err != nil {
		return err
	}
	return j.flush()
}

func (j *Journal) flush() error {
	j.applyTransitions()
	if err := j.create(j.followUps); err != nil {
		return err
	}
	j.tx.Insert(queueTable, j.queue)
	j.tx.Insert(endingsTable, j.endings)
	j.tx.Insert(attemptsTable, j.attempts)
	j.tx.Insert(changesTable, j.changes)
	j.tx.Insert(labelsTable, j.labels)
	j.ledger.Write(j.tx)
	for queue, runAt := range j.earliest {
		j.tx.Signal(store.Signal{Topic: store.TopicDue, Key: queue.key(), Value: runAt})
	}
	j.publish()
	j.reset()
	return nil
}

// reset empties the journal, and keeps what it knows of its transaction.
func (j *Journal) reset() {
	*j = Journal{
		tx:       j.tx,
		targets:  j.targets,
		owners:   j.owners,
		observer: j.observer,
		restore:  j.restore,
		ledger:   ledger.Changes{},
		earliest: map[Queue]int64{},
	}
}

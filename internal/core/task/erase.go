package task

import "github.com/duly-scheduler/duly/internal/lib/i18n"

// erasedText replaces what a receiver said of a task, since that may have quoted the task.
var erasedText = i18n.Say("erased, since its item can no longer be read")

// Erase removes from the records of tasks everything that may quote what they were about.
// It removes the payload and the labels only if quotes returns true for the task.
func (j *Journal) Erase(records []*Record, quotes func(*Record) bool) {
	seqs := []int64{}
	quoting := []int64{}
	for _, r := range records {
		seqs = append(seqs, r.Seq)
		if quotes(r) {
			quoting = append(quoting, r.Seq)
		}
		for key, value := range r.Labels() {
			unindexLabel(j.tx, r, key+":"+value)
		}
	}
	j.tx.Exec(`UPDATE tasks SET payload = NULL, labels = '' WHERE seq {in $1}`, quoting)
	j.tx.Exec(`
		UPDATE endings SET result = NULL, reason = CASE WHEN reason = '' OR attempts = 0 THEN reason ELSE $2 END
		WHERE task {in $1}`, seqs, erasedText)
	j.tx.Exec(`UPDATE attempts SET detail = $2, output = '' WHERE task {in $1}`, seqs, erasedText)
	j.tx.Exec(`UPDATE task_changes SET detail = '' WHERE task {in $1}`, seqs)
}

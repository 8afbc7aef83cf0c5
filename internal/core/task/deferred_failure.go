package task

import "github.com/duly-scheduler/duly/internal/lib/i18n"

// UnnamedFailure is a report of a failure that does not say which attempt it is about.
// It counts at the deadline of the attempt during which it came, unless another report has settled that attempt.
type UnnamedFailure struct {
	// Attempts is how many are on record once that attempt has been accepted.
	Attempts int64     `json:"attempts"`
	Detail   i18n.Text `json:"detail"`
}

// DeferFailure keeps an unnamed failure with a task that is being sent, or that waits for its completion call.
// It leaves the task's claim alone, so the answer to a send that is under way still counts.
func (j *Journal) DeferFailure(r *Record, detail i18n.Text) {
	failure := &UnnamedFailure{Attempts: r.Attempts, Detail: detail}
	if !r.Awaiting {
		failure.Attempts++
	}
	terms := r.Terms.clone()
	terms.UnnamedFailure = failure
	j.setTerms(r, terms)
}

// DeferredFailure returns what was reported of the attempt that the task is waiting on, if anything.
func (r *Record) DeferredFailure() (detail i18n.Text, reported bool) {
	if !r.Awaiting || r.Terms == nil || r.Terms.UnnamedFailure == nil {
		return i18n.Text{}, false
	}
	failure := r.Terms.UnnamedFailure
	return failure.Detail, failure.Attempts == r.Attempts
}

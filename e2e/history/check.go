package history

import (
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// Anomaly is a kind of broken promise.
type Anomaly string

// The anomalies.
const (
	Lost           Anomaly = "lost"
	Invented       Anomaly = "invented"
	Early          Anomaly = "early"
	AfterCancel    Anomaly = "sent after a cancel"
	StaleVersion   Anomaly = "sent as it was before a move"
	AnotherID      Anomaly = "sent under another delivery id"
	BlindRepeat    Anomaly = "repeated to a target that is not idempotent"
	WrongState     Anomaly = "listed in the wrong state"
	LedgerDisagree Anomaly = "the ledger disagrees"
)

// clockReadWithin is how long before a task's creation the claim that takes it may have read the clock.
const clockReadWithin = 5000

// Report is the verdict on a history.
type Report struct {
	// Anomalies names the cases of each kind. It is empty if every promise was kept.
	Anomalies map[Anomaly][]string
	// Creates, Cancels and Moves count calls by their answers.
	Creates, Cancels, Moves [Refused + 1]int
	// Repeats counts the receipts after each task's first.
	Repeats int
	States  map[wire.State]int64
}

// Check judges a history in which all work has ended, no receiver refused anything, and attempts never ran out.
func (h *History) Check() Report {
	r := Report{Anomalies: map[Anomaly][]string{}, States: map[wire.State]int64{}}
	for number := range h.Tasks {
		t := &h.Tasks[number]
		r.count(t)
		for _, anomaly := range h.anomaliesOf(t) {
			r.Anomalies[anomaly] = append(r.Anomalies[anomaly], fmt.Sprint("task ", number))
		}
	}
	if len(h.Strays) > 0 {
		r.Anomalies[Invented] = append(r.Anomalies[Invented], h.Strays...)
	}
	r.checkLedger(h.Ledger)
	return r
}

func (r *Report) count(t *Task) {
	r.Creates[t.Create.Answer]++
	r.Repeats += max(0, len(t.Receipts)-1)
	if t.State != "" {
		r.States[t.State]++
	}
	if t.Edit != nil && t.Edit.Cancel {
		r.Cancels[t.Edit.Answer]++
	} else if t.Edit != nil {
		r.Moves[t.Edit.Answer]++
	}
}

func (r *Report) checkLedger(ledger wire.Ledger) {
	var all int64
	for _, count := range r.States {
		all += count
	}
	compare := func(measure string, counted, listed int64) {
		if counted != listed {
			r.Anomalies[LedgerDisagree] = append(r.Anomalies[LedgerDisagree], fmt.Sprintf("%s: %d counted, %d listed",
				measure, counted, listed))
		}
	}
	compare("due", ledger.Due, all)
	compare("open", ledger.Open, r.States[wire.Scheduled]+r.States[wire.Running])
	compare("delivered", ledger.Delivered, r.States[wire.Delivered])
	compare("skipped", ledger.Skipped, r.States[wire.Skipped])
	compare("cancelled", ledger.Cancelled, r.States[wire.Cancelled])
	compare("previewed", ledger.Previewed, r.States[wire.Previewed])
	compare("unconfirmed", ledger.Unconfirmed, r.States[wire.Unconfirmed])
	compare("dead", ledger.Dead, r.States[wire.Dead])
	compare("expired", ledger.Expired, r.States[wire.Expired])
}

func (h *History) anomaliesOf(t *Task) (found []Anomaly) {
	if t.State == "" && t.Receipts == nil && t.Create.Answer != Acknowledged {
		return nil // it never came to be
	}
	moved := slices.ContainsFunc(t.Receipts, func(r Receipt) bool { return r.Moved })
	original := slices.ContainsFunc(t.Receipts, func(r Receipt) bool { return !r.Moved })
	if t.Create.Answer == Refused || (moved && !t.mayBeMoved()) {
		return []Anomaly{Invented}
	}
	note := func(anomaly Anomaly, present bool) {
		if present {
			found = append(found, anomaly)
		}
	}
	edited := t.Edit != nil && t.Edit.Answer == Acknowledged
	cancelled := edited && t.Edit.Cancel
	withdrawn := edited && !t.Edit.MaybeSent
	arrived := moved || (original && !edited)
	excused := cancelled || (t.State == wire.Cancelled && t.mayBeCancelled()) || (t.State == wire.Unconfirmed && t.AtMostOnce)

	note(Lost, t.State == "" || (!arrived && !excused))
	note(WrongState, t.State != "" && ((cancelled && t.State != wire.Cancelled) || (arrived && !excused && t.State != wire.Delivered)))
	note(AfterCancel, withdrawn && cancelled && original)
	note(StaleVersion, withdrawn && !cancelled && original)
	note(Early, slices.ContainsFunc(t.Receipts, func(r Receipt) bool { return h.early(t.requestOf(r), r) }))
	note(AnotherID, t.changedID())
	note(BlindRepeat, t.AtMostOnce && len(t.Receipts) > 1)
	return found
}

func (t *Task) mayBeMoved() bool { return t.Edit != nil && !t.Edit.Cancel && t.Edit.Answer != Refused }
func (t *Task) mayBeCancelled() bool {
	return t.Edit != nil && t.Edit.Cancel && t.Edit.Answer != Refused
}

func (t *Task) requestOf(r Receipt) Request {
	if r.Moved {
		return t.Edit.Request
	}
	return t.Create
}

// changedID compares within each version, since a new payload may take a new delivery id.
func (t *Task) changedID() bool {
	for i, r := range t.Receipts {
		differs := func(earlier Receipt) bool { return earlier.Moved == r.Moved && earlier.Delivery != r.Delivery }
		if told := t.requestOf(r).Delivery; (told != 0 && told != r.Delivery) || slices.ContainsFunc(t.Receipts[:i], differs) {
			return true
		}
	}
	return false
}

// early reports that the store's clock did not show the due time at any moment between the request and the receipt.
func (h *History) early(request Request, r Receipt) bool {
	var offset int64
	for _, step := range h.Steps {
		if step.At > r.At {
			break
		}
		if step.At >= request.At-clockReadWithin && step.At+offset >= request.DueAt {
			return false
		}
		offset = step.Offset
	}
	return r.At+offset < request.DueAt
}

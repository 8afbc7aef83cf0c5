package problem

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// List gathers problems about fields. It keeps the first faults and only counts the rest, so a long input with a fault
// in every item gives a short answer.
type List struct {
	status int
	faults []Fault
	more   int
	// other is the first error that names no field.
	other error
}

// Add notes an error, unless it is nil.
func (l *List) Add(err error) {
	if err == nil || l.other != nil {
		return
	}
	p, isProblem := As(err)
	if !isProblem || len(p.Faults) == 0 {
		l.other = err
		return
	}
	if l.status == 0 {
		l.status = p.Status
	}
	kept := min(len(p.Faults), wire.MaxProblemErrors-len(l.faults))
	l.faults = append(l.faults, p.Faults[:kept]...)
	l.more += len(p.Faults) - kept + p.More
}

// Err returns the faults so far as one problem, or nil. An error of another sort is returned alone.
func (l *List) Err() error {
	if l.other != nil || l.faults == nil {
		return l.other
	}
	return &Problem{Status: l.status, Faults: l.faults, More: l.more}
}

// First cuts a problem down to its first few faults, for one item of a batch. Other errors pass.
func First(few int, err error) error {
	p, isProblem := As(err)
	if !isProblem || len(p.Faults) <= few {
		return err
	}
	kept := slices.Clone(p.Faults[:few]) // a copy, so that the rest can be freed
	return &Problem{Status: p.Status, Faults: kept, More: p.More + len(p.Faults) - few}
}

// AndMore ends a list of faults that is not whole.
func AndMore(count int) i18n.Text {
	return i18n.Say("and %d more, which show once these are corrected", count)
}

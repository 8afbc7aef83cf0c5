package compare

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// Report is the result of a comparison. Its lists are in order of time.
type Report struct {
	Agree       bool      `json:"agree"`
	From        wire.Time `json:"from"`
	To          wire.Time `json:"to"`
	ToleranceMS int64     `json:"tolerance_ms"`
	OldSent     int       `json:"old_sent"`
	DulySent    int       `json:"duly_sent"`
	// Previewed is the part of DulySent that was held back.
	Previewed int `json:"previewed"`
	Matched   int `json:"matched"`
	// Outside counts the file's rows that were left out, since neither they nor their tasks are in the window.
	Outside int `json:"outside_window"`

	OnlyOld  []Difference `json:"only_old"`
	OnlyDuly []Difference `json:"only_duly"`
	Apart    []Difference `json:"time_differs"`
	Repeated []Repeat     `json:"repeated"`

	Columns Columns `json:"columns"`
}

// Difference is one send on which the two do not agree.
type Difference struct {
	// ID is the task's id or its label, whichever is matched on.
	ID     string    `json:"id"`
	OldAt  wire.Time `json:"old_at,omitzero"`
	DulyAt wire.Time `json:"duly_at,omitzero"`
	// LaterMS is how long after the old system Duly sent it.
	LaterMS int64 `json:"difference_ms,omitzero"`
	// Task, State and Reason are empty if Duly has no such task.
	Task   string     `json:"task,omitempty"`
	State  wire.State `json:"state,omitempty"`
	Reason string     `json:"reason,omitempty"`
}

// Repeat is an id that the old system sent more often than Duly has tasks for it.
type Repeat struct {
	ID    string      `json:"id"`
	OldAt []wire.Time `json:"old_at"`
}

// Differences counts the entries of all the lists.
func (r Report) Differences() int {
	return len(r.OnlyOld) + len(r.OnlyDuly) + len(r.Apart) + len(r.Repeated)
}

func (r *Report) finish() {
	for _, list := range [][]Difference{r.OnlyOld, r.OnlyDuly, r.Apart} {
		slices.SortFunc(list, func(a, b Difference) int {
			return cmp.Or(a.OldAt.Compare(b.OldAt.Time), a.DulyAt.Compare(b.DulyAt.Time), cmp.Compare(a.ID, b.ID),
				cmp.Compare(a.Task, b.Task))
		})
	}
	slices.SortFunc(r.Repeated, func(a, b Repeat) int {
		return cmp.Or(a.OldAt[0].Compare(b.OldAt[0].Time), cmp.Compare(a.ID, b.ID))
	})
	r.Agree = r.Differences() == 0
}

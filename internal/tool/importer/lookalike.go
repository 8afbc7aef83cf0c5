package importer

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// lookalike is a row that is taken for new, although it may be a leftover under a retyped title.
type lookalike struct {
	row  *stray
	left *leftover
}

// lookalikesAmong finds them in the order of their lines, and places nothing.
func (r *recognition) lookalikesAmong(leftovers []*leftover) (found []lookalike) {
	if r.kind != wire.ImportOfReminders {
		return nil
	}
	closeTitle.pair(r.rows, withoutIDs(leftovers), func(row *stray, left *leftover) { found = append(found, lookalike{row, left}) })
	for _, one := range found {
		one.row.placed, one.left.placed = false, false
	}
	slices.SortFunc(found, func(a, b lookalike) int { return cmp.Compare(a.row.line, b.row.line) })
	return found
}

func (j *job[T]) noteLookalikes() {
	found := j.origin.lookalikes
	if len(found) == 0 {
		return
	}
	first := found[0]
	title := problem.Quote(first.left.Title)
	cause := j.language.Say("it resembles %s, which is done or cancelled", title)
	if first.left.open {
		cause = j.language.Say("it resembles %s, whose steps have passed or been put off", title)
	}
	j.summary.Lookalikes = len(found)
	j.summary.FirstLookalike = &sheet.BadRow{Line: int(first.row.line), Cause: cause}
}

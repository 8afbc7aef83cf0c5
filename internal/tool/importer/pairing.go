package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// leftover is something stored whose id no row of the file has.
type leftover struct {
	Gone
	likeness wire.Likeness
	// key, unless it is zero, is all that it is known by.
	key       wire.Likeness
	sketch    uint64
	createdAt int64
	open      bool
	snoozed   bool
	placed    bool
}

// servesAsNew reports whether a row that takes this one's place is sent all that it would be as a new reminder.
func (left *leftover) servesAsNew(row *stray) bool {
	return left.open && !left.snoozed && left.DueAt.UnixMilli() == left.likeness.When && !row.atOnce
}

// rule is one way in which a row without an id is known again: by what has stayed the same.
type rule struct {
	same func(wire.Likeness) wire.Likeness
	// onlyOpen says that, for something that has ended, such a row is a new thing.
	onlyOpen bool
	// retyped also asks for titles that are close.
	retyped bool
	// onlyHarmless refuses a pair that would cost the row a message if they were two things.
	onlyHarmless bool
}

var (
	unchanged  = rule{same: func(l wire.Likeness) wire.Likeness { return l }}
	newDate    = rule{same: func(l wire.Likeness) wire.Likeness { return wire.Likeness{What: l.What, Who: l.Who} }, onlyOpen: true}
	newPeople  = rule{same: func(l wire.Likeness) wire.Likeness { return wire.Likeness{What: l.What, When: l.When} }}
	closeTitle = rule{same: func(l wire.Likeness) wire.Likeness { return wire.Likeness{Who: l.Who, When: l.When} }, retyped: true}
	sameTitle  = rule{same: func(l wire.Likeness) wire.Likeness { return wire.Likeness{What: l.What} }, onlyOpen: true}
	// A close title is only a guess: certificates that were bought together share a date, an owner and most of a name.
	retypedTitle = rule{same: closeTitle.same, retyped: true, onlyHarmless: true}
)

// mostCompared bounds the titles that one is compared with.
const mostCompared = 1000

// pair places rows with the leftovers that a rule says they are, and calls found for each pair.
func (r rule) pair(rows []*stray, leftovers []*leftover, found func(*stray, *leftover)) {
	type group struct {
		rows      []*stray
		leftovers []*leftover
	}
	groups := map[wire.Likeness]*group{}
	for _, left := range leftovers {
		if left.placed || left.likeness.What == 0 || (r.onlyOpen && !left.open) {
			continue
		}
		key := cmp.Or(left.key, r.same(left.likeness))
		if groups[key] == nil {
			groups[key] = new(group)
		}
		groups[key].leftovers = append(groups[key].leftovers, left)
	}
	for _, row := range rows {
		alias := row.alias
		if !row.keyed && alias != (wire.Likeness{}) {
			alias = r.same(alias)
		}
		if g := cmp.Or(groups[r.same(row.likeness)], groups[alias]); g != nil && !row.placed {
			g.rows = append(g.rows, row)
		}
	}
	place := func(row *stray, left *leftover) {
		row.placed, left.placed = true, true
		found(row, left)
	}
	for _, g := range groups {
		if r.retyped {
			r.pairByTitle(g.rows, g.leftovers, place)
		} else {
			pairByDate(g.rows, g.leftovers, place)
		}
	}
}

func (r rule) pairByTitle(rows []*stray, leftovers []*leftover, place func(*stray, *leftover)) {
	for _, row := range rows {
		for _, left := range leftovers[:min(len(leftovers), mostCompared)] {
			if !left.placed && areClose(row.sketch, left.sketch) && (!r.onlyHarmless || left.servesAsNew(row)) {
				place(row, left)
				break
			}
		}
	}
}

// pairByDate keeps the order of time. Where one side has more, it passes over those that are further from the other side's dates.
func pairByDate(rows []*stray, leftovers []*leftover, place func(*stray, *leftover)) {
	slices.SortStableFunc(rows, func(a, b *stray) int { return cmp.Compare(a.likeness.When, b.likeness.When) })
	slices.SortStableFunc(leftovers, func(a, b *leftover) int { return cmp.Compare(a.likeness.When, b.likeness.When) })
	apart := func(row *stray, left *leftover) int64 {
		return max(row.likeness.When-left.likeness.When, left.likeness.When-row.likeness.When)
	}
	for len(rows) > 0 && len(leftovers) > 0 {
		switch first := apart(rows[0], leftovers[0]); {
		case len(rows) > len(leftovers) && apart(rows[1], leftovers[0]) < first:
			rows = rows[1:]
		case len(leftovers) > len(rows) && apart(rows[0], leftovers[1]) < first:
			leftovers = leftovers[1:]
		default:
			place(rows[0], leftovers[0])
			rows, leftovers = rows[1:], leftovers[1:]
		}
	}
}

// withoutIDs picks the leftovers that were made of rows without ids.
func withoutIDs(leftovers []*leftover) []*leftover {
	hasOwnID := func(left *leftover) bool { return !strings.HasPrefix(left.ID, wire.DerivedRowPrefix) }
	return slices.DeleteFunc(slices.Clone(leftovers), hasOwnID)
}

func pointersTo(strays []stray) []*stray {
	pointers := make([]*stray, len(strays))
	for i := range strays {
		strays[i].placed = false
		pointers[i] = &strays[i]
	}
	return pointers
}

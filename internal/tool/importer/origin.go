package importer

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

// origin is which sheet a file is taken for, and what follows from that.
type origin struct {
	// home is the name under which the server knows the sheet's rows, or empty if it is a new sheet.
	home     string
	identity Identity
	// createdAt are the instants at which the sheet made what remembers no import, as all did in release 1.0.0.
	createdAt map[int64]bool
	// ids gives, by the place of a row without an id, the one that it made something under before it was edited.
	ids map[int32]string

	gone       []*leftover
	goneUnsure int
	lookalikes []lookalike
}

// owns reports whether what has a row's id is this sheet's.
func (o *origin) owns(stored *wire.ImportedRow, resembles resemblance) bool {
	if stored.Import != "" {
		return stored.Import == o.home
	}
	return resembles == alike || o.createdAt[stored.CreatedAt.UnixMilli()]
}

// recognition is the work of finding a file's origin.
type recognition struct {
	*clues
	origin
	kind    wire.ImportKind
	options Options
	search  func(wire.RowSearch) iter.Seq2[wire.ImportedRow, error]
	key     func(id string) uint64
	// size counts the rows of an import.
	size func(name string) (int, error)

	// imports are the names that are taken.
	imports []string
	// rows are the unnumbered ones.
	rows []*stray
	// leftovers are the sheet's.
	leftovers []*leftover
}

// recognize settles the origin, and reports whether the first pass went by the same.
func (j *job[T]) recognize(c *clues) (guessedRight bool, err error) {
	r := recognition{
		clues: c, kind: j.name(), options: j.options, search: j.search, key: j.key, size: j.size, rows: pointersTo(c.unnumbered),
	}
	r.ids = map[int32]string{}
	for _, one := range j.imports {
		r.imports = append(r.imports, one.Name)
	}
	if err := r.findHome(); err != nil {
		return false, err
	}
	if err := r.findUnremembered(); err != nil {
		return false, err
	}
	r.lookalikes = r.lookalikesAmong(r.leftovers)
	r.findGone()
	r.name()
	guess := j.origin.home
	j.origin = r.origin
	sameHome := guess == r.home || (c.byImport[guess] == nil && c.byImport[r.home] == nil)
	return sameHome && len(r.ids) == 0 && !c.doubtful, nil
}

func (j *job[T]) size(name string) (int, error) {
	found, err := j.api.Import(j.ctx, wire.ImportQuery{Kind: j.name()}, name)
	return found.Rows, err
}

func (j *job[T]) search(search wire.RowSearch) iter.Seq2[wire.ImportedRow, error] {
	return client.All(j.ctx, func(ctx context.Context, page wire.Page) (wire.List[wire.ImportedRow], error) {
		search.Kind = j.name()
		search.Key = j.keyHeader
		search.Cursor = page.Cursor
		return j.api.SearchRows(ctx, search)
	})
}

// mostTried bounds the imports whose rows are gone through for one file.
const mostTried = 3

// findHome takes the import that the user names, or else one whose rows are mostly the file's.
func (r *recognition) findHome() error {
	candidates := []string{r.options.Name}
	named := slices.Contains(r.imports, r.options.Name)
	if !named {
		var err error
		candidates, err = r.candidates()
		if err != nil {
			return err
		}
	}
	for _, name := range candidates[:min(len(candidates), mostTried)] {
		leftovers, open, err := r.leftoversOfImport(name)
		if err != nil {
			return err
		}
		count := r.pairStrays(name, leftovers)
		if named || r.speakFor(name, count, open) {
			r.home, r.leftovers = name, leftovers
			r.pairLoosely(leftovers)
			return nil
		}
		r.rows = pointersTo(r.unnumbered)
		clear(r.ids)
	}
	return nil
}

// candidates lists the imports that the file may be, the likeliest first.
func (r *recognition) candidates() ([]string, error) {
	scores := map[string]int{}
	for name, count := range r.byImport {
		if name != "" && count.alike+count.similar > 0 {
			scores[name] = count.alike + count.similar
		}
	}
	var like []int64
	for _, row := range slices.Concat(r.unnumbered[:min(len(r.unnumbered), mostWitnesses)], r.witnesses) {
		like = append(like, row.likeness.What)
	}
	if len(like) > 0 && len(r.imports) > 0 {
		for row, err := range r.search(wire.RowSearch{Like: like[:min(len(like), mostWitnesses)]}) {
			if err != nil {
				return nil, err
			}
			if _, met := r.lines[r.key(row.ID)]; !met && (row.Open || r.kind == wire.ImportOfReminders) {
				scores[row.Import]++
			}
		}
	}
	names := slices.Sorted(maps.Keys(scores))
	for _, name := range r.imports {
		if r.isNamedLike(name) && scores[name] == 0 && len(r.unnumbered) > 0 && r.kind == wire.ImportOfReminders {
			names = append(names, name)
		}
	}
	weight := func(name string) int {
		if r.isNamedLike(name) {
			return 2*scores[name] + 1
		}
		return 2 * scores[name]
	}
	slices.SortStableFunc(names, func(a, b string) int { return weight(b) - weight(a) })
	return names, nil
}

// leftoversOfImport is spared the search if the file has the id of every row.
func (r *recognition) leftoversOfImport(name string) (leftovers []*leftover, open int, err error) {
	size, err := r.size(name)
	if err != nil {
		return nil, 0, err
	}
	if met := r.byImport[name]; met != nil && met.alike+met.similar+met.unlike == size {
		return nil, met.open, nil
	}
	return r.leftoversOf(wire.RowSearch{Import: name})
}

// leftoversOf keeps what a search finds and no row has the id of. It also counts all that is open.
func (r *recognition) leftoversOf(search wire.RowSearch) (leftovers []*leftover, open int, err error) {
	for row, err := range r.search(search) {
		if err != nil {
			return nil, 0, err
		}
		if row.Open {
			open++
		}
		key := r.key(row.ID)
		if _, excused := r.excused[key]; excused {
			r.excused[key] = true
		} else if _, met := r.lines[key]; !met {
			leftovers = append(leftovers, &leftover{
				Gone:     Gone{ID: row.ID, Title: row.Title, DueAt: row.DueAt},
				likeness: row.Likeness, sketch: sketchOf(row.Title), createdAt: row.CreatedAt.UnixMilli(), open: row.Open,
				snoozed: row.Snoozed, key: keyLikeness(row.Key),
			})
		}
	}
	return leftovers, open, nil
}

// pairStrays places the rows without ids that have changed in one way, and adds them to an import's votes.
func (r *recognition) pairStrays(name string, leftovers []*leftover) (count votes) {
	if byID := r.byImport[name]; byID != nil {
		count = *byID
	}
	leftovers = withoutIDs(leftovers)
	same := r.place(unchanged, leftovers)
	count.same += same
	count.alike += same + r.place(newDate, leftovers)
	if r.kind == wire.ImportOfReminders && name != "" {
		count.similar += r.place(newPeople, leftovers) + r.place(retypedTitle, leftovers)
		count.similar += len(r.lookalikesAmong(leftovers))
	}
	// A row that has been given an id makes a new thing, and what it made before has gone.
	witnessed := 0
	var gone []*leftover
	unchanged.pair(pointersTo(r.witnesses), leftovers, func(_ *stray, left *leftover) {
		witnessed++
		gone = append(gone, left)
	})
	for _, left := range gone {
		left.placed = false
		if name == "" {
			r.clues.createdAt[left.createdAt] = true
		}
	}
	if len(r.witnesses) == mostWitnesses { // they stand for the whole file
		witnessed = witnessed * r.checked / mostWitnesses
	}
	count.alike += witnessed
	return count
}

// pairLoosely places the rows that have changed more, once it is known which leftovers are the sheet's.
func (r *recognition) pairLoosely(leftovers []*leftover) {
	if r.kind == wire.ImportOfReminders {
		for _, by := range []rule{newPeople, retypedTitle, sameTitle} {
			r.place(by, withoutIDs(leftovers))
		}
	}
}

func (r *recognition) place(by rule, leftovers []*leftover) (placed int) {
	by.pair(r.rows, leftovers, func(row *stray, left *leftover) {
		r.ids[row.row] = left.ID
		placed++
	})
	return placed
}

// speakFor reports whether a file with these votes is the sheet of an import that has so many open rows.
func (r *recognition) speakFor(name string, count votes, open int) bool {
	switch {
	case r.options.Name != "": // a sheet gets another name only while it is much as it was
		return 2*count.same > max(r.checked, open)
	case r.isNamedLike(name):
		return count.alike+count.similar >= max(count.unlike, 1)
	}
	return count.alike >= max(count.unlike, 1) && 2*(count.alike+count.similar) >= min(r.checked, open)
}

// findUnremembered finds what the sheet made before imports were remembered. What one batch made was made at one instant.
func (r *recognition) findUnremembered() error {
	r.origin.createdAt = map[int64]bool{}
	if count := r.byImport[""]; count != nil && count.alike+count.similar < count.unlike {
		clear(r.clues.createdAt)
	}
	unplaced := slices.ContainsFunc(r.rows, func(row *stray) bool { return !row.placed })
	if len(r.clues.createdAt) == 0 && !unplaced && len(r.witnesses) == 0 {
		return nil
	}
	search := wire.RowSearch{Unremembered: true}
	if r.kind == wire.ImportOfReminders { // many callers make tasks, and some at the same instant
		search.CreatedAt = slices.Sorted(maps.Keys(r.clues.createdAt))
		search.CreatedAt = search.CreatedAt[:min(len(search.CreatedAt), wire.MaxListItems)]
	}
	leftovers, _, err := r.leftoversOf(search)
	if err != nil {
		return err
	}
	r.pairStrays("", leftovers)
	for _, left := range leftovers {
		if left.placed {
			r.clues.createdAt[left.createdAt] = true
		}
	}
	r.origin.createdAt = r.clues.createdAt
	leftovers = slices.DeleteFunc(leftovers, func(left *leftover) bool { return !r.origin.createdAt[left.createdAt] })
	r.pairLoosely(leftovers)
	r.leftovers = append(r.leftovers, leftovers...)
	return nil
}

// findGone takes the open leftovers that no row stands for, not even one that is bad or left out.
func (r *recognition) findGone() {
	var skipped []*stray
	for i := range r.skipped {
		row := &r.skipped[i]
		row.placed = r.excused[row.key] && !row.repeated
		skipped = append(skipped, &row.stray)
	}
	anyDate := rule{same: newDate.same}
	for _, by := range []rule{unchanged, anyDate, newPeople, sameTitle, closeTitle} {
		by.pair(skipped, r.leftovers, func(*stray, *leftover) {})
	}
	for _, left := range r.leftovers {
		if left.open && !left.placed {
			r.gone = append(r.gone, left)
		}
	}
	if slices.ContainsFunc(r.skipped, func(row skippedRow) bool { return row.mustBePlaced && !row.placed }) {
		r.goneUnsure = len(r.gone)
		r.gone = nil
	}
}

// name gives a new sheet the user's name, or else one that is free.
func (r *recognition) name() {
	switch {
	case r.home != "" && r.options.Name != "" && r.home != r.options.Name:
		r.identity = Identity{Name: r.options.Name, Formerly: r.home}
	case r.home != "":
		r.identity = Identity{Name: r.home}
	case r.options.Name != "":
		r.identity = Identity{Name: r.options.Name, New: true}
	default:
		slices.Sort(r.imports)
		r.identity = Identity{Name: r.stem, New: true}
		for n := 2; isAmong(r.imports, r.identity.Name); n++ {
			r.identity.Name = fmt.Sprintf("%s (%d)", r.stem, n)
		}
	}
}

func isAmong(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

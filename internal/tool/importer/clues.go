package importer

import (
	"math/bits"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/wire"
)

// mostWitnesses bounds the rows that are looked for among other imports.
const mostWitnesses = wire.MaxImportRows

// resemblance is how much a row has in common with what has its id.
type resemblance int

const (
	unlike  resemblance = iota // nothing says that they are one thing
	similar                    // they are one thing if the file is that sheet
	alike                      // they are one thing, which speaks for the file being that sheet
)

// bareNumber is an id that any other sheet may have too.
var bareNumber = regexp.MustCompile(`^\D{0,1}\d{1,4}$`)

func (e *entry[T]) resemblance() resemblance {
	stored := e.check.Stored
	if e.derived || e.likeness == stored.Likeness {
		return alike
	}
	now, then := e.likeness, stored.Likeness
	what := now.What == then.What
	who := now.Who == then.Who
	when := now.When == then.When
	telling := !bareNumber.MatchString(e.id)
	switch {
	case what && who && now.What != 0, telling && (what || (who && when)):
		return alike
	case what, who && when && areClose(sketchOf(e.title), sketchOf(stored.Title)):
		return similar
	case when && telling:
		return similar
	}
	return unlike
}

// isRetitled reports whether a row of a sheet that is known is still the thing that has its id, although under another title.
func (e *entry[T]) isRetitled() bool {
	now, then := e.likeness, e.check.Stored.Likeness
	return (now.Who == then.Who && now.When == then.When) || areClose(sketchOf(e.title), sketchOf(e.check.Stored.Title))
}

// sketchOf has a bit for each pair of neighbouring characters in a title, so that a retyped title can be told from another.
func sketchOf(title string) (sketch uint64) {
	before := ' '
	for _, r := range title {
		r = unicode.ToLower(r)
		sketch |= 1 << ((uint64(before)<<21 | uint64(r)) * 0x9E3779B97F4A7C15 >> 58)
		before = r
	}
	return sketch
}

// areClose reports whether two sketches share more than half of their bits, or one title is the other with a few words added.
func areClose(a, b uint64) bool {
	shared := bits.OnesCount64(a & b)
	all := bits.OnesCount64(a | b)
	extended := a&b == a || a&b == b
	return 2*shared > all || (extended && 3*shared > all)
}

// votes count a file's rows that have the id of one import's.
type votes struct {
	same, alike, similar, unlike int
	// open counts those among them that are.
	open int
}

// clues are what the first pass finds out about which sheet a file is.
type clues struct {
	// lines has the key of each id that a row has taken.
	lines map[uint64]int32
	// excused has the key of each id of a row that is bad or left out, and says whether something stored has that id.
	excused map[uint64]bool
	// checked counts the rows that the server was asked about.
	checked int
	// byImport is by the import's name. The empty name is for what remembers no import.
	byImport map[string]*votes
	// createdAt are the instants at which those were made that remember no import, and resemble their rows.
	createdAt map[int64]bool
	// doubtful says that the verdict on a row hung on whether something that remembers no import is this sheet's.
	doubtful bool

	// unnumbered are the rows that seem new, and have no id or only a key.
	// Witnesses are the first that seem new and have ids, which the sheet may have gained.
	unnumbered, witnesses []stray
	// skipped are the rows that are bad or left out.
	skipped []skippedRow
	stem    string
}

// stray is a row that may have made something under another id.
type stray struct {
	likeness wire.Likeness
	// alias, unless it is zero, is what else it may be known by: its key, or the likeness of its other reading.
	alias     wire.Likeness
	sketch    uint64
	row, line int32
	keyed     bool
	// atOnce says that, as a new one, it has a step that is sent at once.
	atOnce bool
	placed bool
}

type skippedRow struct {
	stray
	key uint64
	// mustBePlaced says that the row could be any of the sheet's, unless it is found.
	mustBePlaced bool
	repeated     bool
}

func newClues(options Options) *clues {
	return &clues{excused: map[uint64]bool{}, byImport: map[string]*votes{}, createdAt: map[int64]bool{}, stem: stemOf(options.FileName)}
}

// gather takes the clues of one row, before it is judged.
func (j *job[T]) gather(c *clues, e *entry[T]) {
	one := stray{likeness: e.likeness, row: int32(e.row), line: int32(e.line)}
	if key := keyLikeness(e.id); e.keyed && key != (wire.Likeness{}) {
		one.alias, one.keyed = key, true
	} else if e.other != nil {
		one.alias = e.other.likeness
	}
	var stored *wire.ImportedRow
	if e.check != nil {
		stored, one.atOnce = e.check.Stored, e.check.AtOnce
		c.checked++
	}
	// The name of a deleted contact is refused under a new id, and is good under that of the reminder which was handed over.
	mayBeHandedOver := e.derived && e.unknown != nil && e.likeness.What != 0
	switch {
	case stored != nil:
		j.vote(c, e, stored)
	case e.check == nil || (e.check.Errors != nil && !mayBeHandedOver):
		one.sketch = sketchOf(e.title)
		hasOwnID := e.id != "" && !e.derived && !e.repeated
		isCopy := e.derived && e.repeated
		mustBePlaced := !e.past && !hasOwnID && !isCopy
		c.skipped = append(c.skipped, skippedRow{stray: one, key: j.key(e.id), repeated: e.repeated, mustBePlaced: mustBePlaced})
		c.excused[j.key(e.id)] = false
	case e.likeness.What == 0:
	case e.derived, e.keyed:
		one.sketch = sketchOf(e.title)
		c.unnumbered = append(c.unnumbered, one)
	case len(c.witnesses) < mostWitnesses:
		c.witnesses = append(c.witnesses, one)
	}
}

func (j *job[T]) vote(c *clues, e *entry[T], stored *wire.ImportedRow) {
	if j.origin.home == "" { // the guess is the first import that is met
		j.origin.home = stored.Import
	}
	count := c.byImport[stored.Import]
	if count == nil {
		count = new(votes)
		c.byImport[stored.Import] = count
	}
	if stored.Open {
		count.open++
	}
	if e.likeness == stored.Likeness {
		count.same++
	}
	resembles := e.resemblance()
	switch resembles {
	case alike:
		count.alike++
	case similar:
		count.similar++
	case unlike:
		count.unlike++
	}
	if stored.Import == "" && resembles != unlike {
		c.createdAt[stored.CreatedAt.UnixMilli()] = true
	}
	c.doubtful = c.doubtful || (stored.Import == "" && resembles != alike)
}

// copyMarks are what programs and people add to the name of a file's copy, and what Duly adds to a name that is taken.
var copyMarks = regexp.MustCompile(`(?i)^(copy of |副本\s*)|(\s*[(（]\d+[)）]|[\s_-]+(copy|副本)(\s*\d+)?|\s*的?副本)$`)

// stemOf is a file's name without its folder, its extension and the marks of a copy.
func stemOf(fileName string) string {
	base := path.Base(strings.ReplaceAll(fileName, `\`, "/"))
	stem := withoutCopyMarks(strings.TrimSuffix(base, path.Ext(base)))
	stem = likeness.OneLine(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(stem, "")))
	const mostRunes = 40
	if runes := []rune(stem); len(runes) > mostRunes {
		stem = strings.TrimSpace(string(runes[:mostRunes]))
	}
	if stem == "" || stem == "-" {
		return unnamed
	}
	return stem
}

// unnamed is the name of an import from standard input.
const unnamed = "sheet"

func withoutCopyMarks(name string) string {
	for copyMarks.MatchString(name) {
		name = copyMarks.ReplaceAllString(name, "")
	}
	return name
}

// isNamedLike reports whether the file has the name that an import was given, or that of a copy.
func (c *clues) isNamedLike(name string) bool {
	return c.stem != unnamed && strings.EqualFold(withoutCopyMarks(name), c.stem)
}

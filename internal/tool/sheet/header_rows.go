package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// mainParts are the headers beneath a wider one that stand for the whole, as "Name" does beneath "Owner".
	mainParts = []string{"name", "date", "end", "to", "until", "姓名", "名称", "日期", "止", "至", "到", "结束"}
	// hint is what a form says beneath the header of a column of times.
	hint = regexp.MustCompile(`(?i)yyyy|^[(（*]*(?:required|必填)`)
)

// header is one way to read a file's header.
type header struct {
	rows  []record
	names []string
}

// headersAt lists the ways to read a header that rows[i] completes or begins, the likeliest first.
func (t *Table) headersAt(rows []record, i int) []header {
	r := rows[i]
	var ways []header
	if i+1 < len(rows) && t.continuesHeader(r, rows[i+1]) {
		ways = append(ways, header{rows[i : i+2], t.joinHeaders(r.texts(), rows[i+1].texts())})
	}
	alone := header{rows[i : i+1], r.texts()}
	if i == 0 || !rows[i-1].canHead(r) {
		return append(ways, alone)
	}
	pair := rows[i-1 : i+1]
	upper := rows[i-1].texts()
	joined := header{pair, t.joinHeaders(upper, r.texts())}
	if r.continuesMerge() {
		return append(ways, joined, alone)
	}
	// Beside a group of columns, another's only header may stand in the upper row.
	filled := header{pair, fillGaps(r.texts(), upper)}
	if len(pair[0].filled()) > 1 && !slices.Equal(filled.names, alone.names) {
		ways = append(ways, filled)
	}
	return append(ways, alone, joined)
}

// canHead reports whether a row could be the upper of a header's two. A title with a date or a label such as "Dept:" cannot.
func (r record) canHead(lower record) bool {
	if !r.flaw.IsZero() || !lower.follows(r) || r.date() != "" {
		return false
	}
	labelled := slices.ContainsFunc(r.texts(), func(text string) bool { return strings.ContainsAny(text, ":：") })
	return !labelled && (lower.continuesMerge() || !slices.ContainsFunc(lower.texts(), allDigits))
}

func (r record) continuesMerge() bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.copied })
}

// continuesHeader tells the second row of a header from the first row of data, also from one that lacks its date.
func (t *Table) continuesHeader(first, second record) bool {
	if !second.flaw.IsZero() || !second.follows(first) || second.date() != "" {
		return false
	}
	upper := first.texts()
	lower := second.texts()
	l, _, err := t.match(upper)
	if err != nil {
		return false
	}
	if _, _, err := t.match(lower); err == nil || second.continuesMerge() { // as in a header of two languages
		return true
	}
	// heads says that a header stands over several in the lower row.
	heads := func(place int) bool {
		return at(upper, place) != "" && at(lower, place) != "" && at(upper, place+1) == "" && at(lower, place+1) != ""
	}
	fillsColumn := false
	for i, place := range l.places {
		if place < 0 || at(lower, place) == "" {
			continue
		}
		if t.shape.Columns[i].isTime() && (hint.MatchString(lower[place]) || t.knows(lower[place])) {
			return true
		}
		fillsColumn = fillsColumn || !heads(place)
	}
	hasGroup := false
	for place := range upper {
		hasGroup = hasGroup || heads(place)
	}
	return hasGroup && !fillsColumn && !slices.ContainsFunc(lower, allDigits)
}

func fillGaps(lower, upper []string) []string {
	names := make([]string, max(len(lower), len(upper)))
	for i := range names {
		names[i] = cmp.Or(at(lower, i), at(upper, i))
	}
	return names
}

// joinHeaders makes one row of two. An upper header reaches right as far as the next, whether or not its cells are merged.
func (t *Table) joinHeaders(upper, lower []string) []string {
	names := fillGaps(lower, upper)
	var group string
	for i := range names {
		group = cmp.Or(at(upper, i), group)
		part := at(lower, i)
		if group == "" || part == "" || part == group {
			continue
		}
		whole := group + " " + part
		single := at(upper, i) != "" && (at(upper, i+1) != "" || at(lower, i+1) == "")
		repeated := len(placesOf(lower, func(other string) bool { return other == part })) > 1
		switch {
		case t.knows(whole):
			names[i] = whole
		case t.knows(group) && (single || t.isAmong(part, mainParts...)):
			names[i] = group
		case repeated, single && !t.knows(part):
			names[i] = whole
		}
	}
	return names
}

// knows reports whether a header could be that of one of the caller's columns.
func (t *Table) knows(header string) bool {
	return slices.ContainsFunc(t.shape.Columns, func(column Column) bool { return t.candidates(column, []string{header}) != nil })
}

// at is the text in a place, which may lie past the end of the row.
func at(texts []string, place int) string {
	if place < len(texts) {
		return texts[place]
	}
	return ""
}

// twin is a column whose values belong with an earlier one's: it has the same header, or that header is merged across it.
type twin struct{ first, place int }

func (h header) twins() (twins []twin) {
	last := h.rows[len(h.rows)-1]
	for place, name := range h.names {
		if first := slices.Index(h.names, name); name != "" && first < place {
			twins = append(twins, twin{first, place})
		}
	}
	for first, c := range last.cells {
		for place := first + 1; place <= first+c.across; place++ {
			if h.names[first] != "" && at(h.names, place) == "" {
				twins = append(twins, twin{first, place})
			}
		}
	}
	return twins
}

// gather moves the values of twins into their first column, as a list.
func (r record) gather(twins []twin) {
	for _, twin := range twins {
		if twin.place >= len(r.cells) || trim(r.cells[twin.place].text) == "" {
			continue
		}
		gathered := r.cells[twin.place]
		if before := trim(r.cells[twin.first].text); before != "" {
			gathered = cell{text: before + ", " + trim(gathered.text)}
		}
		r.cells[twin.first], r.cells[twin.place] = gathered, cell{}
	}
}

package sheet

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// headerDepth is how many rows that are not empty may come before the header.
const headerDepth = 30

var errNoRows = i18n.Errorf("it has no rows; check the export that made it")

// layout says where the columns are.
type layout struct {
	headers []string
	// places gives each column's cell, or -1.
	places []int
	// clocks are the cells that may hold the time of day of a date.
	clocks []clockPlace
}

// fold reduces a header to its letters and digits.
func fold(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, width.Fold.String(header))
}

// fold remembers its answers, since each line of JSON Lines may have other headers than the one before.
func (t *Table) fold(header string) string {
	folded, known := t.folded[header]
	if !known {
		folded = fold(header)
		if len(t.folded) < MaxColumns {
			t.folded[header] = folded
		}
	}
	return folded
}

// trim also removes the invisible characters that come with pasted text.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
}

func (r record) empty() bool { return r.flaw.IsZero() && !slices.ContainsFunc(r.cells, cell.isFilled) }

// follows reports whether no empty row lies between it and the one before.
func (r record) follows(before record) bool { return r.line == before.line+before.extraLines+1 }

// filled returns the texts of the cells that have a value of their own.
func (r record) filled() (texts []string) {
	for _, c := range r.cells {
		if c.isFilled() {
			texts = append(texts, trim(c.text))
		}
	}
	return texts
}

func (r record) texts() []string {
	texts := make([]string, len(r.cells))
	for i, c := range r.cells {
		texts[i] = trim(c.text)
	}
	return texts
}

// checkHeaders refuses a header for a column that the caller does not have.
func (t *Table) checkHeaders() error {
	names := make([]string, len(t.shape.Columns))
	for i, column := range t.shape.Columns {
		names[i] = column.Name
	}
	for name := range t.options.Headers {
		if !slices.Contains(names, name) {
			return i18n.Errorf("--column names %s, which is not read; choose %s", problem.Quote(name), problem.Choices(names))
		}
	}
	return nil
}

// findHeader takes the first of several readings of a file that has the columns. It changes nothing if it fails.
func (t *Table) findHeader(readings []records) error {
	failure, nearest := errNoRows, -1
	var headerless records
	for _, reading := range readings {
		rows, err := firstRecords(reading)
		if err != nil {
			return err
		}
		for i, r := range rows[:min(len(rows), headerDepth+1)] {
			for _, h := range t.headersAt(rows, i) {
				l, missing, err := t.match(h.names)
				if !r.flaw.IsZero() {
					err = r.flaw.Err()
				}
				if date := r.date(); err == nil && date != "" {
					err = i18n.Errorf("it holds the date %s, so it is not a header; add a header, or reword that cell", problem.Quote(date))
				}
				if err == nil {
					return t.takeHeader(reading, h, l, rows[:i])
				}
				// The row to blame is the one with the most columns found, and then with the most cells.
				if score := (len(l.places)-missing)*(MaxColumns+1) + len(r.cells); score > nearest && len(h.rows) == 1 {
					failure = onLine(r.line, i18n.Of(err)).Err()
					nearest = score
				}
			}
		}
		if headerless == nil && len(rows) > 0 && t.isBareRow(rows[0]) {
			headerless = reading
		}
	}
	if headerless == nil {
		return failure
	}
	t.records = headerless
	t.layout = t.bareLayout()
	return nil
}

// firstRecords reads as far as the second row of the lowest header.
func firstRecords(reading records) (rows []record, err error) {
	for r, err := range reading {
		if err != nil {
			return nil, err
		}
		rows = append(rows, r)
		if len(rows) == headerDepth+2 {
			break
		}
	}
	return rows, nil
}

func (t *Table) takeHeader(reading records, h header, l layout, above []record) error {
	first, last := h.rows[0], h.rows[len(h.rows)-1]
	if i := slices.IndexFunc(above, func(r record) bool { return r.isDataAbove(last) }); i >= 0 {
		return i18n.Errorf("line %d looks like data, but stands above the header on line %d; "+
			"put one header above all the rows, or remove the line if it is a title", above[i].line, first.line)
	}
	t.records = reading
	t.layout = l
	t.header = h
	t.twins = h.twins()
	t.source.HeaderLine = first.line
	if len(h.rows) > 1 {
		t.source.HeaderEndLine = last.line
	}
	return nil
}

// date returns the first cell that is one.
func (r record) date() string {
	for _, text := range r.texts() {
		if w, ok := parseWritten(text); ok && w.date[1] != 0 {
			return text
		}
	}
	return ""
}

// isDataAbove tells a row that must not be skipped from a title, which is narrow, or has no date, or has a label such as "Date:".
func (r record) isDataAbove(header record) bool {
	texts := r.filled()
	labelled := slices.ContainsFunc(texts, func(text string) bool { return strings.HasSuffix(width.Fold.String(text), ":") })
	return len(texts) > 1 && 2*len(texts) > len(header.filled()) && !labelled && r.date() != ""
}

// match finds the columns among headers, and counts those that it did not find.
func (t *Table) match(headers []string) (l layout, missing int, err error) {
	l = layout{headers: headers, places: make([]int, len(t.shape.Columns))}
	var alsoMissing []string
	for i, column := range t.shape.Columns {
		asked, mapped := t.options.Headers[column.Name]
		found := t.pairWithClocks(&l, i, t.candidates(column, headers))
		if column.OwnIfRepeated && !mapped && len(found) > 1 && headers[found[0]] == headers[found[1]] {
			found = nil
		}
		l.places[i] = -1
		if len(found) == 0 {
			missing++
		}
		switch {
		case len(found) == 1:
			l.places[i] = found[0]
			if err == nil && !mapped && column.isTime() && namesZone(headers[found[0]]) {
				err = i18n.Errorf("the header %s seems to name a zone, which is not read from there; "+
					"give that zone with --zone, and confirm the column with --column %s=HEADER", problem.Quote(headers[found[0]]),
					column.Name)
			}
		case err != nil:
			if len(found) == 0 && t.needs(column, headers) {
				alsoMissing = append(alsoMissing, column.Name)
			}
		case len(found) > 1 && headers[found[0]] != headers[found[1]]:
			err = i18n.Errorf("both %s and %s could be the %s; choose with --column %[3]s=HEADER",
				problem.Quote(headers[found[0]]), problem.Quote(headers[found[1]]), column.Name)
		case len(found) > 1:
			err = i18n.Errorf("columns %d and %d are both headed %s; rename or remove one",
				found[0]+1, found[1]+1, problem.Quote(headers[found[0]]))
		case mapped:
			err = i18n.Errorf("there is no column %s among %s; check --column %s", problem.Quote(asked), list(headers), column.Name)
		case t.needs(column, headers):
			err = column.withRemedy(i18n.Say("there is no column %s among %s; add one, or name it with --column %s=HEADER",
				problem.Quote(column.Name), list(headers), column.Name))
		}
	}
	if alsoMissing != nil { // or headers in another language would take a try each
		err = i18n.Errorf("%w. Also missing: %s", err, strings.Join(alsoMissing, ", "))
	}
	return l, missing, err
}

// needs reports whether a file with these headers cannot do without a column.
func (t *Table) needs(column Column, headers []string) bool {
	return column.Required && !t.standsIn(column, func(other int) bool { return t.candidates(t.shape.Columns[other], headers) != nil })
}

// standsIn reports whether one of the columns that can take this one's place is present.
func (t *Table) standsIn(column Column, present func(other int) bool) bool {
	for i, other := range t.shape.Columns {
		if slices.Contains(column.Unless, other.Name) && present(i) {
			return true
		}
	}
	return false
}

// withRemedy makes an error of a fault that the column's Remedy would mend too.
func (c Column) withRemedy(fault i18n.Text) error {
	return i18n.Join("remedy|%s, or %s", fault, c.Remedy).Err()
}

// candidates prefers the header that the user gave, then the column's name, then its aliases, then either with a remark, then its guesses.
func (t *Table) candidates(column Column, headers []string) []int {
	if asked, mapped := t.options.Headers[column.Name]; mapped {
		if found := placesOf(headers, func(header string) bool { return header == asked }); found != nil {
			return found
		}
		return placesOf(headers, func(header string) bool { return t.isAmong(header, asked) })
	}
	for _, fits := range []func(string) bool{
		func(header string) bool { return t.isAmong(header, column.Name) },
		func(header string) bool { return t.isAmong(header, column.Aliases...) },
		func(header string) bool {
			return t.isAmong(unremarked(header), column.Name) || t.isAmong(unremarked(header), column.Aliases...)
		},
	} {
		if found := t.unmapped(headers, fits); found != nil {
			return found
		}
	}
	found := t.unmapped(headers, func(header string) bool { return t.isAmong(header, column.Guesses...) })
	if found == nil {
		found = t.unmapped(headers, func(header string) bool { return t.isAmong(unremarked(header), column.Guesses...) })
	}
	for _, names := range column.Fallbacks {
		if found == nil && t.needs(column, headers) {
			found = t.unmapped(headers, func(header string) bool { return t.isAmong(unremarked(header), names...) })
		}
	}
	if found != nil && column.isTime() { // a mere "Date" must not quietly beat "Insurance expiry date"
		found = append(found, t.unmapped(headers, func(header string) bool { return t.endsInAlias(unremarked(header), column) })...)
	}
	return found
}

func placesOf(headers []string, fits func(header string) bool) (places []int) {
	for i, header := range headers {
		if fits(header) {
			places = append(places, i)
		}
	}
	return places
}

// unmapped leaves out the headers that the user gave to a column.
func (t *Table) unmapped(headers []string, fits func(header string) bool) []int {
	return placesOf(headers, func(header string) bool { return fits(header) && !t.isMapped(t.fold(header)) })
}

func (t *Table) isAmong(header string, names ...string) bool {
	folded := t.fold(header)
	return folded != "" && slices.ContainsFunc(names, func(name string) bool { return t.fold(name) == folded })
}

// endsInAlias passes over the shortest aliases, since "Amount due" is no date.
func (t *Table) endsInAlias(header string, column Column) bool {
	return slices.ContainsFunc(column.Aliases, func(alias string) bool {
		return len(alias) > len("due") && strings.HasSuffix(t.fold(header), t.fold(alias))
	})
}

func (t *Table) isMapped(folded string) bool {
	for _, header := range t.options.Headers {
		if fold(header) == folded {
			return true
		}
	}
	return false
}

func list(headers []string) string {
	const most = 12
	var quoted []string
	for _, header := range headers[:min(len(headers), most)] {
		quoted = append(quoted, problem.Quote(header))
	}
	if len(headers) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// bareLayout is that of a file without a header.
func (t *Table) bareLayout() layout {
	l := layout{places: slices.Repeat([]int{-1}, len(t.shape.Columns))}
	for i, column := range t.shape.Columns {
		if column.Required {
			l.places[i] = len(l.headers)
			l.headers = append(l.headers, column.Name)
		}
	}
	return l
}

// isBareRow reports whether a first row is data: it has just the required cells, and its times are times.
func (t *Table) isBareRow(r record) bool {
	l := t.bareLayout()
	if !t.shape.Headerless || len(t.options.Headers) > 0 || r.width() != len(l.headers) {
		return false
	}
	for i, column := range t.shape.Columns {
		if column.Required && column.isTime() {
			if _, ok := parseWritten(t.timeText(r.cells[l.places[i]])); !ok {
				return false
			}
		}
	}
	return true
}

// width counts the cells up to the last that holds something.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && trim(r.cells[n-1].text) == "" {
		n--
	}
	return n
}

package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/duly-scheduler/duly/internal/lib/plain"
)

// MostLeftOut bounds a source's list of the rows that were left out.
const MostLeftOut = 100

// LeftOutRow is a row that is no part of the table, such as a total or a signature.
type LeftOutRow struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// The patterns are for text that [squeeze] has been through.
var (
	totalLabel    = regexp.MustCompile(`^(?:(?:[合总總累共][计計]|总数|(?:grand)?totals?|sum)(?:$|[:(\d]|金额|人民币)|共\d)`)
	subtotalLabel = regexp.MustCompile(`(?:[小合][计計]|汇总|total):?$|^(?:小[计計]|sub-?total)[:(\d]`)
	signature     = regexp.MustCompile(`^(?:(?:制表|製表|填表)人(?:$|[:(])|` +
		`(?:(?:填报|编制|审核|審核|复核|审批|批准)人|(?:prepared|approved|reviewed|checked)by):)`)
	noteLabel = regexp.MustCompile(`^(?:制表|製表|编制|审核|复核|批准|单位|日期|备注|備註|注|註|说明|說明|注意|数据来源|(?:打印|导出|制表|填表)(?:时间|日期|人)|` +
		`notes?|remarks?|source|date|ps|nb)\d?:|^(?:generated|exported|printed)(?:at|on|by|:)|^(?:[*※]|#\D|//)`)
	// remark is the wording of a lone cell that cannot be the start of a row.
	remark = regexp.MustCompile(`[。!]$|^\(?\d+(?:rows?|records?|行)|^以[上下]|^第\d+页|^page\d|^sentfrom|^发自`)
	ruling = regexp.MustCompile("^(?:[-=_+|:.—─]+|```)$")
	// figure is what a total holds beside its label: a number with its unit, or a mark for nothing.
	figure = regexp.MustCompile(`^(?:\pP*|\D{0,4}\d[\d.,]*\D{0,9})$`)
)

// squeeze evens out a cell's width and case, and drops its spaces, as in "合  计".
func squeeze(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(width.Fold.String(text)), ""))
}

// leaver tells the rows around a table from those of the table. In doubt a row belongs to the table, and is reported as bad.
type leaver struct {
	table *Table
	// inFooter says that the row before was a note, a signature or the grand total.
	inFooter bool
	// rows counts those that it has been asked about.
	rows int
}

// leaves reports whether a row is no part of the table. It is called for each row in turn.
func (l *leaver) leaves(row Row, bad bool) bool {
	afterFooter := l.inFooter
	l.inFooter = false
	l.rows++
	first := slices.IndexFunc(row.cells, cell.isFilled)
	if first < 0 || row.cells[first].json != nil {
		return false
	}
	l.inFooter = row.isSignature()
	if l.inFooter || !bad {
		return l.inFooter
	}
	texts := record{cells: row.cells}.filled()
	for i := range texts {
		texts[i] = squeeze(texts[i])
	}
	switch {
	case allMatch(texts, ruling):
		return true
	case l.hasTime(row):
		// A footer's label and its date may happen to stand like a title and a due time.
		l.inFooter = noteLabel.MatchString(texts[0]) && strings.HasSuffix(texts[0], ":")
	case l.isTotal(row, totalLabel):
		l.inFooter = true
	case l.isTotal(row, subtotalLabel):
		return true
	case noteLabel.MatchString(texts[0]):
		// With other values beside it, "Note: renew the lease" may be the title of a row that lacks its date.
		onlyLabels := strings.HasSuffix(texts[0], ":") || strings.Contains(texts[len(texts)-1], ":")
		l.inFooter = len(texts) == 1 || onlyLabels || afterFooter || row.apart
	case l.isBesideColumns(row) && (l.rows == 1 || allMatch(texts, figure)):
		return true // the units beneath a header, or a total without a label
	case len(texts) == 1 && !isCode(trim(row.cells[first].text)):
		l.inFooter = afterFooter || row.apart || row.cells[first].across > 0 || remark.MatchString(texts[0])
	}
	return l.inFooter
}

// isSignature finds a row such as "制表人：张三", which with a name and a date can look like a whole one.
func (r Row) isSignature() bool {
	first := slices.IndexFunc(r.cells, cell.isFilled)
	if first < 0 || r.cells[first].json != nil {
		return false
	}
	// Every row comes here, and few get as far as the pattern.
	text := r.cells[first].text
	likely := strings.Contains(text, "人") || strings.Contains(text, " by") || strings.Contains(text, " By")
	return likely && signature.MatchString(squeeze(text))
}

// hasTime reports whether one of the row's columns of times holds one.
func (l *leaver) hasTime(row Row) bool {
	for i, column := range l.table.shape.Columns {
		if c := row.cell(i); column.isTime() && !c.copied {
			if _, ok := parseWritten(l.table.timeText(c)); ok {
				return true
			}
		}
	}
	return false
}

// isBesideColumns reports whether a row has nothing in the caller's columns, though it needs several.
// Where it needs only a time, a row that lacks it is still a row.
func (l *leaver) isBesideColumns(row Row) bool {
	if row.cells[0].isFilled() { // such as its number
		return false
	}
	required := 0
	for i, column := range l.table.shape.Columns {
		if row.cell(i).isFilled() {
			return false
		}
		if column.Required && row.layout.places[i] >= 0 {
			required++
		}
	}
	return required > 1
}

// isTotal reports whether a row has the label, and after that only figures in the caller's columns.
func (l *leaver) isTotal(row Row, label *regexp.Regexp) bool {
	labelled := slices.IndexFunc(row.cells, func(c cell) bool { return c.isFilled() && label.MatchString(squeeze(c.text)) })
	if labelled < 0 {
		return false
	}
	for i, place := range row.layout.places {
		c := row.cell(i)
		if place > labelled && c.isFilled() && (strings.Contains(c.text, "@") || !figure.MatchString(squeeze(c.text))) {
			return false
		}
	}
	return true
}

func allMatch(texts []string, pattern *regexp.Regexp) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !pattern.MatchString(text) })
}

// isCode reports whether text is like C-19, and so the id of a row that someone has begun.
func isCode(text string) bool {
	hasWords := strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
	return strings.ContainsFunc(text, unicode.IsDigit) && !hasWords
}

func (s *Source) noteLeftOut(row Row) {
	s.LeftOutCount++
	if len(s.LeftOut) < MostLeftOut {
		text := strings.Join(strings.Fields(strings.Join(record{cells: row.cells}.filled(), " ")), " ")
		s.LeftOut = append(s.LeftOut, LeftOutRow{row.Line, strings.Clone(plain.Shorten(text, 120))})
	}
}

package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// exactDigits is how many digits of a number a spreadsheet keeps.
const exactDigits = 15

// numberFormat is the part of a cell's format that changes what its value means.
type numberFormat struct {
	date, clock bool
	// prefix and digits come from a format that pads, such as 000000 or "ORD-"0000.
	prefix string
	digits int
	// quoted says that the cell was typed after an apostrophe.
	quoted bool
}

var (
	padding    = regexp.MustCompile(`^((?:"[^"]*"|\\.|-)*)(0+)(?:_.)?$`)
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|g/通用格式`)
)

func parseFormat(code string) numberFormat {
	code, _, _ = strings.Cut(code, ";")
	if m := padding.FindStringSubmatch(code); m != nil {
		return numberFormat{prefix: strings.NewReplacer(`"`, "", `\`, "").Replace(m[1]), digits: len(m[2])}
	}
	code = decoration.ReplaceAllString(strings.ToLower(code), "")
	return numberFormat{date: strings.ContainsAny(code, "yd"), clock: strings.ContainsAny(code, "hs")}
}

// builtinFormat knows the formats that a workbook only numbers. Those from 27 up are East Asian.
func builtinFormat(id int) numberFormat {
	within := func(low, high int) bool { return low <= id && id <= high }
	clock := within(18, 22) || within(32, 35) || within(45, 47) || within(55, 56)
	return numberFormat{clock: clock, date: id == 22 || (!clock && (within(14, 17) || within(27, 36) || within(50, 58)))}
}

func (w *workbook) format(style int) numberFormat {
	if style < 0 || style >= len(w.formats) {
		return numberFormat{}
	}
	return w.formats[style]
}

// numberCell writes a date as ISO 8601 and keeps padding. Formats that only group or round are dropped.
func (w *workbook) numberCell(n float64, style int) cell {
	f := w.format(style)
	c := cell{number: n}
	switch {
	case f.clock && n >= 0 && n < 1:
		c.text = w.day(n).Format(time.TimeOnly)
	case f.clock && !f.date && n == 1:
		c.text = "24:00:00"
	case (f.date || f.clock) && n >= 1 && n < 3e6:
		c.text = w.date(n, f.clock)
	default:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', exactDigits, 64), 64)
		c.text = strconv.FormatFloat(rounded, 'f', -1, 64)
		if allDigits(c.text) {
			c.text = f.prefix + strings.Repeat("0", max(0, f.digits-len(c.text))) + c.text
		}
	}
	return c
}

func (w *workbook) day(days float64) time.Time {
	return time.UnixMilli(w.epoch.UnixMilli() + int64(math.Round(days*24*3600*1000))).UTC()
}

func (w *workbook) date(days float64, withClock bool) string {
	if !withClock && days == math.Trunc(days) {
		return w.day(days).Format(time.DateOnly)
	}
	return w.day(days).Format(time.DateTime + ".999")
}

package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// written is a time as someone wrote it, taken apart.
type written struct {
	// date is year, month and day, unless it is unordered.
	date      [3]int
	unordered bool
	// shortYear says that no part has four digits, so that the first may be the year too.
	shortYear bool
	// clock is the rest, as timeparse reads it.
	clock string
}

var (
	weekday   = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |\(?(?:星期|周)[一二三四五六日天]\)?`)
	digitDate = regexp.MustCompile(`^(\d{1,4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d{1,4})(?: ?[日号])?`)
	dayFirst  = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3,9})\.?,?[-/ ]?(\d{4}|\d\d)\b`)
	nameFirst = regexp.MustCompile(`^([a-z]{3,9})\.?[- ](\d\d?)(?:st|nd|rd|th)?,?[- ](\d{4})\b`)
	compact   = regexp.MustCompile(`^((?:19|20|21)\d\d)(\d\d)(\d\d)(?:[t ]?(\d\d)(\d\d)(\d\d)(z|[+-]\d{4})?)?$`)
	unixTime  = regexp.MustCompile(`^(?:(\d{10})(?:\.(\d{1,9}))?|(\d{10})(\d{3}|\d{6}|\d{9}))$`)
	clockForm = regexp.MustCompile(`^(?:t|,? at |,? )?(上午|下午|凌晨|早上|中午|晚上)? ?(\d\d?)` +
		`(?:[:.时点](\d\d?)分?(?::?(\d\d)秒?(?:[.,](\d{1,9}))?)?|([时点]))? ?(am|pm|a\.m\.|p\.m\.|上午|下午)?` +
		` ?(z|utc|gmt)?(?:([+-])(\d\d?)(?::?(\d\d))?(?: [a-z]{3,5})?)?$`)

	spokenClock = strings.NewReplacer("点半", "点30分", "时半", "时30分", "点整", "点", "时整", "时", "点钟", "点")
)

// parseWritten only finds the parts. Whether they make a time is for timeparse to say.
func parseWritten(text string) (w written, ok bool) {
	if len(text) > 100 {
		return w, false
	}
	text = strings.ToLower(norm.NFKC.String(text))
	if text != "" && (!isDigit(text[0]) || strings.ContainsAny(text, "周期")) {
		text = weekday.ReplaceAllString(strings.TrimPrefix(text, "'"), " ")
	}
	text = strings.Join(strings.Fields(strings.TrimSuffix(text, "止")), " ")

	var m []string
	if m = digitDate.FindStringSubmatch(text); m != nil {
		w.date = [3]int{number(m[1]), number(m[2]), number(m[3])}
		w.unordered, w.shortYear = len(m[1]) <= 2, len(m[3]) == 2
		if len(m[1]) == 2 && strings.Contains(m[0], "年") {
			w.date[0], w.unordered = fullYear(w.date[0]), false
		}
		if len(m[1]) == 3 || (w.unordered && len(m[3]) != 2 && len(m[3]) != 4) {
			return w, false
		}
	} else if m = dayFirst.FindStringSubmatch(text); m != nil && month(m[2]) != 0 {
		w.date = [3]int{fullYear(number(m[3])), month(m[2]), number(m[1])}
	} else if m = nameFirst.FindStringSubmatch(text); m != nil && month(m[1]) != 0 {
		w.date = [3]int{number(m[3]), month(m[1]), number(m[2])}
	} else if m = compact.FindStringSubmatch(text); m != nil {
		if m[4] == "" {
			return parseWritten(strings.Join(m[1:4], "-"))
		}
		return parseWritten(strings.Join(m[1:4], "-") + " " + strings.Join(m[4:7], ":") + m[7])
	} else if m = unixTime.FindStringSubmatch(text); m != nil {
		seconds, _ := strconv.ParseInt(m[1]+m[3], 10, 64)
		return parseWritten(time.Unix(seconds, int64(number((m[2] + m[4] + "000000000")[:9]))).UTC().Format(time.RFC3339Nano))
	} else {
		return w, false
	}
	if rest := text[len(m[0]):]; rest != "" {
		w.clock, ok = parseClock(rest)
		return w, ok
	}
	return w, true
}

func parseClock(text string) (string, bool) {
	m := clockForm.FindStringSubmatch(spokenClock.Replace(text))
	if m == nil {
		return "", false
	}
	hour, half := number(m[2]), m[1]+m[7]
	switch half {
	case "":
		if m[3]+m[6] == "" {
			return "", false
		}
	case "am", "a.m.", "上午", "凌晨", "早上":
		if hour > 12 {
			return "", false
		}
		hour %= 12
	case "中午": // from 11 until 2
		if hour < 3 {
			hour += 12
		}
	default:
		if half == "晚上" && (hour == 12 || hour < 5) { // which day's is anyone's guess
			return "", false
		}
		if hour < 12 {
			hour += 12
		}
	}
	clock := fmt.Sprintf(" %02d:%02d:%02d", hour, number(m[3]), number(m[4]))
	if m[5] != "" {
		clock += "." + m[5]
	}
	switch {
	case m[9] != "":
		clock += fmt.Sprintf("%s%02d:%02d", m[9], number(m[10]), number(m[11]))
	case m[8] != "":
		clock += "Z"
	}
	return clock, true
}

// month is 0 for a word that is none.
func month(name string) int {
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), name) {
			return int(m)
		}
	}
	return 0
}

func fullYear(year int) int {
	if year < 100 {
		return 2000 + year
	}
	return year
}

// number reads digits; none at all are 0.
func number(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

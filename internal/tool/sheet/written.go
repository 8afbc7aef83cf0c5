package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// written is a time as someone wrote it, taken apart.
type written struct {
	// date is year, month and day, unless it is unordered.
	date      [3]int
	unordered bool
	// shortYear says that no part has four digits, so that the first may be the year too.
	shortYear bool
	// clock is the time of day and any offset, as timeparse reads them.
	clock string
	// zone is an abbreviation or an IANA name that stands in place of an offset.
	zone string
}

const (
	monthName   = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
	colonedTime = `\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?`
)

var (
	digitDate = regexp.MustCompile(`^(\d{1,4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d{1,4})(?: ?[日号])?`)
	dayFirst  = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3,9})\.?,?[-/ ]?(\d{4}|\d\d)\b`)
	nameFirst = regexp.MustCompile(`^([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?(?:,? |[-/,])(\d{4})\b`)
	yearFirst = regexp.MustCompile(`^(\d{4})[-/ ]([a-z]{3,9})[-/ ](\d\d?)\b`)
	compact   = regexp.MustCompile(`^((?:19|20|21)\d\d)(\d\d)(\d\d)(?:[t ]?(\d\d)(\d\d)(\d\d)(z|[+-]\d{4})?)?$`)
	unixTime  = regexp.MustCompile(`^(?:(\d{10})(?:\.(\d{1,9}))?|(\d{10})(\d{3}|\d{6}|\d{9}))$`)
	clockForm = regexp.MustCompile(`^(?:t|,? at |,? )?(?P<before>上午|下午|凌晨|早上|中午|晚上)? ?(?P<hour>\d\d?)` +
		`(?:[:.时点](?P<minute>\d\d?)分?(?:[:.]?(?P<second>\d\d)秒?` +
		`(?:[.,](?P<fraction>\d{1,9})|:(?P<milli>\d{3}))?)?|(?P<sharp>[时点]))?` +
		` ?(?P<after>am|pm|a\.m\.|p\.m\.|上午|下午)? ?(?P<utc>z|utc|gmt|ut)?` +
		`(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?: [a-z]{3,5}| [+-]\d+)?|` +
		` (?P<zone>[a-z]{2,4}t|msk|[a-z]+/[a-z_/-]+))?$`)

	spokenClock = strings.NewReplacer("点半", "点30分", "时半", "时30分", "点整", "点", "时整", "时", "点钟", "点")
	// plainMarks undoes a word processor's dashes.
	plainMarks = strings.NewReplacer("‐", "-", "‑", "-", "–", "-", "−", "-")
)

// rewrites turn, in order, what common tools print into one of the forms above.
var rewrites = []struct {
	from *regexp.Regexp
	to   string
}{
	// Weekdays, openssl's label, and "the 15th of".
	{regexp.MustCompile(`\(?(?:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|` +
		`(?:星期|周|週|礼拜)[一二三四五六日天])\)?,?`), " "},
	{regexp.MustCompile(`^not ?(?:after|before) ?[=:]|\b(?:the|of)\b|止$`), " "},
	// What follows an offset: the zone's name from JavaScript, mail and Java, and Go's monotonic clock.
	{regexp.MustCompile(`(\dz|[+-]\d\d:?\d\d) ?(?:\(.*\)|\[.*\])$`), "$1"},
	{regexp.MustCompile(` m=[+-][\d.]+$`), ""},
	// The year after the time, from date, openssl, git and Java; and the time before the date, from Notepad.
	{regexp.MustCompile(`^(` + monthName + ` \d\d?|\d\d? ` + monthName + `) (` + colonedTime + `)( \S+)? (\d{4})\b`), "$1 $4 $2$3"},
	{regexp.MustCompile(`^(` + colonedTime + `),? (.+)$`), "$2 $1"},
	// Oracle in Chinese, web servers' logs, DB2, Korean Windows, and digits without their separators.
	{regexp.MustCompile(`^(\d\d?)-(\d\d?)月 ?-(\d{4}|\d\d)\b`), "${3}年${2}月${1}日"},
	{regexp.MustCompile(`^(\d\d/[a-z]{3}/\d{4}):`), "$1 "},
	{regexp.MustCompile(`^(\d{4}-\d\d-\d\d)-(\d\d\.\d\d\.)`), "$1 $2"},
	{regexp.MustCompile(`^(\d{4}\. ?\d\d?\. ?\d\d?)\.( |$)`), "$1 "},
	{regexp.MustCompile(`^(20\d\d)(\d\d)(\d\d)[t ](\d\d?:)`), "$1-$2-$3 $4"},
	{regexp.MustCompile(`^(20\d\d)(\d\d)(\d\d)[t ]?(\d\d)(\d\d)$`), "$1-$2-$3 $4:$5"},
}

// bare drops the invisible characters and the quotes that come with a pasted time or zone.
func bare(text string) string {
	text = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`'"‘’“”`, r) })
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// parseWritten only finds the parts. Whether they make a time is for timeparse to say.
func parseWritten(text string) (written, bool) {
	if text == "" || len(text) > 150 {
		return written{}, false
	}
	text = singleSpaced(strings.ToLower(norm.NFKC.String(bare(Unguard(text)))))
	if w, ok := parseUsual(text); ok {
		return w, true
	}
	text = chineseNumber.ReplaceAllStringFunc(plainMarks.Replace(text), inDigits)
	for _, rewrite := range rewrites {
		text = singleSpaced(rewrite.from.ReplaceAllString(text, rewrite.to))
	}
	return parseUsual(text)
}

// chineseNumber finds the parts of a date such as 二〇三六年九月十五日. A weekday is matched so that its numeral stays.
var chineseNumber = regexp.MustCompile(`(?:星期|周|週|礼拜).|[〇○零一二三四五六七八九十]+[年月日号点时分]`)

var (
	chineseTens = strings.NewReplacer("十一", "1", "十二", "2", "十三", "3", "十四", "4", "十五", "5",
		"十六", "6", "十七", "7", "十八", "8", "十九", "9", "十", "0")
	chineseDigits = strings.NewReplacer("〇", "0", "○", "0", "零", "0", "一", "1", "二", "2", "三", "3", "四", "4",
		"五", "5", "六", "6", "七", "7", "八", "8", "九", "9")
)

func inDigits(part string) string {
	if strings.ContainsAny(part, "期周週拜") {
		return part
	}
	if strings.HasPrefix(part, "十") {
		part = "一" + part
	}
	return chineseDigits.Replace(chineseTens.Replace(part))
}

func parseUsual(text string) (written, bool) {
	w, rest, found := cutDate(text)
	if !found {
		return parseDigitsAlone(text)
	}
	if rest == "" {
		return w, true
	}
	var ok bool
	w.clock, w.zone, ok = parseClock(rest)
	return w, ok
}

// cutDate reads the date that a text begins with, and returns what follows it.
func cutDate(text string) (w written, rest string, found bool) {
	if m := digitDate.FindStringSubmatch(text); m != nil {
		w.date = [3]int{number(m[1]), number(m[2]), number(m[3])}
		w.unordered = len(m[1]) <= 2
		w.shortYear = len(m[3]) == 2
		if len(m[1]) == 2 && strings.Contains(m[0], "年") {
			w.date[0] = fullYear(w.date[0])
			w.unordered = false
		}
		lacksYear := len(m[1]) == 3 || (w.unordered && len(m[3]) != 2 && len(m[3]) != 4)
		return w, text[len(m[0]):], !lacksYear
	}
	if m := dayFirst.FindStringSubmatch(text); m != nil && month(m[2]) != 0 {
		w.date = [3]int{fullYear(number(m[3])), month(m[2]), number(m[1])}
		return w, text[len(m[0]):], true
	}
	if m := nameFirst.FindStringSubmatch(text); m != nil && month(m[1]) != 0 {
		w.date = [3]int{number(m[3]), month(m[1]), number(m[2])}
		return w, text[len(m[0]):], true
	}
	if m := yearFirst.FindStringSubmatch(text); m != nil && month(m[2]) != 0 {
		w.date = [3]int{number(m[1]), month(m[2]), number(m[3])}
		return w, text[len(m[0]):], true
	}
	return written{}, "", false
}

// parseDigitsAlone reads a time without separators, such as 20270301T090000, or a Unix time.
func parseDigitsAlone(text string) (written, bool) {
	if m := compact.FindStringSubmatch(text); m != nil {
		date := strings.Join(m[1:4], "-")
		if m[4] == "" {
			return parseUsual(date)
		}
		return parseUsual(date + " " + strings.Join(m[4:7], ":") + m[7])
	}
	if m := unixTime.FindStringSubmatch(text); m != nil {
		// Only one of each pair of groups has matched.
		seconds, _ := strconv.ParseInt(m[1]+m[3], 10, 64)
		fraction := m[2] + m[4]
		nanoseconds := number((fraction + "000000000")[:9])
		return parseWritten(time.Unix(seconds, int64(nanoseconds)).UTC().Format(time.RFC3339Nano))
	}
	return written{}, false
}

func parseClock(text string) (clock, zone string, ok bool) {
	m := clockForm.FindStringSubmatch(spokenClock.Replace(text))
	if m == nil {
		return "", "", false
	}
	part := func(name string) string { return m[clockForm.SubexpIndex(name)] }
	half := part("before") + part("after")
	if half+part("minute")+part("sharp") == "" { // a number alone is no time
		return "", "", false
	}
	hour, ok := hourOfDay(number(part("hour")), half)
	if !ok {
		return "", "", false
	}
	clock = fmt.Sprintf(" %02d:%02d:%02d", hour, number(part("minute")), number(part("second")))
	if fraction := part("fraction") + part("milli"); fraction != "" {
		clock += "." + fraction
	}
	switch {
	case part("sign") != "":
		return clock + fmt.Sprintf("%s%02d:%02d", part("sign"), number(part("hours")), number(part("minutes"))), "", true
	case part("utc") != "":
		return clock + "Z", "", part("zone") == ""
	}
	return clock, part("zone"), true
}

// hourOfDay counts an hour from midnight, given the word for its half of the day.
func hourOfDay(hour int, half string) (int, bool) {
	switch half {
	case "":
		return hour, true
	case "am", "a.m.", "上午", "凌晨", "早上":
		return hour % 12, hour <= 12
	case "中午": // from 11 until 2
		if hour < 3 {
			hour += 12
		}
		return hour, true
	}
	if half == "晚上" && (hour == 12 || hour < 5) { // which day's is anyone's guess
		return 0, false
	}
	if hour < 12 {
		hour += 12
	}
	return hour, true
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

package cron

import (
	"strconv"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

var (
	monthPhrases = []i18n.Phrase{
		"cron|January", "cron|February", "cron|March", "cron|April", "cron|May", "cron|June",
		"cron|July", "cron|August", "cron|September", "cron|October", "cron|November", "cron|December",
	}
	weekdayPhrases = []i18n.Phrase{
		"cron|Sunday", "cron|Monday", "cron|Tuesday", "cron|Wednesday", "cron|Thursday", "cron|Friday", "cron|Saturday",
	}
	// nthWeekdayPhrases take a weekday, and are in the order of a month's weeks.
	nthWeekdayPhrases = []i18n.Phrase{
		"cron|the first %s", "cron|the second %s", "cron|the third %s", "cron|the fourth %s", "cron|the fifth %s",
	}
)

func figure(n int) i18n.Text { return i18n.Verbatim(strconv.Itoa(n)) }

func yearName(year int) i18n.Text { return i18n.Say("cronyear|%d", year) }

func monthName(month int) i18n.Text { return i18n.Say(monthPhrases[month-1]) }

func dateName(day int) i18n.Text { return i18n.Say("crondate|%s", ordinal(day)) }

// weekdayName takes Sunday as 0 or 7.
func weekdayName(weekday int) i18n.Text { return i18n.Say(weekdayPhrases[weekday%7]) }

func ordinal(n int) i18n.Text {
	if isTeen := n/10 == 1; !isTeen {
		switch n % 10 {
		case 1:
			return i18n.Say("cron|%dst", n)
		case 2:
			return i18n.Say("cron|%dnd", n)
		case 3:
			return i18n.Say("cron|%drd", n)
		}
	}
	return i18n.Say("cron|%dth", n)
}

// Package timeparse reads the instants, durations and rates that people write. It does no I/O and reads no clock.
package timeparse

import (
	"math/big"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const (
	day = 24 * time.Hour
	// MaxDuration is the longest duration that is read.
	MaxDuration = wire.MaxYearsAhead * (365*day + day/4)
	// maxText bounds the work of reading a value.
	maxText = 64
)

var (
	plainUnits = map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day}
	dateUnits  = map[string]time.Duration{"W": 7 * day, "D": day}
	clockUnits = map[string]time.Duration{"H": time.Hour, "M": time.Minute, "S": time.Second}
)

// Duration reads "1h30m", "7d" or ISO 8601, and rounds it up to the millisecond. A day is 24 hours.
func Duration[S ~string](text S) (time.Duration, error) { return duration(string(text)) }

func duration(text string) (time.Duration, error) {
	var total big.Rat
	switch iso, isISO := strings.CutPrefix(text, "P"); {
	case text == "0":
	case text == "" || len(text) > maxText:
		return 0, notDuration(text)
	case strings.HasPrefix(text, "-"):
		return 0, i18n.Errorf("%s is negative; give a length of time such as 30m", problem.Quote(text))
	case isISO:
		date, clock, hasClock := strings.Cut(iso, "T")
		if strings.ContainsAny(date, "YM") {
			return 0, i18n.Errorf("%s has months or years, whose length varies; write days, such as P30D or 30d", problem.Quote(text))
		}
		if iso == "" || (hasClock && clock == "") || !addTerms(&total, date, dateUnits) || !addTerms(&total, clock, clockUnits) {
			return 0, notDuration(text)
		}
	case !addTerms(&total, text, plainUnits):
		return 0, notDuration(text)
	}
	if total.Cmp(big.NewRat(MaxDuration.Milliseconds(), 1)) > 0 {
		return 0, i18n.Errorf("%s is longer than the limit of %d years; give a shorter one", problem.Quote(text), wire.MaxYearsAhead)
	}
	ms := new(big.Int).Quo(total.Num(), total.Denom()).Int64()
	if !total.IsInt() {
		ms++
	}
	return time.Duration(ms) * time.Millisecond, nil
}

func notDuration(text string) error {
	return i18n.Errorf("%s is not a duration; write it like 500ms, 90s, 1h30m, 7d or PT30M", problem.Quote(text))
}

// addTerms adds up numbers with their units, in milliseconds and without overflow.
func addTerms(total *big.Rat, text string, units map[string]time.Duration) bool {
	for text != "" {
		afterNumber := strings.TrimLeft(text, "0123456789.")
		unitEnd := strings.IndexAny(afterNumber+"0", "0123456789")
		unit, known := units[afterNumber[:unitEnd]]
		number, valid := new(big.Rat).SetString(text[:len(text)-len(afterNumber)])
		if !known || !valid {
			return false
		}
		total.Add(total, number.Mul(number, big.NewRat(unit.Milliseconds(), 1)))
		text = afterNumber[unitEnd:]
	}
	return true
}

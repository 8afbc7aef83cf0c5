package timeparse

import (
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// Rate allows Count events in any window of the length Per. The zero Rate is no limit.
type Rate struct {
	Count int
	Per   time.Duration
}

// ParseRate reads "100/s", "20/m", "1000/h" or "5000/d".
func ParseRate(text string) (Rate, error) {
	number, unit, _ := strings.Cut(text, "/")
	count, err := strconv.ParseUint(number, 10, 30)
	per := plainUnits[unit]
	if err != nil || count == 0 || per < time.Second {
		return Rate{}, i18n.Errorf("%s is not a rate; write a whole number from 1 up and a unit, like 100/s, 20/m or 1000/h",
			problem.Quote(text))
	}
	return Rate{Count: int(count), Per: per}, nil
}

package calendar

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const (
	maxDates  = 10_000 // in each list, with ranges written out
	maxYears  = 200
	firstYear = 1970
	lastYear  = 2999
)

// Spec is a calendar as a user writes it.
type Spec struct {
	Extends  string   `json:"extends,omitzero" doc:"The calendar that this one adds to and overrides, such as cn-workdays."`
	Weekdays []string `json:"weekdays,omitzero" doc:"The days worked in an ordinary week: mon, tue, wed, thu, fri, sat, sun. The default is those of the calendar it extends, or mon to fri."`
	Holidays []string `json:"holidays,omitempty" doc:"Days off: dates such as 2027-01-01, or ranges such as 2027-02-05..2027-02-12."`
	Workdays []string `json:"workdays,omitempty" doc:"Extra working days, as dates or ranges."`
	Years    []int    `json:"years,omitempty" doc:"The years whose holidays it lists in full. The default is those in which it lists dates, not counting the days around New Year."`
}

// Check reports the fields that cannot be accepted. It does not follow Extends.
func (s *Spec) Check() error {
	_, err := s.over(plain())
	return err
}

// plain is what lies under a calendar that extends no other.
func plain() *Calendar {
	return &Calendar{week: week{time.Monday: true, time.Tuesday: true, time.Wednesday: true, time.Thursday: true, time.Friday: true}}
}

// over returns the calendar that s makes of base.
func (s *Spec) over(base *Calendar) (*Calendar, error) {
	c := &Calendar{week: base.week, listed: map[date]bool{}, years: map[int]bool{}}
	if err := problem.Join(
		c.setWeek(s.Weekdays),
		c.list("holidays", s.Holidays, false),
		c.list("workdays", s.Workdays, true),
		c.cover(s.Years),
	); err != nil {
		return nil, err
	}
	if s.Weekdays != nil && len(s.Weekdays)+len(s.Workdays) == 0 && s.Extends == "" {
		return nil, problem.Field("weekdays", "the calendar has no working day; name some here or in workdays")
	}
	if len(s.Years) == 0 {
		c.coverListed()
	}
	maps.Copy(c.years, base.years)
	if len(c.years) == 0 { // its only dates are around New Year
		for day := range c.listed {
			c.years[day.midnight().Year()] = true
		}
	}
	for day, working := range base.listed {
		if _, overridden := c.listed[day]; !overridden {
			c.listed[day] = working
		}
	}
	return c, nil
}

func (c *Calendar) setWeek(names []string) error {
	if names == nil {
		return nil
	}
	c.week = week{}
	if len(names) > len(c.week) {
		return problem.Field("weekdays", "has %d entries; name each day once", len(names))
	}
	for i, name := range names {
		day, ok := weekday(name)
		if !ok {
			return problem.Field(fmt.Sprintf("weekdays[%d]", i),
				"%s is not a day; use mon, tue, wed, thu, fri, sat or sun", problem.Quote(name))
		}
		c.week[day] = true
	}
	return nil
}

func weekday(name string) (time.Weekday, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()) || strings.EqualFold(name, day.String()[:3]) {
			return day, true
		}
	}
	return 0, false
}

func (c *Calendar) list(field string, entries []string, working bool) error {
	count := 0
	for i, entry := range entries {
		place := fmt.Sprintf("%s[%d]", field, i)
		first, last, err := span(entry)
		if err != nil {
			return problem.Under(place, err)
		}
		count += int(last-first) + 1
		if count > maxDates {
			return problem.Field(field, "has more than %d days; drop past years, and leave ordinary weekends to weekdays", maxDates)
		}
		for day := first; day <= last; day++ {
			if was, ok := c.listed[day]; ok && was != working {
				return problem.Field(place, "%s is also among the holidays; keep it in one list", day.midnight().Format(time.DateOnly))
			}
			c.listed[day] = working
		}
	}
	return nil
}

// span reads a date, or a range that includes both its ends.
func span(entry string) (first, last date, err error) {
	from, to, isRange := strings.Cut(entry, "..")
	if !isRange {
		to = from
	}
	start, startErr := time.Parse(time.DateOnly, strings.TrimSpace(from))
	end, endErr := time.Parse(time.DateOnly, strings.TrimSpace(to))
	switch {
	case startErr != nil || endErr != nil:
		return 0, 0, problem.Field("",
			"%s is not a date such as 2027-01-01, or a range such as 2027-02-05..2027-02-12", problem.Quote(entry))
	case end.Before(start):
		return 0, 0, problem.Field("", "%s ends before it starts; put the earlier date first", problem.Quote(entry))
	case start.Year() < firstYear || end.Year() > lastYear:
		return 0, 0, problem.Field("", "%s must lie in the years %d to %d", problem.Quote(entry), firstYear, lastYear)
	}
	return dateOf(start), dateOf(end), nil
}

func (c *Calendar) cover(years []int) error {
	if len(years) > maxYears {
		return problem.Field("years", "has more than %d entries; drop past years", maxYears)
	}
	for i, year := range years {
		if year < firstYear || year > lastYear {
			return problem.Field(fmt.Sprintf("years[%d]", i), "must be from %d to %d", firstYear, lastYear)
		}
		c.years[year] = true
	}
	return nil
}

// coverListed covers the years of the listed dates. One year's list often spills into the next or the last
// with its New Year holiday, so the days from 26 December to 10 January vouch for neither.
func (c *Calendar) coverListed() {
	for listed := range c.listed {
		year, month, day := listed.midnight().Date()
		if aroundNewYear := month == time.December && day >= 26 || month == time.January && day <= 10; !aroundNewYear {
			c.years[year] = true
		}
	}
}

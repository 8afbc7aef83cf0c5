package cronimport

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// The indexes of the day fields.
const (
	dayOfMonth = 2
	dayOfWeek  = 4
)

var fieldBounds = [5]struct{ first, last string }{{"0", "59"}, {"0", "23"}, {"1", "31"}, {"1", "12"}, {"0", "6"}}

// applyTimes reads a schedule as Kubernetes does, with the library robfig/cron.
func (s cronJobSpec) applyTimes(j *job, p place, zone string) {
	line := p.at(".schedule").line()
	zoneLine := p.at(".timeZone").line()
	fields := strings.Fields(s.Schedule)
	if len(fields) == 0 {
		j.leaveOut(line, "it has no schedule")
		return
	}
	zone = cmp.Or(s.TimeZone, zone)
	if name, prefixed := strings.CutPrefix(strings.TrimPrefix(fields[0], "CRON_"), "TZ="); prefixed {
		if s.TimeZone != "" && s.TimeZone != name {
			j.notef(zoneLine, "timeZone is dropped for the zone in the schedule")
		}
		zone = name
		zoneLine = line
		fields = fields[1:]
	}
	if len(fields) == 2 && fields[0] == "@every" {
		setEvery(j, line, fields[1])
	} else {
		j.setCron(line, unixExpression(fields))
	}
	if zone != "" || j.schedule.Cron != "" {
		j.setZone(zoneLine, zone)
	}
	if j.schedule.Cron != "" && changesClocks(zone) {
		j.notef(0, "when the clocks change, a fixed time that they skip or repeat runs once, where Kubernetes drops or repeats the run")
	}
}

func changesClocks(name string) bool {
	zone, err := timeparse.Zone(name)
	if err != nil {
		return false
	}
	_, change := time.Now().In(zone).ZoneBounds()
	return !change.IsZero() && time.Until(change) < 366*24*time.Hour
}

func setEvery(j *job, line int, text string) {
	interval, err := time.ParseDuration(text)
	if err != nil {
		j.leaveOut(line, "@every takes a duration such as 1h30m")
	}
	j.schedule.Every = wire.DurationOf(max(interval.Truncate(time.Second), time.Second))
	j.notef(line, "@every keeps its interval, but on a fixed grid, where Kubernetes counts from the job's creation")
}

// unixExpression respells robfig's fields so that Debian's rules pick the same times.
func unixExpression(fields []string) string {
	if len(fields) != len(fieldBounds) {
		return strings.Join(fields, " ")
	}
	for i, field := range fields {
		items := strings.Split(strings.ReplaceAll(field, "?", "*"), ",")
		for k, item := range items {
			if start, step, stepped := strings.Cut(item, "/"); stepped && !strings.ContainsAny(start, "*-") {
				items[k] = start + "-" + fieldBounds[i].last + "/" + step
			}
		}
		fields[i] = strings.Join(items, ",")
		if slices.Contains(items, "*") || slices.Contains(items, "*/1") {
			fields[i] = "*"
		}
	}
	// Either day field may match, unless one is a star. To Debian */2 is a star, and to robfig it is not.
	if fields[dayOfMonth] != "*" && fields[dayOfWeek] != "*" {
		for _, i := range []int{dayOfMonth, dayOfWeek} {
			fields[i] = strings.ReplaceAll(fields[i], "*", fieldBounds[i].first+"-"+fieldBounds[i].last)
		}
	}
	return strings.Join(fields, " ")
}

package console

import (
	"encoding/json"
	"html/template"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/cron"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// cadenceOf says how often a schedule runs, or gives "" if that cannot be read.
func cadenceOf(spec schedule.Spec, language i18n.Language) string {
	if expression, err := cron.Parse(spec.Cron, cron.Dialect(spec.Dialect)); err == nil {
		return expression.Describe(string(language))
	}
	every, err := timeparse.Duration(spec.Every)
	if err != nil || every <= 0 {
		return ""
	}
	p := preferences{Language: language}
	for _, unit := range []struct {
		size  time.Duration
		words func(count int64) string
	}{
		{24 * time.Hour, func(n int64) string { return p.N(n, "Every %.0sday", "Every %s days") }},
		{time.Hour, func(n int64) string { return p.N(n, "Every %.0shour", "Every %s hours") }},
		{time.Minute, func(n int64) string { return p.N(n, "Every %.0sminute", "Every %s minutes") }},
		{time.Second, func(n int64) string { return p.N(n, "Every %.0ssecond", "Every %s seconds") }},
	} {
		if every%unit.size == 0 {
			return unit.words(int64(every / unit.size))
		}
	}
	return p.T("Every %s", p.T("%d ms", every.Milliseconds()))
}

// readingsOf says what each dialect makes of an expression that needs a dialect and has none. It is nil for any other.
func readingsOf(spec schedule.Spec, language i18n.Language) (readings []option) {
	if spec.Dialect != "" || cadenceOf(spec, language) != "" {
		return nil
	}
	for _, dialect := range []cron.Dialect{cron.Spring, cron.Quartz} {
		words := cadenceOf(schedule.Spec{Cron: spec.Cron, Dialect: string(dialect)}, language)
		if words == "" {
			return nil
		}
		readings = append(readings, option{string(dialect), words})
	}
	return readings
}

// forecast is a schedule's next times.
type forecast struct {
	wire.ScheduleTrialResult
	Coming []comingTime
}

type comingTime struct {
	At wire.Time
	// Weekday, Wall and Offset are in the schedule's zone.
	Weekday      time.Weekday
	Wall, Offset string
}

func (v *visit) forecast(document json.RawMessage) (forecast, error) {
	tried, err := v.api.TrySchedule(v.ctx, wire.ScheduleTrial{Document: document})
	if err != nil {
		return forecast{}, err
	}
	f := forecast{ScheduleTrialResult: tried}
	there := v.preferences
	if fieldsOf[schedule.Spec](document).Zone == "" { // a bare interval is the same in every zone
		f.Zone = v.Zone.String()
	} else {
		there.Zone, err = timeparse.Zone(f.Zone)
		if err != nil {
			return f, err
		}
	}
	for _, at := range f.Times {
		f.Coming = append(f.Coming, comingTime{at, at.In(there.Zone).Weekday(), there.Wall(at), there.Offset(at)})
	}
	return f, nil
}

type schedulePreview struct {
	English, Chinese, Calendar string
	Readings                   []option
	Forecast                   forecast
	// Faults say why there are no times yet.
	Faults []wire.FieldError
}

func previewSchedule(v *visit, document json.RawMessage) (template.HTML, error) {
	spec := fieldsOf[schedule.Spec](document)
	p := schedulePreview{
		English:  cadenceOf(spec, i18n.English),
		Chinese:  cadenceOf(spec, i18n.Chinese),
		Calendar: spec.Calendar,
		Readings: readingsOf(spec, v.Language),
	}
	if p.Readings != nil {
		return v.render("schedule-preview", p)
	}
	var err error
	p.Forecast, err = v.forecast(document)
	if err != nil {
		err = withinDocument(err)
		p.Faults = v.faultsOf(err)
		if p.Faults == nil || p.English == "" {
			return "", err
		}
	}
	return v.render("schedule-preview", p)
}

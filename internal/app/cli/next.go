package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/cron"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const mostNextTimes = 10_000

// preview is a call of duly next.
type preview struct {
	dialect                   cron.Dialect
	calendar, after, language string
	count                     int
}

func nextCommand(a *app) *cobra.Command {
	var p preview
	cmd := &cobra.Command{
		Use:   "next EXPR",
		Short: "Say a cron expression in words, and list its coming times",
		Long: `Say a cron expression in words, and list its coming times.

It needs no server, except for the namespace's zone and language, or a calendar that is not built in.`,
		Example: `
duly next '0 9 * * 1-5' --zone Europe/Berlin
duly next '0 0 9 ? * 2' --zone UTC --dialect quartz -n 10
duly next '0 9 * * *' --zone Asia/Shanghai --calendar cn-workdays --after 2026-09-30 --language zh`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error { return p.run(cmd.Context(), a, args[0]) },
	}
	a.zoneFlag(cmd)
	cmd.Flags().Lookup("zone").Usage = "the IANA `ZONE` whose clocks the expression follows (required unless the namespace has one)"
	choiceFlag(cmd, &p.dialect, "dialect", "the `DIALECT`, where readings differ", []cron.Dialect{cron.Unix, cron.Spring, cron.Quartz})
	textFlag(cmd, &p.calendar, "calendar", "only on the working days of the calendar of this `NAME`")
	textFlag(cmd, &p.after, "after", "list the times after this `TIME` (default now)")
	choiceFlag(cmd, &p.language, "language", "the `LANGUAGE` of the words, in place of the namespace's, or else the locale's",
		[]string{"en", "zh"})
	cmd.Flags().IntVarP(&p.count, "count", "n", 5, "list `N` times")
	return cmd
}

func (p preview) run(ctx context.Context, a *app, text string) error {
	zone := a.zone.inForce()
	after := time.Now()
	if zone == nil {
		return usageErrorf("--zone is missing; give an IANA zone, such as Asia/Shanghai or UTC")
	}
	if p.language == "" {
		p.language = string(a.zone.defaults().Language)
	}
	if p.count < 1 || p.count > mostNextTimes {
		return usageErrorf("-n is %d; give a number from 1 to %d", p.count, mostNextTimes)
	}
	expression, err := cron.Parse(text, p.dialect)
	if err != nil {
		return usageErrorf("cron: %w", err)
	}
	if p.after != "" {
		after, err = timeparse.Instant(p.after, zone)
		if err != nil {
			return usageErrorf("--after: %w", err)
		}
	}
	next := func(after time.Time) (time.Time, bool) { return expression.Next(after, zone) }
	var workdays *calendar.Calendar
	if p.calendar != "" {
		workdays, err = a.findCalendar(ctx, p.calendar)
		if err != nil {
			return err
		}
		anyDay := next
		next = func(after time.Time) (time.Time, bool) { return workdays.NextWorking(after, zone, anyDay) }
	}

	times := make([]wire.Time, 0, p.count)
	var uncovered []string
	for at, ok := next(after); ok && len(times) < p.count; at, ok = next(at) {
		times = append(times, wire.Time{Time: at})
		if year := at.In(zone).Year(); !workdays.Covers(year) {
			uncovered = append(uncovered, number(year))
		}
	}
	if err := a.print(times, p.view(expression, times, zone)); err != nil {
		return err
	}
	if len(times) < p.count {
		a.notef("It has no later times.")
	}
	if len(uncovered) > 0 {
		a.notef("Warning: the calendar %s does not cover %s, where it goes by its weekly pattern and knows no holidays.",
			p.calendar, strings.Join(slices.Compact(uncovered), ", "))
	}
	return nil
}

// view puts the expression in words above its times.
func (p preview) view(expression *cron.Expression, times []wire.Time, zone *time.Location) string {
	language := "en"
	onlyWorking := ", on working days of "
	weekdays := strings.Fields("Sun Mon Tue Wed Thu Fri Sat")
	if strings.HasPrefix(cmp.Or(p.language, os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")), "zh") {
		language = "zh"
		onlyWorking = "，仅限此日历的工作日："
		weekdays = strings.Fields("周日 周一 周二 周三 周四 周五 周六")
	}
	words := expression.Describe(language)
	if p.calendar != "" {
		words += onlyWorking + p.calendar
	}
	var rows table
	for _, at := range times {
		local := at.In(zone)
		// The offset tells the two passes of a repeated hour apart.
		rows.add(weekdays[local.Weekday()], local.Format(time.DateTime+" -07:00"), zone.String())
	}
	return linef("%s", words) + rows.flush()
}

// findCalendar asks the server only for a calendar that is not built in.
func (a *app) findCalendar(ctx context.Context, name string) (*calendar.Calendar, error) {
	if builtIn := calendar.BuiltIn(name); builtIn != nil {
		return builtIn, nil
	}
	server := a.client()
	return calendar.Resolve(name, func(name string) (*calendar.Spec, error) {
		definition, err := server.Definition(ctx, wire.KindCalendar, name)
		if p, ok := errors.AsType[*wire.Problem](err); ok && p.Status == http.StatusNotFound {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		var spec calendar.Spec
		if err := json.Unmarshal(definition.Document, &spec); err != nil {
			return nil, fmt.Errorf("read the calendar %s: %w", name, err)
		}
		return &spec, nil
	})
}

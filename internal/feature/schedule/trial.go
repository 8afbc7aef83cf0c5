package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/calendar"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultTrialTimes = 5
	maxTrialTimes     = 100
)

// Try lists when a schedule's next runs would be due. It reads only the fields that set its times, so the rest may be unfinished.
func (s *Service) Try(ctx context.Context, namespace string, trial wire.ScheduleTrial) (wire.ScheduleTrialResult, error) {
	limit := cmp.Or(trial.Limit, defaultTrialTimes)
	if limit < 1 || limit > maxTrialTimes {
		return wire.ScheduleTrialResult{}, problem.Field("limit", "must be from 1 to %d", maxTrialTimes)
	}
	given, err := readTrialDocument(trial.Document)
	if err != nil {
		return wire.ScheduleTrialResult{}, err
	}
	var r field.Reader
	times := readTiming(&r, &given.Spec)
	delay := readDelay(&r, &given.Spec, namespace, given.Name)
	if err := r.Err(); err != nil {
		return wire.ScheduleTrialResult{}, problem.Under("document", err)
	}
	var now int64
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		now = tx.Now()
		times.days, err = workdays.NewFinder(tx).Find(namespace, given.Calendar)
		return err
	})
	if errors.Is(err, calendar.ErrUnknown) {
		return wire.ScheduleTrialResult{}, problem.Field("document.calendar", "%s; save it first, or use cn-workdays", err)
	}
	if err != nil {
		return wire.ScheduleTrialResult{}, err
	}
	return times.upcoming(now, delay, limit), nil
}

// trialDocument is a whole definition, as it may have been read back.
type trialDocument struct {
	wire.Header
	Spec
	Status json.RawMessage `json:"status"`
}

func readTrialDocument(document []byte) (trialDocument, error) {
	var given trialDocument
	if len(document) > 0 {
		if err := strictjson.Decode(document, &given); err != nil {
			return given, problem.Under("document", err)
		}
	}
	isOtherKind := given.Kind != "" && given.Kind != wire.KindSchedule
	if len(document) == 0 || isOtherKind {
		return given, problem.Field("document", "must be a schedule's definition")
	}
	return given, nil
}

// upcoming lists the next due times, and notes the first of their years that the calendar does not cover.
func (t *timing) upcoming(now, delay int64, limit int) wire.ScheduleTrialResult {
	result := wire.ScheduleTrialResult{Zone: t.zone.String(), Times: []wire.Time{}}
	for at := t.nextRun(now - delay); at != never && len(result.Times) < limit; at = t.nextRun(at) {
		result.Times = append(result.Times, wire.UnixMilli(at+delay))
		year := time.UnixMilli(at).In(t.zone).Year()
		if result.UncoveredYear == 0 && !t.days.Covers(year) {
			result.UncoveredYear = year
		}
	}
	return result
}

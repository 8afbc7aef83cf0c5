package schedule

import (
	"maps"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

var payloadVariables = []string{"business_date", "planned_at", "shard", "shards"}

// payloadMaker gives the payloads of a plan's tasks. Like its plan, it serves one transaction.
type payloadMaker struct {
	// template is nil if every task has the same payload.
	template *expr.Document
	zone     *time.Location

	// payload and fault are those of the last task, whose run was planned at madeFor. The shards of a run often share them.
	payload []byte
	fault   i18n.Text
	madeFor time.Time
}

func readPayload(r *field.Reader, source []byte, shards int, zone *time.Location) payloadMaker {
	if source == nil {
		return payloadMaker{}
	}
	template, err := expr.CompileDocument(source, payloadVariables)
	if err != nil {
		r.Check("payload", err)
		return payloadMaker{}
	}
	if !template.IsConstant() {
		r.Add(checkPayload(source, shards))
		return payloadMaker{template: template, zone: zone}
	}
	// Escaped braces do not count towards the limits.
	payload, err := template.JSON(nil)
	r.Check("payload", err)
	r.Add(checkPayload(payload, shards))
	return payloadMaker{payload: payload}
}

func checkPayload(payload []byte, shards int) error {
	var r field.Reader
	if len(payload)*shards > maxRunBytes {
		r.Fail("payload", "comes to more than %d MiB over all shards; send a reference to the data instead", maxRunBytes>>20)
	}
	r.Add(task.CheckJSON("payload", payload))
	return r.Err()
}

// checkPlaceholders refuses a variable that is written as other tools write theirs, in any string of a payload.
func checkPlaceholders(value any) error {
	var items []any
	switch value := value.(type) {
	case string:
		return expr.CheckForeign(value, expr.InSchedule)
	case []any:
		items = value
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			items = append(items, value[name])
		}
	}
	for _, item := range items {
		if err := checkPlaceholders(item); err != nil {
			return err
		}
	}
	return nil
}

// of returns a task's payload, or else why it can have none.
func (m *payloadMaker) of(run *wire.RunFacts) (payload []byte, fault i18n.Text) {
	if m.template == nil {
		return m.payload, m.fault
	}
	sameAsLast := m.madeFor.Equal(run.PlannedAt.Time) && !m.template.Uses("shard")
	if sameAsLast {
		return m.payload, m.fault
	}
	payload, err := m.render(run)
	if err != nil {
		fault = target.PrintableText(i18n.Say("its payload cannot be made; mend the schedule, and then backfill this run: %s", err))
	}
	m.payload = payload
	m.fault = fault
	m.madeFor = run.PlannedAt.Time
	return payload, fault
}

func (m *payloadMaker) render(run *wire.RunFacts) ([]byte, error) {
	payload, err := m.template.JSON(expr.Vars{
		"business_date": run.BusinessDate,
		"planned_at":    run.PlannedAt.In(m.zone),
		"shard":         run.Shard,
		"shards":        run.Shards,
	})
	if err != nil {
		return nil, err
	}
	if err := checkPayload(payload, run.Shards); err != nil {
		return nil, err
	}
	return payload, nil
}

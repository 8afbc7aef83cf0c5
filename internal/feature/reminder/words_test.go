package reminder

import (
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

func TestAStepsReasonHasACodeAndIsInTheReadersLanguage(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		chinese := i18n.WithReader(t.Context(), i18n.Chinese)
		w.steps(`{"before": "7d"}, {"before": "1d"}`)
		w.set(forLin("a", "05 12:00"))
		shown, err := w.reminders.Finish(chinese, w.Caller.Actor, "a", wire.ReminderDone)
		w.Must(err)
		passed, stopped := shown.Steps[0], shown.Steps[1]
		if passed.ReasonCode != "reminder.passed_when_set" || passed.Reason != "设置提醒时已过了这一步的时间" {
			t.Errorf("the first step is %+v", passed)
		}
		if stopped.ReasonCode != "reminder.finished" || !strings.HasSuffix(stopped.Reason, "标记为已完成") {
			t.Errorf("the second step is %+v", stopped)
		}
		if english := w.get("a").Steps[1].Reason; !strings.HasPrefix(english, "the reminder was marked done by ") {
			t.Errorf("another reader is told %q", english)
		}
	})
}

func TestRefusalsChecksAndTheFunnelAreInTheReadersLanguage(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		chinese := i18n.WithReader(t.Context(), i18n.Chinese)
		w.steps(`{"before": "1d", "at": "09:00"}, {"overdue": "2h"}`)
		given := forLin("a", "05 12:00")
		given.To = wire.To("nobody")
		want := wire.FieldError{Field: "to[0]", Code: "reminder.unknown_contact", Message: `联系人 "nobody" 不存在；请先定义，或在此处用对象描述此人`}

		_, _, err := w.reminders.Set(chinese, w.Caller.Actor, given.ID, given, false)
		if got := problem.FieldErrors(i18n.Chinese, err); !slices.Equal(got, []wire.FieldError{want}) {
			t.Errorf("the refusal is %+v", got)
		}
		check, err := w.reminders.CheckBatch(chinese, w.Caller.Actor, wire.ReminderBatch{Reminders: []wire.NewReminder{given}})
		w.Must(err)
		if got := check.Items[0].Errors; !slices.Equal(got, []wire.FieldError{want}) {
			t.Errorf("the check finds %+v", got)
		}

		for reader, want := range map[i18n.Language]string{
			i18n.English: "before 1d at 09:00, overdue 2h",
			i18n.Chinese: "到期前 1d 的 09:00, 逾期 2h",
		} {
			funnel, err := w.reminders.Funnel(i18n.WithReader(t.Context(), reader), "default", "p", wire.FunnelQuery{})
			w.Must(err)
			if got := funnel.Steps[0].Name + ", " + funnel.Steps[1].Name; got != want {
				t.Errorf("the funnel has %q, want %q", got, want)
			}
		}
	})
}

func TestOnlyTheCodeTellsThatATaskWasReplanned(t *testing.T) {
	for stored, want := range map[string]bool{
		codeReplanned.Text().Stored():                                        true,
		i18n.Verbatim(codeReplanned.Text().String()).Stored():                false,
		i18n.Join("%s; %s", codeReplanned.Text(), reasonSnoozed(0)).Stored(): false,
	} {
		record := new(task.Record)
		record.Reason = i18n.FromStored(stored)
		if wasReplanned(record) != want {
			t.Errorf("%s should give %t", stored, want)
		}
	}
}

package task_test

import (
	"context"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func (f fixture) chineseReader() context.Context { return i18n.WithReader(f.T.Context(), i18n.Chinese) }

func (f fixture) getInChinese(id string) wire.Task {
	f.T.Helper()
	found, err := f.Tasks.Get(f.chineseReader(), f.Caller.Namespace, id)
	f.Must(err)
	return found
}

// expectReason reads a task in both languages.
func (f fixture) expectReason(id, code, english, chinese string) {
	f.T.Helper()
	if got := f.Get(id); got.Reason != english || got.ReasonCode != code {
		f.T.Errorf("the reason of %s is %q (%s), want %q (%s)", id, got.Reason, got.ReasonCode, english, code)
	}
	if got := f.getInChinese(id); got.Reason != chinese || got.ReasonCode != code {
		f.T.Errorf("the reason of %s is %q (%s), want %q (%s)", id, got.Reason, got.ReasonCode, chinese, code)
	}
}

func TestAReasonHasOneCodeAndEachReadersWords(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.AddMany("t", "a", 2)
		attempt := &task.Attempt{Outcome: wire.OutcomeUnknown, Detail: i18n.Of(store.ErrUnavailable)}
		f.step("a0", task.Step{Attempt: attempt, Entry: task.Entry{RunAt: f.DB.Now() + 1000, Unknown: true}})
		f.expectReason("a0", "task.waiting_for_retry",
			"waiting to be tried again (unknown: the store is unavailable)", "等待重试（结果未知：存储暂时不可用）")
		if got := f.getInChinese("a0").Attempts[0]; got.Detail != "存储暂时不可用" || got.DetailCode != "store.unavailable" {
			t.Errorf("the attempt is %+v", got)
		}

		// The language of whoever makes a change is not stored.
		_, err := f.Tasks.Cancel(f.chineseReader(), f.Call("a0"))
		f.Must(err)
		f.expectReason("a0", "task.cancelled",
			"cancelled by tester; the outcome of an earlier attempt is unknown, so it may have been delivered",
			"被 tester 取消；此前有一次尝试结果未知，因此可能已经送达")

		f.end("a1", wire.Dead)
		f.expectReason("a1", "", "by the test", "by the test")
		_, err = f.Tasks.Cancel(t.Context(), f.Call("a1"))
		f.Must(err)
		f.expectReason("a1", "task.dismissed",
			"dismissed by tester when it was dead: by the test", "被 tester 忽略，此前已失败：by the test")
	})
}

func TestChangesAndRefusalsAreInTheReadersLanguage(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		request := wire.NewTask{ID: "a", Target: "t", After: "1h"}
		f.Add(request)
		edited, err := f.Tasks.Edit(f.chineseReader(), f.Call("a"), wire.TaskEdit{Payload: []byte("1"), Priority: wire.High})
		f.Must(err)
		if got := edited.Changes[0]; got.Detail != "修改了载荷；优先级改为高" || got.DetailCode != "task.payload_changed" {
			t.Errorf("the change is %+v", got)
		}
		if got := f.Get("a").Changes[0].Detail; got != "new payload; priority high" {
			t.Errorf("the change is %q", got)
		}

		repeated, _, err := f.Tasks.Create(i18n.Chinese, f.Caller, request)
		f.Must(err)
		if got := repeated.Changes[0].Detail; got != edited.Changes[0].Detail {
			t.Errorf("a repeated request shows the change as %q", got)
		}

		_, err = f.Tasks.Retry(t.Context(), f.Call("a"))
		refusal, isProblem := problem.As(err)
		if !isProblem {
			t.Fatalf("retrying a scheduled task gives %v", err)
		}
		const want = `无法重试任务 "a"，它的状态是“等待中”；它仍在等待，可以修改、立即执行或取消`
		if got := refusal.In(i18n.Chinese); got.Detail != want || got.Code != "task.wrong_state" {
			t.Errorf("the refusal is %+v", got)
		}

		check, err := f.Tasks.CheckBatch(f.chineseReader(), f.Caller, wire.TaskBatch{Tasks: []wire.NewTask{{After: "1h"}}})
		f.Must(err)
		if got := check.Items[0].Errors[0]; got.Message != "必填；请填写要投递到的目标" || got.Code != "task.target_required" {
			t.Errorf("the fault is %+v", got)
		}
	})
}

func TestErasingRemovesWhatATextQuotes(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Add(wire.NewTask{ID: "a", Target: "t", Payload: []byte(`"private"`)})
		quoting := i18n.Say("cancelled by %s", "private")
		f.step("a", task.Step{
			Ending:  task.Ending{End: wire.Dead, Reason: quoting},
			Attempt: &task.Attempt{Outcome: wire.OutcomeRefused, Detail: quoting},
		})
		f.Must(f.DB.Write(t.Context(), func(tx *store.Tx) error {
			j, err := f.Tasks.Begin(tx)
			if err != nil {
				return err
			}
			records, err := task.LoadByIDs(tx, f.Caller.Namespace, []string{"a"})
			if err != nil {
				return err
			}
			j.Erase(records, func(*task.Record) bool { return true })
			return j.Write()
		}))
		f.expectReason("a", "task.erased", "erased, since its item can no longer be read", "对应的条目已无法读取，内容已清除")
		got := f.Get("a")
		if got.Payload != nil || got.Attempts[0].Detail != got.Reason || got.Changes[0].Detail != "" {
			t.Errorf("the task is %+v", got)
		}
	})
}

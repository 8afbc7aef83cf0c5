package scan

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func TestFindingsAreWordedForTheirReader(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"action": {"digest": {"via": "t", "to": "{{ item.owner }}", "line": "{{ key }}"}}`)
		w.put("a", row{"owner": "ann"})
		w.put("b", row{"owner": ""})
		w.run("complete 2 2 1 0 1 0")
		chinese := i18n.WithReader(t.Context(), i18n.Chinese)
		findingOf := func(ctx context.Context, key string) wire.Finding {
			list, err := w.scans.Findings(ctx, "default", "s", wire.FindingQuery{Key: key}, wire.Page{})
			w.Must(err)
			return list.Items[0]
		}

		if f := findingOf(t.Context(), "a"); f.Reason != "it matched, and had not been acted on" || f.ReasonCode != "scan.first_match" {
			t.Errorf("in English: %+v", f)
		}
		if f := findingOf(chinese, "a"); f.Reason != "命中规则，且尚未处理过" || f.ReasonCode != "scan.first_match" {
			t.Errorf("in Chinese: %+v", f)
		}
		if f := findingOf(chinese, "b"); !strings.HasPrefix(f.Error, "to：没有指定任何接收人") || f.ErrorCode != "scan.recipient_empty" {
			t.Errorf("the failed item: %+v", f)
		}

		e, err := w.scans.Explain(chinese, "default", "s", wire.ExplainQuery{Key: "b"})
		w.Must(err)
		if want := "尚未处理过。上次运行处理它时失败：" + e.Finding.Error + "。现在运行仍会同样失败。"; e.Reason != want {
			t.Errorf("it is explained as %q, want %q", e.Reason, want)
		}
	})
}

func TestWhyARunStoppedIsWordedForItsReader(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.scan(`"page_size": 1, ` + keyAsTask)
		w.fill("a b")
		w.failAfter("a")
		if r := w.run("partial 1 1 1 0 0 0"); r.StoppedBecause != "reading failed at page 2: the page is broken" {
			t.Errorf("in English: %q", r.StoppedBecause)
		}
		runs, err := w.scans.Runs(i18n.WithReader(t.Context(), i18n.Chinese), "default", "s", wire.Page{})
		w.Must(err)
		if got := runs.Items[0].StoppedBecause; got != "读取第 2 页时失败：the page is broken" {
			t.Errorf("in Chinese: %q", got)
		}
	})
}

// Nodes of release 1.0.0 store a wire.Finding, and read the same rows during an upgrade.
func TestAStoredFindingHasTheKeysOfTheRelease(t *testing.T) {
	released := wire.Finding{
		ID: 1, Run: 2, Key: "k", FoundAt: wire.UnixMilli(3), Decision: wire.DecisionFailed, Reason: "why", Error: "broken", Version: 4,
		Level: "high", Change: changed, ItemVersion: "v", Link: "link", Values: []byte(`{"n":1}`), Diff: "diff", Erased: true,
		Judgement: []byte(`{"risk":"low"}`), JudgementError: "slow", Task: "task", Reminder: "reminder", To: []string{"ann"},
		People: []wire.Recipient{{Name: "ann"}}, Line: "line", Action: []byte(`{"id":"x"}`),
	}
	stored, err := json.Marshal(released)
	if err != nil {
		t.Fatal(err)
	}
	var f finding
	if err := json.Unmarshal(stored, &f); err != nil {
		t.Fatal(err)
	}
	if shown := f.show(i18n.Chinese); !reflect.DeepEqual(shown, released) {
		t.Errorf("it is shown as %+v", shown)
	}
	if encoded, err := f.encode(); err != nil || encoded != string(stored) {
		t.Errorf("it is stored as %s, want %s; %v", encoded, stored, err)
	}
}

package alert

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func TestAChineseAlertGivesItsCauseInChinese(t *testing.T) {
	const chinese, english = "原因：它的运行等待名称或标签为 gpu 的在线节点", "its run is waiting, since no live node"
	each(t, func(t *testing.T, f *fixture) {
		f.save(wire.KindAlert, DefaultName, `{"via": "chat", "language": "zh"}`)
		f.only(wire.MetricRunOverdue)
		f.save(wire.KindSchedule, "report", `{"every": "1m", "target": "orders", "nodes": ["gpu"]}`)
		f.pass(time.Minute)
		f.Must(f.schedules.Tick(t.Context()))

		messages := f.after(0)
		if len(messages) != 1 || !strings.Contains(messages[0].Body, chinese) {
			t.Fatalf("the messages are %+v", messages)
		}
		if listed := messages[0].Firings[0]; !strings.HasPrefix(listed.Detail, english) {
			t.Errorf("programs are sent %+v", listed)
		}

		var firings []wire.Firing
		f.Must(f.DB.Read(i18n.WithReader(t.Context(), i18n.Chinese), func(tx *store.Tx) (err error) {
			firings, err = f.alerts.Firing(tx, wire.DefaultNamespace)
			return err
		}))
		if len(firings) != 1 || !strings.Contains(firings[0].Message, chinese) {
			t.Errorf("a Chinese reader is shown %+v", firings)
		}
	})
}

func TestAFiringThatTheFirstReleaseStoredKeepsItsWords(t *testing.T) {
	const stored = `{"subject":{"kind":"Target","name":"orders"},"figures":{"value":1,"threshold":0,"detail":"HTTP 500"},` +
		`"seen_at":1,"untold":"chat: no answer"}`
	var f firing
	if err := json.Unmarshal([]byte(stored), &f); err != nil {
		t.Fatal(err)
	}
	again, err := json.Marshal(f)
	if err != nil || string(again) != stored || f.Figures.Detail.String() != "HTTP 500" {
		t.Errorf("it is read as %+v, and stored as %s: %v", f, again, err)
	}
}

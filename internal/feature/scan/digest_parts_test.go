package scan

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// weComBytes is the most that one message of WeCom's holds.
const weComBytes = 2048

const toGroup = `"action": {"digest": {"via": "group", "title": "{{ count }} 份合同", "line": "{{ item.text }}"}}`

func (w *world) putContracts(count int) (lines []string) {
	for i := range count {
		text := fmt.Sprintf("客户 %03d 的合同即将到期，请尽快联系续签", i)
		w.put(fmt.Sprintf("c%03d", i), row{"text": text})
		lines = append(lines, "- "+text)
	}
	return lines
}

// takeMessages returns those sent since the last call, in the order of their parts.
func (w *world) takeMessages() (messages []wire.Message) {
	w.edit(func() {
		for _, d := range w.sent {
			var m wire.Message
			w.Must(json.Unmarshal(d.Payload, &m))
			messages = append(messages, m)
		}
		w.sent = nil
	})
	slices.SortStableFunc(messages, func(a, b wire.Message) int { return a.Part - b.Part })
	return messages
}

func (w *world) expectLines(messages []wire.Message, limit int, want []string) {
	w.T.Helper()
	var got []string
	for _, m := range messages {
		if size := len(m.Title + "\n" + m.Body); size > limit {
			w.T.Errorf("a message has %d bytes", size)
		}
		got = append(got, strings.Split(m.Body, "\n")...)
	}
	if !slices.Equal(got, want) {
		w.T.Fatalf("%d messages have the lines %q, want %q", len(messages), got, want)
	}
}

func TestALongDigestGoesInPartsThatFailByThemselves(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.DefineChat("group", weComBytes)
		w.scan(toGroup)
		lines := w.putContracts(60)
		accept := w.Answer
		w.Answer = func(ctx context.Context, name string, d target.Delivery) target.Outcome {
			outcome := accept(ctx, name, d)
			if strings.Contains(string(d.Payload), "(2/2)") && w.DB.Now()%day.Milliseconds() < 1500 { // in the first run
				outcome.Kind = wire.OutcomeRefused
			}
			return outcome
		}
		w.run("complete 60 60 32 0 28 0")
		first := w.takeMessages()
		w.expectLines(first, weComBytes, lines)
		if first[0].Title != "60 份合同 (1/2)" || first[1].Title != "60 份合同 (2/2)" || w.Ledger().Dead != 1 {
			t.Fatalf("the titles are %q and %q, and the ledger is %+v", first[0].Title, first[1].Title, w.Ledger())
		}
		w.run("complete 60 60 28 32 0 0")
		w.expectLines(w.takeMessages(), weComBytes, strings.Split(first[1].Body, "\n"))
		w.run("complete 60 60 0 60 0 0")
		w.expectSent()
	})
}

func TestNoLineIsShortened(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("group")
		w.scan(toGroup)
		lines := w.putContracts(maxLines + 1)
		lines[0] = "- " + strings.Repeat("长", 10_000)
		w.put("c000", row{"text": lines[0][2:]})
		w.put("huge", row{"text": strings.Repeat("x", maxLineBytes+1)})
		w.run("complete 202 202 201 0 1 0")
		messages := w.takeMessages()
		const partial = "This scan was partial: not everything could be checked, so there may be more.\n\n"
		for i := range messages {
			messages[i].Body = strings.TrimPrefix(messages[i].Body, partial)
		}
		w.expectLines(messages, maxBodyBytes, lines)
		if failed := w.findings(wire.FindingQuery{Decision: "failed"}); !strings.Contains(failed[0].Error, "64 KiB") {
			t.Errorf("%+v", failed)
		}
	})
}

func TestALineThatIsLongerThanAMessageGoesWhole(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.DefineChat("group", weComBytes)
		w.scan(toGroup)
		w.put("a", row{"text": strings.Repeat("长", 2000)})
		w.put("b", row{"text": "短"})
		w.run("complete 2 2 2 0 0 0")
		var bodies string
		for _, m := range w.takeMessages() {
			bodies += m.Body
		}
		if strings.Count(bodies, "长") != 2000 || strings.Count(bodies, "短") != 1 {
			t.Fatalf("the messages say %q", bodies)
		}
	})
}

// Release 1.0.0 made one task of up to 200 lines, whatever the channel.
func TestADigestThatWasMadeWholeIsSentWhole(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.DefineChat("group", 1<<20, `"paused": true`)
		w.scan(toGroup)
		lines := w.putContracts(60)
		w.run("complete 60 60 60 0 0 0")
		w.Must(w.DB.Read(t.Context(), func(tx *store.Tx) error {
			terms, err := store.Column[string](tx, `SELECT terms FROM tasks WHERE id LIKE $1`, task.DerivedPrefix+"digest:%")
			if len(terms) != 1 || strings.Contains(terms[0], `"part"`) {
				t.Errorf("the waiting tasks have the terms %q", terms)
			}
			return err
		}))
		w.DefineChat("group", weComBytes, `"paused": false`)
		w.settle()
		w.expectLines(w.takeMessages(), weComBytes, lines)
	})
}

func TestAChineseNamespacesDigestHoldsNoEnglish(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.SetLocale(i18n.Chinese, "")
		w.DefineChat("group", weComBytes)
		w.scan(`"page_size": 1, ` + toGroup)
		w.putContracts(60)
		w.failAfter("c000")
		w.run("partial 1 1 1 0 0 0")
		w.failAfter("none")
		w.run("complete 59 59 59 0 0 0")
		var text string
		for _, m := range w.takeMessages() {
			text += m.Title + m.Body
		}
		judged := []finding{
			{Line: "甲", Judgement: []byte(`{"紧急": true, "已回复": false}`)},
			{Line: "乙", JudgementError: i18n.Verbatim("timed out")},
		}
		s, err := w.scans.find(t.Context(), "default", "s")
		w.Must(err)
		text += s.wordDigest(new(ActionData), nil, judged, addressee{language: i18n.Chinese}, "标题").Body
		for _, words := range []string{"（不完整）", "（补充）（2/2）", "已回复：否；紧急：是", "未取得模型判断"} {
			if !strings.Contains(text, words) {
				t.Errorf("%s is missing", words)
			}
		}
		if english := regexp.MustCompile(`[A-Za-z]+`).FindString(text); english != "" {
			t.Errorf("%q is in %q", english, text)
		}
	})
}

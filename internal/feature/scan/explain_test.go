package scan

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

func (w *world) explain(key string) wire.Explanation {
	w.T.Helper()
	e, err := w.scans.Explain(w.T.Context(), "default", "s", wire.ExplainQuery{Key: key})
	w.Must(err)
	return e
}

func TestExplainGivesTheValuesAndTheFalsePart(t *testing.T) {
	eachCRM(t, func(t *testing.T, w *world, db *userdbtest.Database) {
		db.Run("INSERT INTO customers VALUES (3, 'open', 0)")
		w.Must(w.try(wire.KindScan, "s", `"source": "crm", "key": "id", "query": "SELECT * FROM customers WHERE score > 0",
			"when": "item.score > 2 && item.status != 'closed'", "action": {"target": "t"}`))
		want := wire.Explanation{
			Key: "2", Matches: new(false), Presence: wire.ItemPresent, Values: []byte(`{"id":2,"score":9,"status":"closed"}`),
			Reason: `It has not been acted on. ` +
				`It does not match, since this is false: item.status != "closed" (item.status = "closed").`,
			FalseParts: []wire.FalsePart{{Condition: `item.status != "closed"`,
				Operands: []wire.Operand{{Expression: "item.status", Value: `"closed"`}}}},
		}
		if diff := cmp.Diff(want, w.explain("2")); diff != "" {
			t.Error(diff)
		}
		e := w.explain("3")
		if e.Presence != wire.ItemAbsent || e.Values != nil || !strings.Contains(e.Reason, "The query does not return it") {
			t.Errorf("the row that the query leaves out: %+v", e)
		}
	})
}

func TestExplainGivesTheErrorOfEachKindOfAction(t *testing.T) {
	for name, action := range map[string]string{
		"task":     `{"target": "t"}`,
		"digest":   `{"digest": {"via": "t", "to": "{{ item.owner }}", "line": "{{ key }}"}}`,
		"reminder": `{"reminder": {"policy": "p", "due_at": "2027-03-01T01:00:00Z", "to": {"name": "{{ item.owner }}"}, "title": "x"}}`,
	} {
		for _, outcome := range []wire.Outcome{wire.OutcomeFailed, wire.OutcomeRefused} {
			t.Run(name+" "+string(outcome), func(t *testing.T) {
				eachWorld(t, func(t *testing.T, w *world) {
					w.Answer = func(_ context.Context, _ string, d target.Delivery) target.Outcome {
						if strings.Contains(string(d.Payload), `"li"`) {
							return target.Outcome{Kind: outcome, Detail: i18n.Verbatim("the owner is unknown"), TaskOnly: true}
						}
						return target.Outcome{Kind: wire.OutcomeAccepted}
					}
					w.Must(w.try(wire.KindPolicy, "p", `"steps": [{"before": "0s", "via": "t"}]`))
					w.put("a", row{"owner": "li"})
					w.put("b", row{"owner": "wu"})
					w.scan(`"action": ` + action)
					_, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{})
					w.Must(err)
					w.settle()
					w.clock.Step(time.Hour)
					w.settle()
					e := w.explain("a")
					if !strings.HasSuffix(e.ActionError, "the owner is unknown") || !strings.HasSuffix(e.Reason, e.ActionError) {
						t.Errorf("the item that failed: %+v", e)
					}
					if e := w.explain("b"); e.ActionError != "" || !e.Acted {
						t.Errorf("the item that went out: %+v", e)
					}
				})
			})
		}
	}
}

func TestExplainShowsNothingOfAHiddenItem(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Answer = func(_ context.Context, _ string, d target.Delivery) target.Outcome {
			return target.Outcome{Kind: wire.OutcomeRefused, Detail: i18n.Verbatim(string(d.Payload)), TaskOnly: true}
		}
		w.traits.Exact = false
		w.put("a", row{"title": "merger"})
		w.scan(`"when": "item.title != ''", "action": {"target": "t"}`)
		_, _, err := w.scans.Run(t.Context(), w.Caller.Actor, "s", wire.ScanRunRequest{})
		w.Must(err)
		w.settle()
		if e := w.explain("a"); !strings.Contains(e.ActionError, "merger") || !strings.Contains(string(e.Finding.Values), "merger") {
			t.Fatalf("before it is hidden: %+v", e)
		}
		w.put("a", row{"title": "merger", "hidden": true})
		e := w.explain("a")
		text, err := wire.Marshal(e)
		w.Must(err)
		if strings.Contains(string(text), "merger") || e.Presence != wire.ItemHidden || !e.Finding.Erased {
			t.Errorf("once it is hidden: %s", text)
		}
	})
}

package target_test

import (
	"slices"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

var ofRun = target.Delivery{Run: &wire.RunFacts{Schedule: "日结", PlannedAt: wire.UnixMilli(1500), BusinessDate: "1969-12-31", Shard: 2,
	Shards: 4}}

func TestAMessageCarriesItsRun(t *testing.T) {
	want := append(target.Delivery{}.Headers(), []target.Header{
		{"duly-schedule", "日结"}, {"duly-planned-at", "1970-01-01T00:00:01.500Z"}, {"duly-business-date", "1969-12-31"},
		{"duly-shard", "2/4"},
	}...)
	if got := ofRun.Headers(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestExpressionsSeeTheRun(t *testing.T) {
	template, err := target.NewTemplate("key", "{{ run == nil }} {{ run?.business_date }} {{ run?.shard }}")
	if err != nil {
		t.Fatal(err)
	}
	for want, delivery := range map[string]target.Delivery{"false 1969-12-31 2": ofRun, "true  ": {}} {
		if got, err := template.Render(delivery); got != want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

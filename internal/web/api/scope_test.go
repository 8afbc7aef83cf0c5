package api

import (
	"reflect"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/wire"
)

func TestAScopedStatusHasOnlyItsOwnAlerts(t *testing.T) {
	firing := func(kind, name, via string) wire.Firing {
		return wire.Firing{Subject: wire.AlertSubject{Kind: kind, Name: name}, ToldVia: via, Untold: via}
	}
	got := statusWithin(&scope.Scope{Targets: map[string]int64{"a": 1}, Policies: map[string]int64{"p": 2}}, wire.Status{
		Alerts: []wire.Firing{
			firing("Target", "a", "chat"), firing("Target", "p", "chat"), firing("Policy", "p", "chat"),
			firing("Scan", "a", "chat"), firing("Store", "", "chat"),
		},
		Warnings: []wire.Warning{{Kind: wire.KindSchedule, Name: "a"}, {Kind: wire.KindTarget, Name: "a"}},
	})
	want := wire.Status{
		Alerts:   []wire.Firing{firing("Target", "a", ""), firing("Policy", "p", "")},
		Warnings: []wire.Warning{{Kind: wire.KindTarget, Name: "a"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

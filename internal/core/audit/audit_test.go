package audit_test

import (
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestEachFilterPicksItsEntriesPageByPage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		db := storetest.Open(t, kind(t), new(storetest.Clock))
		err := db.Write(t.Context(), func(tx *store.Tx) error {
			for _, e := range [][4]string{
				{"default", "Target", "a", "1"}, {"default", "Scan", "a", "2"},
				{"other", "Target", "a", "3"}, {"default", "Target", "b", "4"},
			} {
				actor := audit.Actor{Namespace: e[0], Name: "keeper of " + e[1]}
				audit.Record(tx, actor, audit.Entry{Kind: e[1], Name: e[2], Detail: i18n.Verbatim(e[3])})
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for query, want := range map[wire.AuditQuery]string{
			{}: "421", {Kind: "target"}: "41", {Name: "a"}: "21", {Kind: "TARGET", Name: "a"}: "1", {Kind: "Scan", Name: "b"}: "",
			{Actor: "keeper of Target"}: "41", {Actor: "keeper of Target", Name: "a"}: "1", {Actor: "keeper of Scan", Kind: "Target"}: "",
		} {
			var got string
			for page, more := (wire.Page{Limit: 1}), true; more; more = page.Cursor != "" {
				list, err := audit.List(t.Context(), db, "default", query, page)
				if err != nil {
					t.Fatal(err)
				}
				for _, e := range list.Items {
					got += e.Detail
				}
				page.Cursor = list.Next
			}
			if got != want {
				t.Errorf("%+v picked %q, want %q", query, got, want)
			}
		}
	})
}

func TestOnlyOldFailedSignInsArePruned(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		clock := new(storetest.Clock)
		db := storetest.Open(t, kind(t), clock)
		for _, age := range []string{"old", "new"} {
			clock.Step(2 * time.Hour)
			if err := db.Write(t.Context(), func(tx *store.Tx) error {
				audit.Record(tx, audit.Actor{Namespace: "default"}, audit.Entry{Action: audit.FailedSignIn, Name: age + " failure"})
				audit.Record(tx, audit.Actor{Namespace: "default"}, audit.Entry{Action: "sign in", Name: age + " success"})
				return nil
			}); err != nil {
				t.Fatal(err)
			}
		}
		if more, err := audit.Prune(t.Context(), db, time.Hour); more || err != nil {
			t.Fatal(more, err)
		}
		list, err := audit.List(t.Context(), db, "default", wire.AuditQuery{}, wire.Page{})
		var left string
		for _, e := range list.Items {
			left += e.Name + ";"
		}
		if want := "new success;new failure;old success;"; left != want || err != nil {
			t.Errorf("left %q, %v; want %q", left, err, want)
		}
	})
}

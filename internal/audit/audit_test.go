package audit_test

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/audit"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestEachFilterPicksItsEntriesPageByPage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		db := storetest.Open(t, kind(t), new(storetest.Clock))
		err := db.Write(t.Context(), func(tx *store.Tx) error {
			for _, e := range [][4]string{{"default", "Target", "a", "1"}, {"default", "Scan", "a", "2"}, {"other", "Target", "a", "3"}, {"default", "Target", "b", "4"}} {
				audit.Record(tx, audit.Actor{Namespace: e[0]}, wire.AuditEntry{Kind: e[1], Name: e[2], Detail: e[3]})
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for query, want := range map[wire.AuditQuery]string{{}: "421", {Kind: "target"}: "41", {Name: "a"}: "21", {Kind: "TARGET", Name: "a"}: "1", {Kind: "Scan", Name: "b"}: ""} {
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

package catalog_test

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

func TestARefusalNamesTheKindInTheReadersLanguage(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		_, err := f.Catalog.Get(t.Context(), "default", shop)
		refusal, isRefused := problem.As(err)
		if !isRefused {
			t.Fatal(err)
		}
		f.equal(refusal.In(i18n.English).Detail, `there is no Target "shop"; see what exists with: duly get targets`)
		f.equal(refusal.In(i18n.Chinese).Detail, `目标 "shop" 不存在；可用 duly get targets 查看现有的`)
		f.equal(refusal.In(i18n.Chinese).Code, "definition.not_found")
	})
}

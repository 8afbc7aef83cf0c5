package auth

import (
	"slices"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func TestTheAuditLogIsInTheReadersLanguage(t *testing.T) {
	inEachWorld(t, func(w *world) {
		w.add("lin", wire.Editor)
		w.enter("lin")
		w.fails(second(w.SignIn(w.ctx, Attempt{Name: "lin", Password: wrong, From: home})), ErrWrongPassword)
		must(w.EditUser(w.ctx, boss, "lin", wire.UserEdit{Role: wire.Viewer, Password: wrong}))

		type detail struct{ code, english, chinese string }
		want := []detail{
			{"audit.role_changed", "role editor to viewer", "角色：编辑者 → 查看者"},
			{"audit.password_changed", "password", "设置了新密码"},
			{"audit.wrong_password", "wrong name or password, from 192.0.2.200", "用户名或密码错误，来自 192.0.2.200"},
			{"audit.by_password", "by password, from 192.0.2.200", "通过密码，来自 192.0.2.200"},
			{"", "editor", "编辑者"},
		}
		list := func(language i18n.Language) []wire.AuditEntry {
			ctx := i18n.WithReader(w.ctx, language)
			return must(audit.List(ctx, w.db, wire.DefaultNamespace, wire.AuditQuery{Name: "lin"}, wire.Page{})).Items
		}
		chinese := list(i18n.Chinese)
		var got []detail
		for i, entry := range list(i18n.English) {
			got = append(got, detail{entry.DetailCode, entry.Detail, chinese[i].Detail})
		}
		if !slices.Equal(got, want) {
			w.t.Errorf("got %v", got)
		}
	})
}

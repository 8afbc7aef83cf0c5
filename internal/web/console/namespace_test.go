package console_test

import (
	"net/http"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestTheNamespacesLanguageAndZone(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Contact", "name": "lin"}`)
	admin := s.as(wire.Admin)
	admin.get("/contacts/lin").is(http.StatusOK, "<dd>English</dd>")
	admin.post("/access/namespace", "default_language", "zh", "default_zone", "Mars/Base").is(http.StatusOK, "is not a time zone")
	s.as(wire.Operator).post("/access/namespace", "default_language", "zh").is(http.StatusForbidden)
	admin.post("/access/namespace", "default_language", "zh", "default_zone", "asia/shanghai").
		is(http.StatusOK, "Saved.", `value="Asia/Shanghai"`)
	if got := must(s.api.Namespace(t.Context())); got.Language != "zh" || got.Zone != "Asia/Shanghai" {
		t.Fatalf("%+v", got)
	}
	admin.get("/contacts/lin").is(http.StatusOK, "<dd>简体中文</dd>")
	admin.get("/new/schedules").is(http.StatusOK, `value="Asia/Shanghai"`)
	admin.get("/audit").is(http.StatusOK, "changed language, zone")
	admin.post("/access/namespace", "default_language", "", "default_zone", "").is(http.StatusOK, "Saved.")
	admin.get("/contacts/lin").is(http.StatusOK, "<dd>English</dd>")
}

func TestAContactMadeInChineseSpeaksChinese(t *testing.T) {
	s := start(t)
	editor := s.as(wire.Editor)
	editor.post("/new/contacts", "name", "ann").is(http.StatusOK)
	s.holds(wire.KindContact, "ann", 1, `{}`)
	editor.with("duly_language", "zh").get("/new/contacts").is(http.StatusOK, `value="zh"`)
	editor.post("/new/contacts", "name", "lin").is(http.StatusOK)
	s.holds(wire.KindContact, "lin", 1, `{"language": "zh"}`)
	editor.post("/new/contacts", "name", "bob", "language", "en").is(http.StatusOK)
	s.holds(wire.KindContact, "bob", 1, `{"language": "en"}`)
}

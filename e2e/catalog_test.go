package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestDefinitionsAreVersioned(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n, url := s.start(), newReceiver(t, nil).url
		version := func(r reply) int64 { return decode[wire.Header](r).Version }
		yaml := fmt.Sprintf("kind: Target\nname: first\ntype: http\nurl: %[1]s\nthen: [{target: second}]\n---\n"+
			"kind: Target\nname: second\ntype: http\nurl: %[1]s\n", url)
		s.write("good.yaml", yaml)
		s.write("bad.yaml", yaml+"retry:\n  backoff: soon\n")
		s.write("dangling.yaml", yaml+"then: [{target: third}]\n")
		contains(t, n.command("apply", "-f", "bad.yaml").exits(1), "bad.yaml:12", "retry.backoff")
		contains(t, n.command("apply", "-f", "dangling.yaml").exits(1), "dangling.yaml:11", "third")
		contains(t, n.duly("apply", "-f", "good.yaml", "--dry-run"), "first", "second")
		equal(t, "targets so far", each(list[wire.Header](n.caller, "/v1/targets?"), func(h wire.Header) string { return h.Name }),
			[]string{"inbox"})
		contains(t, n.duly("apply", "-f", "good.yaml"), "created")
		contains(t, n.duly("apply", "-f", "good.yaml"), "unchanged")

		const save = "PUT /v1/targets/second"
		equal(t, "the same content", version(n.call(200, save, `{ "url": "`+url+`", "type": "http" }`)), 1)
		slower := `{"type": "http", "url": "` + url + `", "rate": "5/s"}`
		equal(t, "new content", version(n.with("If-Match", `"1"`).call(200, save, slower)), 2)
		n.with("If-Match", `"1"`).call(412, save, slower)
		lacks(t, n.call(200, "POST /v1/targets/second/rollback", "").body, "5/s")
		versions := list[wire.Header](n.caller, "/v1/targets/second/versions?limit=2")
		equal(t, "versions", each(versions, func(h wire.Header) int64 { return h.Version }), []int64{3, 2, 1})
		contains(t, n.get("/v1/targets/second?version=2").body, "5/s")
		contains(t, n.call(404, "GET /v1/targets/second?version=4", "").body, "from 1 to 3")
		contains(t, n.with("If-None-Match", "*").call(412, save, slower).body, "already")
		n.with("If-None-Match", `"3"`).call(400, save, slower)
		n.with("If-None-Match", "*").call(201, "PUT /v1/contacts/lin", "{}")

		contains(t, n.call(409, "DELETE /v1/targets/second", "").body, "first")
		n.add("open", "first", "1h")
		n.call(409, "DELETE /v1/targets/first", "")
		n.call(200, "POST /v1/tasks/open/cancel", "")
		n.call(204, "DELETE /v1/targets/first", "")
		n.call(204, "DELETE /v1/targets/second", "")
		n.call(422, "POST /v1/tasks", taskJSON("another", "first", "1h"))
		equal(t, "the target of a kept task", n.task("open").Target, "first")
		audit := list[wire.AuditEntry](n.caller, "/v1/audit?kind=Target&name=second&limit=3")
		equal(t, "audit", each(audit, func(e wire.AuditEntry) string { return e.Actor + " " + e.Action }),
			[]string{"admin delete", "admin rollback", "admin update", "admin create"})
	})
}

func TestSecretsAreKeptAndNeverShown(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const oldKey, apiKey, password = "whsec_dGhlIGtleSB0aGF0IGlzIG9uIGl0cyB3YXkgb3V0", "header-s3cret", "url-s3cret"
		tattler := newReceiver(t, func(w http.ResponseWriter, d delivery) {
			if d.nth == 1 {
				w.WriteHeader(http.StatusInternalServerError)
			}
			_ = json.NewEncoder(w).Encode([]string{d.header.Get("X-Api-Key"), d.header.Get("Authorization"), password, oldKey})
		})
		n := s.start("--log-level", "debug")
		document := fmt.Sprintf(`{"type": "http", "url": %q, "headers": {"X-Api-Key": %q}, "secret": [%q, %q], `+
			`"retry": {"backoff": "10ms"}}`,
			strings.Replace(tattler.url, "//", "//duly:"+password+"@", 1), apiKey, signingKey, oldKey)
		masked := n.call(201, "PUT /v1/targets/hook", document).body
		equal(t, "version", decode[wire.Header](n.call(200, "PUT /v1/targets/hook", masked)).Version, 1)
		exported := n.duly("get", "target", "hook", "--yaml")
		s.write("hook.yaml", exported+"rate: 100/s\n")
		contains(t, n.duly("apply", "-f", "hook.yaml"), "updated")

		n.add("one", "hook", "0s")
		n.await("one", wire.Delivered)
		d := tattler.await("one", 2)
		must(t, d.verify(oldKey))
		equal(t, "X-Api-Key", d.header.Get("X-Api-Key"), apiKey)
		_, sent, _ := (&http.Request{Header: d.header}).BasicAuth()
		equal(t, "password", sent, password)

		shown := masked + exported + n.duly("history", "target", "hook") +
			n.call(422, "PUT /v1/targets/hook", strings.Replace(document, "http://", "http:// ", 1)).body
		for _, path := range []string{"/v1/targets", "/v1/targets/hook/versions", "/v1/audit", "/v1/tasks", "/v1/tasks/one"} {
			shown += n.get(path).body
		}
		n.stop()
		lacks(t, shown+n.output(), signingKey, oldKey, apiKey, password, d.header.Get("Authorization"), adminToken)
	})
}

package e2e

import (
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestRollbackAndDeleteHonourIfMatch(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.call(201, "PUT /v1/contacts/lin", `{"language": "en"}`)
		n.call(200, "PUT /v1/contacts/lin", `{"language": "zh"}`)
		n.with("If-Match", `"1"`).call(412, "POST /v1/contacts/lin/rollback", "")
		n.with("If-Match", `"1"`).call(412, "DELETE /v1/contacts/lin", "")
		contains(t, n.with("If-Match", `"2"`).call(200, "POST /v1/contacts/lin/rollback", "").body, `"en"`)
		n.with("If-Match", `"3"`).call(204, "DELETE /v1/contacts/lin", "")
		n.with("If-Match", `"3"`).call(200, "POST /v1/contacts/lin/rollback", "")
	})
}

func TestTheBuiltInCalendarReadsBack(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const path = "/v1/calendars/cn-workdays"
		n := s.start()
		builtIn := n.get(path)
		equal(t, "its version", decode[wire.Header](builtIn).Version, 0)
		n.call(404, "GET /v1/calendars/other", "")
		n.call(201, "PUT "+path, builtIn.body)
		equal(t, "its version once saved", decode[wire.Header](n.get(path)).Version, 1)
		n.call(204, "DELETE "+path, "")
		equal(t, "what is left of it", n.get(path).body, builtIn.body)
	})
}

func TestASourceThatDoesNotSuitIsRefusedOnSaving(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const shop, closing = `{"type": "postgres", "dsn": "postgres://127.0.0.1:1/shop"`, `{"type": "sql", "source": "shop", "statements": [{"sql": "DELETE FROM orders"}]}`
		n := s.start()
		n.call(201, "PUT /v1/sources/shop", shop+`}`)
		n.call(201, "PUT /v1/sources/web", `{"type": "http", "url": "http://127.0.0.1:1"}`)
		contains(t, n.call(422, "PUT /v1/targets/close", closing).body, `"field":"source"`, "writable: true")
		n.call(201, "PUT /v1/targets/guarded", `{"type": "inbox", "guard": {"source": "shop", "query": "SELECT 1"}}`)
		contains(t, n.call(422, "PUT /v1/targets/guarded", `{"type": "inbox", "guard": {"source": "web", "query": "SELECT 1"}}`).body, "guard.source", "not a database")
		n.call(200, "PUT /v1/sources/shop", shop+`, "writable": true}`)
		n.call(201, "PUT /v1/targets/close", closing)
	})
}

package e2e

import (
	"fmt"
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
		const shop, closing = `{"type": "postgres", "dsn": "postgres://127.0.0.1:1/shop"`, `{"type": "sql", "source": "shop", ` +
			`"statements": [{"sql": "DELETE FROM orders"}]}`
		n := s.start()
		n.call(201, "PUT /v1/sources/shop", shop+`}`)
		n.call(201, "PUT /v1/sources/web", `{"type": "http", "url": "http://127.0.0.1:1"}`)
		contains(t, n.call(422, "PUT /v1/targets/close", closing).body, `"field":"source"`, "writable: true")
		n.call(201, "PUT /v1/targets/guarded", `{"type": "inbox", "guard": {"source": "shop", "query": "SELECT 1"}}`)
		contains(t, n.call(422, "PUT /v1/targets/guarded", `{"type": "inbox", "guard": {"source": "web", "query": "SELECT 1"}}`).body,
			"guard.source", "not a database")
		n.call(200, "PUT /v1/sources/shop", shop+`, "writable": true}`)
		n.call(201, "PUT /v1/targets/close", closing)
	})
}

func TestAChangeThatBreaksADependantIsRefused(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const (
			shop    = `"kind": "Source", "name": "shop", "type": "postgres", "dsn": "postgres://127.0.0.1:1/shop"`
			web     = `{"kind": "Source", "name": "shop", "type": "http", "url": "http://127.0.0.1:1"}`
			closing = `"type": "sql", "source": "shop", "statements": [{"sql": "DELETE FROM orders"}]`
			guard   = `"guard": {"source": "shop", "query": "SELECT 1"}`
			scan    = `"kind": "Scan", "name": "late", "source": "shop", "key": "id", "action": {"target": "inbox"}`
			policy  = `"kind": "Policy", "name": "renewal", "via": "inbox", "steps": [{"before": "1d"}]`
		)
		n := s.start()
		n.call(201, "PUT /v1/sources/shop", `{`+shop+`}`)
		n.call(200, "POST /v1/apply", `{"documents": [{`+shop+`, "writable": true}, {"kind": "Target", "name": "close", `+closing+`},
			{"kind": "Target", "name": "guarded", "type": "inbox", `+guard+`}, {`+policy+`, `+guard+`}, {`+scan+
			`, "query": "SELECT id FROM orders"}]}`)

		readOnly := n.call(409, "PUT /v1/sources/shop", `{`+shop+`}`).body
		contains(t, readOnly, `Target \"close\"`, "writable: true", "one apply")
		lacks(t, readOnly, "guarded", "late", "renewal")
		n.call(409, "POST /v1/sources/shop/rollback", "")
		contains(t, n.call(409, "POST /v1/apply", `{"dry_run": true, "documents": [`+web+`]}`).body,
			"documents[0]", `Target \"close\"`, `Target \"guarded\"`, `Policy \"renewal\"`, `Scan \"late\"`)
		equal(t, "the source's version", decode[wire.Header](n.get("/v1/sources/shop")).Version, 2)
		n.call(200, "PUT /v1/sources/shop", `{`+shop+`, "writable": true, "zone": "UTC"}`)
		n.call(200, "POST /v1/apply", `{"documents": [`+web+`, {"kind": "Target", "name": "close", "type": "inbox"},
			{"kind": "Target", "name": "guarded", "type": "inbox"}, {`+policy+`}, {`+scan+
			`, "request": {"path": "/orders", "items": "body"}}]}`)

		n.call(201, "PUT /v1/alerts/deep", `{"metric": "backlog", "threshold": 1, "via": "close"}`)
		contains(t, n.call(409, "PUT /v1/targets/close", `{"type": "redis", "url": "redis://127.0.0.1:1", "stream": "s"}`).body,
			`Alert \"deep\"`, "carries no messages")
	})
}

func TestACalendarMayNotOverstretchThoseThatExtendIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.call(201, "PUT /v1/calendars/base", `{}`)
		n.call(201, "PUT /v1/calendars/c1", `{}`)
		for i := 2; i <= 8; i++ {
			n.call(201, fmt.Sprint("PUT /v1/calendars/c", i), fmt.Sprintf(`{"extends": "c%d"}`, i-1))
		}
		contains(t, n.call(409, "PUT /v1/calendars/c1", `{"extends": "base"}`).body, `Calendar \"c8\"`, "more than 8")
	})
}

func TestASecretThatNoVendorWouldCheckIsRefused(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		for _, chat := range []string{"wecom", "slack"} {
			refusal := n.call(422, "PUT /v1/targets/chat",
				`{"type": "`+chat+`", "url": "http://127.0.0.1:1/hook", "secret": "SEC123456"}`).body
			contains(t, refusal, `"field":"secret"`, chat+" webhook takes no signature", "leave it out")
			lacks(t, refusal, "SEC123456")
		}
	})
}

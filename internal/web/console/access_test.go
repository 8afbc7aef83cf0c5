package console_test

import "testing"

func TestATokenIsGivenAScope(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Target", "name": "订单", "type": "inbox"}`)
	v := s.stranger().with("duly_session", adminToken)
	const form = "/access/tokens"
	v.get(form).is(200, `<option value="订单">`)
	for _, targets := range []string{"nothing", " , "} {
		v.post(form, "name", "till", "role", "producer", "targets", targets).is(422, `name="targets" aria-invalid`)
	}
	v.post(form, "name", "till", "role", "producer", "targets", "订单， inbox").is(200, "tasks of 订单", "tasks of inbox").
		lacks("the whole namespace")
	v.post(form, "name", "wide", "role", "producer", "targets", " ").is(200, "the whole namespace")
}

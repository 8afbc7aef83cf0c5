package api

import (
	"github.com/duly-scheduler/duly/wire"
)

func (a *api) routeTargets() {
	route(a, wire.OpListInbox, func(c *call, query wire.MessagesQuery, _ none) (wire.List[wire.InboxMessage], error) {
		// Whoever cannot act on a message is not its person's application, so their look is no reading.
		query.Peek = query.Peek || !c.may(wire.RightProduce)
		list, err := a.Inbox.List(c.ctx, c.Namespace, c.name, query.InboxQuery, query.Page)
		if err != nil {
			return list, err
		}
		return list, a.showMessages(c, query.InboxQuery, list.Items)
	})
	route(a, wire.OpReadInbox, func(c *call, _ none, body wire.InboxReading) (none, error) {
		return none{}, a.Reminders.ReadInbox(c.ctx, c.Actor, c.name, body)
	})
	route(a, wire.OpTestTarget, func(c *call, _ none, body wire.TestMessage) (wire.TestResult, error) {
		return a.Dispatcher.Test(c.ctx, c.Actor, c.name, body)
	})
}

package console

func (c *console) routeReminders() {}

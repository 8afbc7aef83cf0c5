package console

func (c *console) routeSchedules() {}

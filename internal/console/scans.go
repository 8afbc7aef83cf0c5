package console

func (c *console) routeScans() {}

package console

func (c *console) routeAccess() {}

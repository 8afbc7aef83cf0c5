package console

func (c *console) routeDefinitions() {}

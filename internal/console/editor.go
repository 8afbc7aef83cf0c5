package console

func (c *console) routeEditor() {}

package console

func (c *console) routeSignIn() {}

package main

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/duly-scheduler/duly/wire"
)

// chat prints each message once.
type chat struct{ seen sync.Map }

func (c *chat) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var message wire.Message
	if !read(w, request, &message) {
		return
	}
	if _, repeat := c.seen.LoadOrStore(request.Header.Get("Webhook-Id"), true); !repeat {
		fmt.Printf("To %s: %s\n%s\n\n", message.To, message.Title, message.Body)
	}
}

package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

// standIn answers every request alike, so that the examples run without a server.
func standIn(status int, body string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
}

func Example() {
	server := standIn(201, `{"id": "order-1042", "state": "scheduled", "due_at": "2027-03-01T09:30:00.000Z"}`)
	defer server.Close()

	duly := client.New(server.URL, "TOKEN")
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	task, err := duly.CreateTask(ctx, wire.NewTask{
		ID:      "order-1042",
		Target:  "orders",
		After:   wire.DurationOf(30 * time.Minute),
		Payload: json.RawMessage(`{"order": 1042}`),
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(task.ID, "is", task.State, "for", task.DueAt)
	// Output: order-1042 is scheduled for 2027-03-01T09:30:00.000Z
}

func ExampleIfMatch() {
	server := standIn(412, `{"status": 412, "detail": "the task is at version 4, not 3"}`)
	defer server.Close()

	duly := client.New(server.URL, "TOKEN")
	edit := wire.TaskEdit{At: "2027-03-02 14:30", Zone: "Asia/Shanghai"}
	_, err := duly.EditTask(context.Background(), "visit-7", edit, client.IfMatch(3))
	if p, ok := errors.AsType[*wire.Problem](err); ok && p.Status == http.StatusPreconditionFailed {
		fmt.Println("someone was first:", p.Detail)
	}
	// Output: someone was first: the task is at version 4, not 3
}

func ExampleClient_AllTasks() {
	server := standIn(200, `{"items": [{"id": "order-7", "reason": "out of attempts"}, {"id": "order-9", "reason": "refused"}]}`)
	defer server.Close()

	duly := client.New(server.URL, "TOKEN", client.WithNamespace("shop"))
	for task, err := range duly.AllTasks(context.Background(), wire.Filter{State: wire.Strings{"dead"}}) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Printf("%s: %s\n", task.ID, task.Reason)
	}
	// Output:
	// order-7: out of attempts
	// order-9: refused
}

func ExampleAll() {
	server := standIn(200, `{"items": [{"name": "shop", "role": "producer"}]}`)
	defer server.Close()

	duly := client.New(server.URL, "TOKEN")
	for token, err := range client.All(context.Background(), duly.Tokens) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(token.Name, token.Role)
	}
	// Output: shop producer
}

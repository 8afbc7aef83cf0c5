// Outsider is a user's program, which scripts/check-install builds in a module of its own.
//
// "outsider receive" prints its URL, and then each request's path and body. "outsider add ID" gives the target orders a task.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

func main() {
	if os.Args[1] == "receive" {
		log.Fatal(receive())
	}
	if err := add(os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func receive() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return http.Serve(listener, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Printf("%s %s\n", r.URL.Path, body)
	}))
}

func add(id string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, err := client.New(os.Getenv("DULY_URL"), os.Getenv("DULY_TOKEN")).CreateTask(ctx, wire.NewTask{
		ID: id, Target: "orders", After: wire.DurationOf(time.Second), Payload: json.RawMessage(`{"from": "client"}`),
	})
	return err
}

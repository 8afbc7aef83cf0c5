// Book plays a booking service: it books four appointments, moves one, and cancels another.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

type appointment struct {
	Number   string    `json:"number"`
	Customer string    `json:"customer"`
	Starts   time.Time `json:"-"`
}

func main() {
	if err := run(client.New(cmp.Or(os.Getenv("DULY_URL"), "http://127.0.0.1:7700"), os.Getenv("DULY_TOKEN"))); err != nil {
		log.Fatal(err)
	}
}

func run(duly *client.Client) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	now := time.Now()
	for _, a := range []appointment{
		{"B-1001", "lin", now.Add(time.Second)},
		{"B-1002", "ada", now.Add(time.Hour)},
		{"B-1003", "omar", now.Add(2 * time.Hour)},
		{"B-1004", "lin", now.AddDate(0, 6, 0)},
	} {
		if err := book(ctx, duly, a); err != nil {
			return err
		}
	}

	moved, err := duly.EditTask(ctx, "B-1002", wire.TaskEdit{At: wire.At(now.Add(2 * time.Second))})
	if err != nil {
		return err
	}
	fmt.Println("moved", moved.ID, "to", moved.DueAt)

	cancelled, err := duly.CancelTask(ctx, "B-1003")
	if err != nil {
		return err
	}
	fmt.Println("cancelled", cancelled.ID)
	return nil
}

// book uses the booking number as the task's id, so there is no second id to keep, and booking it again replaces it.
func book(ctx context.Context, duly *client.Client, a appointment) error {
	payload, err := json.Marshal(a)
	if err != nil {
		return err
	}
	task, err := duly.ReplaceTask(ctx, wire.NewTask{
		ID: a.Number, Target: "bookings", At: wire.At(a.Starts), Payload: payload, Labels: map[string]string{"customer": a.Customer},
	})
	if err != nil {
		return err
	}
	fmt.Println("booked", task.ID, "for", task.DueAt)
	return nil
}

package main

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

// order is a task's payload. Its fields are named as the scan's columns are, so close-order takes either.
type order struct {
	ID       int64  `json:"id"`
	Category string `json:"category"`
	Customer string `json:"customer"`
	SKU      string `json:"sku"`
	Qty      int    `json:"qty"`
	Coupon   string `json:"coupon"`
}

func placeOrders(args []string) error {
	flags := flag.NewFlagSet("place", flag.ExitOnError)
	count := flags.Int("count", 12, "how many orders to place")
	category := flags.String("category", "flash", "their category, which picks the timeout")
	forget := flags.Int("forget", 4, "leave every Nth order without a task; 0 for none")
	pay := flags.Int("pay", 3, "pay for every Nth order; 0 for none")
	payAfter := flags.Duration("pay-after", 0, "how long after its order a payment comes")
	_ = flags.Parse(args) // it exits on an error
	db, err := openDatabase()
	if err != nil {
		return err
	}
	defer db.Close()
	duly := client.New(cmp.Or(os.Getenv("DULY_URL"), "http://127.0.0.1:7700"), os.Getenv("DULY_TOKEN"))

	var payments sync.WaitGroup
	failures := make([]error, max(*count, 0))
	for i := range failures {
		o := order{
			Category: *category, Customer: []string{"lin", "ada"}[i%2], SKU: "teapot", Qty: 1 + i%3, Coupon: fmt.Sprint("SAVE-", i+1),
		}
		if err := db.place(&o); err != nil {
			return err
		}
		if isNth(i, *forget) {
			fmt.Println("placed order", o.ID, "without a task")
		} else if task, err := closeLater(duly, o); err != nil {
			fmt.Println("placed order", o.ID, "and left it to the scan:", err)
		} else {
			fmt.Println("placed order", o.ID, "to be paid by", task.DueAt)
		}
		if isNth(i, *pay) {
			payments.Go(func() {
				time.Sleep(*payAfter)
				failures[i] = db.pay(o.ID)
			})
		}
	}
	payments.Wait()
	return errors.Join(failures...)
}

func isNth(index, n int) bool { return n > 0 && (index+1)%n == 0 }

// place freezes the stock and saves the order, which gives it its id.
func (db *database) place(o *order) error {
	return db.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec(db.dialect(`UPDATE stock SET available = available - $1, frozen = frozen + $2 WHERE sku = $3`), o.Qty, o.Qty,
			o.SKU); err != nil {
			return err
		}
		return tx.QueryRow(db.dialect(`INSERT INTO orders (category, customer, sku, qty, coupon, created_at) VALUES ($1, $2, $3, $4, `+
			`$5, $6) RETURNING id`),
			o.Category, o.Customer, o.SKU, o.Qty, o.Coupon, time.Now().Truncate(time.Millisecond)).Scan(&o.ID)
	})
}

// closeLater names the timeout and not its length, so the shop follows a change without a release.
func closeLater(duly *client.Client, o order) (wire.Task, error) {
	payload, err := json.Marshal(o)
	if err != nil {
		return wire.Task{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return duly.CreateTask(ctx, wire.NewTask{
		ID: fmt.Sprint("order-", o.ID), Target: "close-order", Payload: payload,
		AfterParameter: wire.ParameterKey{Name: "order_timeout", Key: o.Category},
	})
}

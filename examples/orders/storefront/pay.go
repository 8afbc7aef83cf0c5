package main

import (
	"database/sql"
	"errors"
	"fmt"
	"strconv"
)

var errNotPending = errors.New("it is not pending")

func payOrders(args []string) error {
	db, err := openDatabase()
	if err != nil {
		return err
	}
	defer db.Close()
	for _, arg := range args {
		id, err := strconv.ParseInt(arg, 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not an order's number", arg)
		}
		if err := db.pay(id); err != nil {
			return err
		}
	}
	return nil
}

// pay need not tell Duly: the order's task will find nothing to close, and be skipped.
func (db *database) pay(id int64) error {
	err := db.transact(func(tx *sql.Tx) error {
		// The order and then the stock, as close-order takes them, so the two cannot deadlock.
		var status, sku string
		var qty int
		err := tx.QueryRow(db.dialect(`SELECT status, sku, qty FROM orders WHERE id = $1 FOR UPDATE`), id).Scan(&status, &sku, &qty)
		if errors.Is(err, sql.ErrNoRows) || (err == nil && status != "pending") {
			return errNotPending
		} else if err != nil {
			return err
		}
		if _, err := tx.Exec(db.dialect(`UPDATE orders SET status = 'paid' WHERE id = $1`), id); err != nil {
			return err
		}
		_, err = tx.Exec(db.dialect(`UPDATE stock SET frozen = frozen - $1, sold = sold + $2 WHERE sku = $3`), qty, qty, sku)
		return err
	})
	switch {
	case errors.Is(err, errNotPending):
		fmt.Printf("refused payment for order %d: %v\n", id, err)
	case err != nil:
		return err
	default:
		fmt.Println("paid order", id)
	}
	return nil
}

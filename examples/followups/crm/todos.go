package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
)

// todoAPI stores each to-do, and prints it.
type todoAPI struct{ db *sql.DB }

func (api todoAPI) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var todo struct {
		Customer                   int
		Owner, Title, Origin, Note string
		BusinessDate               string `json:"business_date"`
	}
	if err := json.NewDecoder(request.Body).Decode(&todo); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// A repeat of a delivery has the same id, and so makes no second to-do.
	result, err := api.db.ExecContext(request.Context(), `
		INSERT INTO todos (delivery_id, customer, owner, title, origin, business_date, note) VALUES (?, ?, ?, ?, ?, ?,
		?) ON CONFLICT DO NOTHING`,
		request.Header.Get("Webhook-Id"), todo.Customer, todo.Owner, todo.Title, todo.Origin, todo.BusinessDate, todo.Note)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	if added, _ := result.RowsAffected(); added > 0 {
		fmt.Printf("to-do for %s: %s [%s, %s] %s\n", todo.Owner, todo.Title, todo.Origin, todo.BusinessDate, todo.Note)
	}
}

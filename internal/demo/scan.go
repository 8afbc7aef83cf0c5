package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

var scanDefinitions = []json.RawMessage{
	json.RawMessage(`{"kind": "Scan", "name": "overdue-invoices", "source": "billing",
		"request": {"path": "/invoices", "items": "body.invoices"}, "key": "id",
		"when": "!item.paid && date(item.due_at) < now",
		"action": {"target": "chase", "id": "invoice-{{ item.id }}", "payload": {"customer": "{{ item.customer }}"}}}`),
	json.RawMessage(`{"kind": "Schedule", "name": "check-invoices", "every": "5s", "scan": "overdue-invoices"}`),
}

type invoice struct {
	ID       int          `json:"id"`
	Customer string       `json:"customer"`
	DueAt    wire.Instant `json:"due_at"`
	Paid     bool         `json:"paid"`
}

// listInvoices stands for the user's own data. It never changes: only the passing time makes an invoice overdue.
func listInvoices(start time.Time) http.HandlerFunc {
	invoices := []invoice{
		{ID: 1, Customer: "Harbour Cafe", DueAt: wire.At(start.AddDate(0, 0, -3))},
		{ID: 2, Customer: "Mill Books", DueAt: wire.At(start.AddDate(0, 0, -1)), Paid: true},
		{ID: 3, Customer: "North Dental", DueAt: wire.At(start.Add(15 * time.Second))},
		{ID: 4, Customer: "Oak Cycles", DueAt: wire.At(start.Add(time.Minute))},
		{ID: 5, Customer: "Pier Hotel", DueAt: wire.At(start.AddDate(0, 1, 0))},
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"invoices": invoices})
	}
}

func addScan(ctx context.Context, duly *client.Client, receiverURL, signingKey string) error {
	_, err := duly.Apply(ctx, wire.Apply{Documents: append([]json.RawMessage{
		fmt.Appendf(nil, `{"kind": "Source", "name": "billing", "type": "http", "url": %q}`, receiverURL),
		fmt.Appendf(nil, `{"kind": "Target", "name": "chase", "type": "http", "url": "%s/chase", "secret": %q}`, receiverURL, signingKey),
	}, scanDefinitions...)})
	return err
}

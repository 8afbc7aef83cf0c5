package demo

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

// Each sample's payload tells the receiver what part to play.
var samples = []wire.NewTask{
	{ID: "booking-1", After: "2s", Payload: json.RawMessage(`{"table": 4, "guests": 2}`)},
	{ID: "booking-2", After: "3s", Payload: json.RawMessage(`{"table": 7, "demo": "fail once"}`)},
	{ID: "booking-3", After: "5s", Payload: json.RawMessage(`{"table": 1, "demo": "guest has left"}`)},
	{ID: "booking-4", After: "6s", Payload: json.RawMessage(`{"table": 9, "demo": "refuse once"}`)},
	{ID: "booking-5", After: "7s", Payload: json.RawMessage(`{"table": 2, "vip": true}`)},
	{ID: "booking-6", After: "90d", Payload: json.RawMessage(`{"table": 12, "guests": 40}`)},
}

var schedules = []json.RawMessage{
	json.RawMessage(`{"kind": "Schedule", "name": "count-tables", "every": "5s", "target": "reports"}`),
	json.RawMessage(`{"kind": "Schedule", "name": "daily-report", "cron": "0 9 * * *", "zone": "Asia/Shanghai",
		"calendar": "cn-workdays", "target": "reports"}`),
}

func addSamples(ctx context.Context, duly *client.Client, receiverURL, signingKey string) error {
	targets := []json.RawMessage{
		fmt.Appendf(nil, `{"kind": "Target", "name": "bookings", "type": "http", "url": "%[1]s/bookings", "secret": %[2]q,
			"guard": {"url": "%[1]s/still-booked"},
			"then": [{"target": "thank-you", "when": "payload?.vip == true", "after": "1s", "payload": {"booking": "{{ id }}"}}]}`,
			receiverURL, signingKey),
		fmt.Appendf(nil, `{"kind": "Target", "name": "thank-you", "type": "http", "url": "%s/thank-you", "secret": %q, "rate": "10/s"}`,
			receiverURL, signingKey),
		fmt.Appendf(nil, `{"kind": "Target", "name": "reports", "type": "http", "url": "%s/reports", "secret": %q}`,
			receiverURL, signingKey),
		fmt.Appendf(nil, `{"kind": "Target", "name": "on-call", "type": "http", "url": "%s/on-call", "secret": %q}`,
			receiverURL, signingKey),
		json.RawMessage(`{"kind": "Alert", "name": "default", "via": "on-call", "owner": "Lin"}`),
	}
	if _, err := duly.Apply(ctx, wire.Apply{Documents: append(targets, schedules...)}); err != nil {
		return err
	}
	for _, sample := range samples {
		sample.Target, sample.Labels = "bookings", map[string]string{"source": "demo"}
		if _, err := duly.ReplaceTask(ctx, sample); err != nil {
			return err
		}
	}
	if err := addScan(ctx, duly, receiverURL, signingKey); err != nil {
		return err
	}
	return addReminders(ctx, duly, receiverURL, signingKey)
}

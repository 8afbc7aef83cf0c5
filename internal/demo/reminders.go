package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

// The policy has no quiet hours, so that the demo works at any time of day.
var reminderDefinitions = []json.RawMessage{
	json.RawMessage(`{"kind": "Contact", "name": "lin", "zone": "Asia/Shanghai", "language": "zh"}`),
	json.RawMessage(`{"kind": "Contact", "name": "ada", "zone": "Europe/London"}`),
	json.RawMessage(`{"kind": "Policy", "name": "renewal", "via": "inbox", "fallback": {"unread_for": "10s", "via": "sms"},
		"steps": [{"before": "2h"}, {"before": "5m"}, {"overdue": "1m"}]}`),
}

func addReminders(ctx context.Context, duly *client.Client, receiverURL, signingKey string) error {
	sms := fmt.Appendf(nil, `{"kind": "Target", "name": "sms", "type": "http", "url": "%s/sms", "secret": %q}`, receiverURL, signingKey)
	if _, err := duly.Apply(ctx, wire.Apply{Documents: append([]json.RawMessage{sms}, reminderDefinitions...)}); err != nil {
		return err
	}
	// The page offers no snooze that lasts past the due time, so the passport has hours left. Its first step is seconds away.
	now := time.Now()
	_, err := duly.SetReminders(ctx, []wire.NewReminder{
		{ID: "passport", Policy: "renewal", DueAt: wire.At(now.Add(2*time.Hour + 3*time.Second)), To: wire.To("ada"), Title: "Passport renewal", URL: "https://example.com/passport"},
		{ID: "contract", Policy: "renewal", DueAt: wire.At(now.Add(4 * time.Minute)), To: wire.To("lin"), Title: "续签合同", URL: "https://example.com/contract"},
		{ID: "lease", Policy: "renewal", DueAt: wire.At(now.AddDate(0, 3, 0)), To: wire.To("lin", "ada"), Title: "Office lease"},
	})
	return err
}

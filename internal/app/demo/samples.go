package demo

import (
	"context"
	_ "embed" // for the definitions
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/wire"
)

//go:embed definitions.yaml
var definitions string

// Each booking's payload tells the receiver what part to play.
var bookings = []wire.NewTask{
	{ID: "booking-1", After: "2s", Payload: json.RawMessage(`{"table": 4, "guests": 2}`)},
	{ID: "booking-2", After: "3s", Payload: json.RawMessage(`{"table": 7, "demo": "fail once"}`)},
	{ID: "booking-3", After: "5s", Payload: json.RawMessage(`{"table": 1, "demo": "guest has left"}`)},
	{ID: "booking-4", After: "6s", Payload: json.RawMessage(`{"table": 9, "demo": "refuse once"}`)},
	{ID: "booking-5", After: "7s", Payload: json.RawMessage(`{"table": 2, "vip": true}`)},
	{ID: "booking-6", After: "90d", Payload: json.RawMessage(`{"table": 12, "guests": 40}`)},
}

// missedReminder is the one whose first text message the receiver refuses.
const missedReminder = "coupon-88"

func addSamples(ctx context.Context, duly *client.Client, receiverURL, signingKey string) error {
	set, err := manifest.Read("definitions.yaml",
		strings.NewReader(strings.NewReplacer("RECEIVER", receiverURL, "SIGNING_KEY", signingKey).Replace(definitions)))
	if err != nil {
		return err
	}
	if _, err := duly.Apply(ctx, wire.Apply{Documents: set.Documents()}); err != nil {
		return set.Locate(err)
	}
	if _, err := duly.CreateTasks(ctx, orders(time.Now())); err != nil {
		return err
	}
	for _, booking := range bookings {
		booking.Target, booking.Labels = "bookings", map[string]string{"source": "demo"}
		if _, err := duly.ReplaceTask(ctx, booking); err != nil {
			return err
		}
	}
	for _, schedule := range []string{"follow-ups", "page-watch"} {
		if _, err := duly.RunSchedule(ctx, schedule, wire.ScheduleRunRequest{}); err != nil {
			return err
		}
	}
	_, err = duly.SetReminders(ctx, reminders(time.Now()))
	return err
}

// orders give the charts a shape: a day's worth that is dated in the past, and so goes out at once, and fewer for the days to come.
func orders(now time.Time) (tasks []wire.NewTask) {
	add := func(task wire.NewTask) {
		number := now.Unix()%100_000*10_000 + int64(len(tasks))
		task.ID = fmt.Sprint("order-", number)
		task.Target = "close-order"
		task.Payload = fmt.Appendf(nil, `{"order": %d}`, number)
		tasks = append(tasks, task)
	}
	for at := now.Add(-24 * time.Hour); at.Before(now.AddDate(0, 0, 14)); {
		busy := 1.3 + math.Sin(float64(at.Unix()%86_400)/86_400*2*math.Pi) + 0.2*math.Sin(float64(at.Unix())/2_000)
		add(wire.NewTask{At: wire.At(at)})
		at = at.Add(time.Duration(float64(2*time.Minute) / busy * (1 + 2*max(0, at.Sub(now).Hours()/24))))
	}
	for _, category := range []string{"flash", "default", "presale"} {
		add(wire.NewTask{
			AfterParameter: wire.ParameterKey{Name: "order_timeout", Key: category}, Labels: map[string]string{"category": category},
		})
	}
	return tasks
}

// The page offers no snooze that lasts past the due time, so the passport has hours left. Its first step is seconds away, as is
// the coupon's second.
func reminders(now time.Time) []wire.NewReminder {
	return []wire.NewReminder{
		{
			ID: "passport", Policy: "renewal", DueAt: wire.At(now.Add(2*time.Hour + 3*time.Second)), To: wire.To("ada"),
			Title: "Passport renewal", URL: "https://example.com/passport",
		},
		{
			ID: "contract", Policy: "renewal", DueAt: wire.At(now.Add(4 * time.Minute)), To: wire.To("lin"), Title: "续签合同",
			URL: "https://example.com/contract",
		},
		{ID: "lease", Policy: "renewal", DueAt: wire.At(now.AddDate(0, 3, 0)), To: wire.To("lin", "ada"), Title: "Office lease"},
		{
			ID: missedReminder, Policy: "coupon", DueAt: wire.At(now.Add(72*time.Hour + time.Second)), To: wire.To("omar"),
			Title: "Your 20% coupon",
		},
	}
}

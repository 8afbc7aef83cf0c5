// Package brokertest has what the tests of every broker target need.
package brokertest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// Patience bounds every wait. Only a failing test uses it up.
const Patience = 30 * time.Second

// Payload would change if anything decoded and encoded it.
const Payload = `{ "shop": "east",  "n": 1.50, "note": "<é>" }`

// Delivery returns one with a new id.
func Delivery() target.Delivery {
	return target.Delivery{
		ID: uuid.NewString(), TaskID: "order/订单 1", Attempt: 2, Payload: []byte(Payload),
		DueAt:       wire.Time{Time: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)},
		Traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
	}
}

// Headers are those that a message must have for a delivery that Delivery made.
func Headers(d target.Delivery) map[string]string {
	return map[string]string{
		"duly-delivery-id": d.ID, "duly-task-id": "order/订单 1", "duly-due-at": d.DueAt.String(), "duly-attempt": "2",
		"traceparent": d.Traceparent,
	}
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Open returns a sender that is closed with the test.
func Open(t *testing.T, settings target.Settings) target.Sender {
	t.Helper()
	sender, err := settings.Open(new(secret.Scrubber))
	Must(t, err)
	t.Cleanup(sender.Close)
	return sender
}

// Rejects checks that settings cannot be opened, and that the error blames a field and quotes no password.
func Rejects(t *testing.T, settings target.Settings, field string) {
	t.Helper()
	_, err := settings.Open(new(secret.Scrubber))
	if err == nil || !strings.Contains(err.Error(), field+":") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%+v: got %v, want an error about %s", settings, err, field)
	}
}

// Start sends in the background, until ctx ends.
func Start(ctx context.Context, sender target.Sender, d target.Delivery) <-chan target.Outcome {
	outcome := make(chan target.Outcome, 1)
	go func() { outcome <- sender.Send(ctx, d) }()
	return outcome
}

// Expect waits for an outcome, and checks its kind and a part of its detail.
func Expect(t *testing.T, outcome <-chan target.Outcome, kind wire.Outcome, detail string) {
	t.Helper()
	if got := await(t, outcome); got.Kind != kind || !strings.Contains(got.Detail.String(), detail) {
		t.Errorf("got %s (%s), want %s (…%s…)", got.Kind, got.Detail, kind, detail)
	}
}

func await(t *testing.T, outcome <-chan target.Outcome) (got target.Outcome) {
	t.Helper()
	select {
	case got = <-outcome:
	case <-time.After(Patience):
		t.Error("Send did not return")
	}
	return got
}

// Send sends once, and checks the outcome as Expect does.
func Send(t *testing.T, sender target.Sender, d target.Delivery, kind wire.Outcome, detail string) {
	t.Helper()
	Expect(t, Start(t.Context(), sender, d), kind, detail)
}

// Until sends new deliveries until one has the wanted outcome and detail. It returns the outcomes that came before.
func Until(t *testing.T, sender target.Sender, kind wire.Outcome, detail string) map[wire.Outcome]int {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	for before := map[wire.Outcome]int{}; ; time.Sleep(20 * time.Millisecond) {
		got := sender.Send(ctx, Delivery())
		if got.Kind == kind && strings.Contains(got.Detail.String(), detail) {
			return before
		}
		before[got.Kind]++
		if ctx.Err() != nil {
			t.Fatalf("gave up waiting for %s (…%s…); the last was %+v", kind, detail, got)
		}
	}
}

// Burst sends so many deliveries at once, each of which must be accepted.
func Burst(t *testing.T, sender target.Sender, count int) {
	t.Helper()
	var sends sync.WaitGroup
	for i := range count {
		d := Delivery()
		d.TaskID = fmt.Sprint("task-", i)
		sends.Go(func() { Send(t, sender, d, wire.OutcomeAccepted, "") })
	}
	sends.Wait()
}

// PEM reads one of the test certificates or keys: those of ca, server and client.
func PEM(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(storetest.Need(t, "DULY_TEST_TLS"), name))
	Must(t, err)
	return string(text)
}

// ClientTLS trusts the test servers, and has a certificate that they trust.
func ClientTLS(t *testing.T) *outbound.TLS {
	t.Helper()
	return &outbound.TLS{CA: PEM(t, "ca.pem"), Cert: PEM(t, "client.pem"), Key: secret.Value(PEM(t, "client.key"))}
}

// CheckTLS tries good and bad TLS settings on a server that demands a client certificate.
func CheckTLS(t *testing.T, settings func(*outbound.TLS) target.Settings) {
	for name, c := range map[string]struct {
		change func(*outbound.TLS)
		want   wire.Outcome
		detail string
	}{
		"by address":            {func(*outbound.TLS) {}, wire.OutcomeAccepted, ""},
		"by name":               {func(s *outbound.TLS) { s.ServerName = "broker.test" }, wire.OutcomeAccepted, ""},
		"wrong name":            {func(s *outbound.TLS) { s.ServerName = "other.test" }, wire.OutcomeFailed, "not other.test"},
		"unknown authority":     {func(s *outbound.TLS) { s.CA = "" }, wire.OutcomeFailed, "unknown authority"},
		"no client certificate": {func(s *outbound.TLS) { s.Cert, s.Key = "", "" }, wire.OutcomeFailed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			tls := ClientTLS(t)
			c.change(tls)
			Send(t, Open(t, settings(tls)), Delivery(), c.want, c.detail)
		})
	}
}

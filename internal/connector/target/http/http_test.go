package http

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

const (
	newKey = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
	oldKey = "whsec_b2xkLWtleS1vbGQta2V5LW9sZC1rZXkh"
)

var delivery = target.Delivery{
	ID: "d1", TaskID: "订 a+b/c", DueAt: wire.UnixMilli(1500), Attempt: 2,
	Payload: []byte(`{ "n": 9007199254740993 }`), Traceparent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
}

func open(t *testing.T, settings Settings, receiver http.HandlerFunc) (target.Sender, *httptest.Server) {
	t.Helper()
	server := httptest.NewServer(receiver)
	t.Cleanup(server.Close)
	settings.URL = secret.URL(server.URL)
	sender, err := settings.Open(new(secret.Scrubber))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sender.Close)
	return sender, server
}

func TestTheReceiverGetsASignedRequest(t *testing.T) {
	for _, keys := range []secret.Values{{newKey}, {newKey, oldKey}} {
		sender, _ := open(t, Settings{Secret: keys, Headers: map[string]secret.Value{"x-team": "a"}},
			func(_ http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if r.Method != http.MethodPost || string(body) != string(delivery.Payload) {
					t.Errorf("got %s %s", r.Method, body)
				}
				for i, key := range []string{newKey, oldKey} {
					verifier, _ := webhooks.NewWebhook(key)
					if err := verifier.Verify(body, r.Header); (err == nil) != (i < len(keys)) {
						t.Errorf("key %d of %d: %v", i+1, len(keys), err)
					}
				}
				for name, want := range map[string]string{
					"Webhook-Id": "d1", "Idempotency-Key": `"d1"`, "Duly-Task-Id": "%E8%AE%A2%20a%2Bb%2Fc", "Duly-Attempt": "2",
					"X-Team":      "a",
					"Duly-Due-At": "1970-01-01T00:00:01.500Z", "Traceparent": delivery.Traceparent, "Content-Type": "application/json",
				} {
					if got := r.Header.Get(name); got != want {
						t.Errorf("%s is %q, want %q", name, got, want)
					}
				}
			})
		if got := sender.Send(t.Context(), delivery); got.Kind != wire.OutcomeAccepted {
			t.Errorf("got %+v", got)
		}
	}
}

func TestOnlyARunHasARunsHeaders(t *testing.T) {
	for run, want := range map[*wire.RunFacts]string{
		nil: "   ",
		{
			Schedule: "日+", PlannedAt: wire.UnixMilli(1500), BusinessDate: "1969-12-31", Shard: 2, Shards: 4,
		}: "%E6%97%A5%2B 1970-01-01T00:00:01.500Z 1969-12-31 2/4",
	} {
		sender, _ := open(t, Settings{}, func(_ http.ResponseWriter, r *http.Request) {
			get := r.Header.Get
			got := get("Duly-Schedule") + " " + get("Duly-Planned-At") + " " + get("Duly-Business-Date") + " " + get("Duly-Shard")
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
		if got := sender.Send(t.Context(), target.Delivery{ID: "d1", Run: run}); got.Kind != wire.OutcomeAccepted {
			t.Errorf("got %+v", got)
		}
	}
}

func TestEachAnswerHasItsOutcomeAfterOneRequest(t *testing.T) {
	for _, c := range []struct {
		status        int
		header, value string
		want          wire.Outcome
		wait          time.Duration
	}{
		{status: 200, want: wire.OutcomeAccepted}, {status: 202, want: wire.OutcomeAccepted}, {status: 204, want: wire.OutcomeAccepted},
		{200, "Duly-Outcome", "Skipped", wire.OutcomeSkipped, 0}, {500, "Duly-Outcome", "skipped", wire.OutcomeFailed, 0},
		{302, "Location", "/other", wire.OutcomeFailed, 0}, {307, "Location", "/other", wire.OutcomeFailed, 0},
		{status: 400, want: wire.OutcomeRefused}, {status: 410, want: wire.OutcomeRefused},
		{status: 413, want: wire.OutcomeRefused}, {status: 422, want: wire.OutcomeRefused},
		{status: 401, want: wire.OutcomeFailed}, {status: 404, want: wire.OutcomeFailed}, {status: 409, want: wire.OutcomeFailed},
		{status: 429, want: wire.OutcomeThrottled}, {429, "Retry-After", "7", wire.OutcomeThrottled, 7 * time.Second},
		{status: 408, want: wire.OutcomeFailed}, {status: 414, want: wire.OutcomeRefused}, {status: 500, want: wire.OutcomeFailed},
		{status: 502, want: wire.OutcomeUnknown}, {status: 504, want: wire.OutcomeUnknown}, {status: 499, want: wire.OutcomeUnknown},
		{status: 520, want: wire.OutcomeUnknown}, {status: 522, want: wire.OutcomeUnknown}, {status: 524, want: wire.OutcomeUnknown},
		{status: 521, want: wire.OutcomeFailed}, {status: 523, want: wire.OutcomeFailed}, {status: 525, want: wire.OutcomeFailed},
		{200, "Duly-Outcome", "failed", wire.OutcomeFailed, 0}, {200, "Duly-Outcome", "refused", wire.OutcomeRefused, 0},
		{status: 503, want: wire.OutcomeFailed}, {503, "Retry-After", "soon", wire.OutcomeFailed, 0},
		{503, "Retry-After", "Mon, 01 Mar 2021 09:00:00 GMT", wire.OutcomeThrottled, 0},
	} {
		var requests atomic.Int32
		sender, _ := open(t, Settings{}, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			if c.header != "" {
				w.Header().Set(c.header, c.value)
			}
			w.WriteHeader(c.status)
		})
		got := sender.Send(t.Context(), delivery)
		if got.Kind != c.want || got.RetryAfter != c.wait || got.Unfinished != (c.status == 202) || requests.Load() != 1 {
			t.Errorf("%+v: got %+v after %d requests", c, got, requests.Load())
		}
	}
}

func TestOnlyAReplyWithinTheBoundIsKept(t *testing.T) {
	for size, kept := range map[int]int{outbound.MaxReplyBytes: outbound.MaxReplyBytes, outbound.MaxReplyBytes + 1: 0, 4 << 20: 0} {
		sender, _ := open(t, Settings{},
			func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, strings.Repeat("1", size)) })
		if got := sender.Send(t.Context(), delivery); got.Kind != wire.OutcomeAccepted || len(got.Result) != kept {
			t.Errorf("%d bytes: %s, and %d kept", size, got.Kind, len(got.Result))
		}
	}
}

func TestARefusedConnectionIsFailed(t *testing.T) {
	sender, server := open(t, Settings{}, nil)
	server.Close()
	if got := sender.Send(t.Context(), delivery); got.Kind != wire.OutcomeFailed {
		t.Errorf("got %+v", got)
	}
}

func TestGivingUpAfterTheRequestIsUnknown(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	sender, _ := open(t, Settings{}, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		giveUp()
		<-r.Context().Done()
	})
	if got := sender.Send(ctx, delivery); got.Kind != wire.OutcomeUnknown {
		t.Errorf("got %+v", got)
	}
}

func TestADroppedConnectionIsUnknownAndNothingIsSentAgain(t *testing.T) {
	for _, method := range methods {
		peers := make(chan string, 8)
		sender, _ := open(t, Settings{Method: method}, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if peers <- r.RemoteAddr; len(peers) == 2 {
				panic(http.ErrAbortHandler)
			}
		})
		first, second := sender.Send(t.Context(), delivery), sender.Send(t.Context(), delivery)
		if first.Kind != wire.OutcomeAccepted || second.Kind != wire.OutcomeUnknown || len(peers) != 2 {
			t.Fatalf("%s: %s and %s after %d requests", method, first.Kind, second.Kind, len(peers))
		}
		if one, other := <-peers, <-peers; one != other {
			t.Errorf("%s: the connection was not reused", method)
		}
	}
}

func TestOpenRefusesBadKeys(t *testing.T) {
	for _, keys := range []secret.Values{{"not base64"}, {""}, {"whsec_"}, {newKey, newKey, oldKey}} {
		settings := Settings{URL: "http://127.0.0.1", Secret: keys}
		if _, err := settings.Open(new(secret.Scrubber)); err == nil || !strings.HasPrefix(err.Error(), "secret: ") {
			t.Errorf("%q: got %v", keys, err)
		}
	}
}

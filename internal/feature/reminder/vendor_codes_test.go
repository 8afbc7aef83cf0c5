package reminder

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/connector/target/email"
	"github.com/duly-scheduler/duly/internal/connector/target/feishu"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// defineFeishu saves the target feishu, whose service answers with this code to every open id but ou_good.
func (w *world) defineFeishu(code int) {
	service := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		var m struct {
			To string `json:"receive_id"`
		}
		if err := json.UnmarshalRead(request.Body, &m); err == nil && strings.HasPrefix(m.To, "ou_") && m.To != "ou_good" {
			reply.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(reply, `{"code": %d, "msg": "open_id cross app"}`, code)
			return
		}
		fmt.Fprint(reply, `{"code": 0, "tenant_access_token": "t-token", "expire": 7200}`)
	}))
	w.T.Cleanup(service.Close)
	w.Kind.Types["feishu-app"] = feishu.NewApp
	w.Must(w.try(wire.KindTarget, "feishu",
		`"type": "feishu-app", "app_id": "cli_1", "app_secret": "a-secret", "base_url": "`+service.URL+`"`))
}

func (w *world) remindOnFeishu(name string) {
	w.Must(w.try(wire.KindContact, name, `"zone": "UTC", "addresses": {"feishu": "ou_`+name+`"}`))
	given := forLin(name, "01 12:00")
	given.To = wire.To(name)
	w.set(given)
}

func (w *world) stateOf(name string) (state wire.TargetState) {
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		targets, err := w.Targets.Current(tx)
		if err == nil {
			dispatch.State(tx, targets.In("default")[name], &state)
			err = tx.Flush()
		}
		return err
	}))
	return state
}

func TestTwelveBadOpenIdsDelayNeitherAGoodMessageNorTheirFallbacks(t *testing.T) {
	for name, c := range map[string]struct {
		code   int
		within time.Duration
	}{"listed": {99992361, 0}, "unlisted": {99992999, 1250 * time.Millisecond}} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.defineFeishu(c.code)
				w.policy(`"via": "feishu", "fallback": {"via": "mail"}, "steps": [{"before": "2h"}]`)
				for i := range 12 {
					w.remindOnFeishu(fmt.Sprint("bad", i))
				}
				w.runTo("01 10:00")
				if state := w.stateOf("feishu"); state != wire.TargetReady {
					t.Errorf("the target is %s", state)
				}
				w.Add(wire.NewTask{ID: "good", Target: "feishu", Payload: []byte(`{"title": "Hello", "to": "ou_good"}`)})
				w.settle() // the clock stands still
				w.Expect("good", wire.Delivered)

				w.runTo("01 10:05")
				fallbacks := w.takeSent()
				for _, s := range fallbacks {
					if late := s.at.Sub(march("01 10:00")); late > c.within {
						t.Errorf("the fallback to %s is %s late", s.To, late)
					}
				}
				if len(fallbacks) != 12 {
					t.Errorf("%d fallbacks", len(fallbacks))
				}
			})
		})
	}
}

func TestAMessageIsNotLeftToAFallbackThatCannotReachThePerson(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.defineFeishu(99992999)
		w.Kind.Types["email"] = email.New(nil)
		w.Must(w.try(wire.KindTarget, "post", `"type": "email", "host": "127.0.0.1", "from": "duly@example.com"`))
		w.policy(`"via": "feishu", "fallback": {"via": "post"}, "steps": [{"before": "2h"}]`)
		w.remindOnFeishu("bad")
		w.runTo("01 10:01")
		w.expectSteps("bad", "01 10:00 feishu scheduled")
	})
}

func TestAFallbackTakesOverFromALimit(t *testing.T) {
	for at, limit := range map[string]target.Outcome{
		"01 10:00": {Kind: wire.OutcomeFailed, RetryAfter: time.Hour, TaskOnly: true}, // the recipient's
		"01 11:30": {Kind: wire.OutcomeThrottled, RetryAfter: time.Hour},              // the sender's
	} {
		t.Run(string(limit.Kind), func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				w.Answer = func(ctx context.Context, via string, d target.Delivery) target.Outcome {
					if via == "mail" {
						return limit
					}
					return w.receive(ctx, via, d)
				}
				w.policy(`"via": "mail", "fallback": {"via": "chat"}, "steps": [{"before": "2h"}]`)
				w.set(forLin("r", "01 12:00"))
				w.runTo("01 12:00")
				w.expectSent(at + " chat lin")
			})
		})
	}
}

package redis

import (
	"context"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"go.uber.org/goleak"

	bt "github.com/duly-scheduler/duly/internal/connector/target/brokertest"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a stream of the test's own, and a client to look at it with.
type fixture struct {
	*redis.Client
	t      *testing.T
	url    url.URL
	stream string
}

func newFixture(t *testing.T) fixture {
	address, err := url.Parse(storetest.Need(t, "DULY_TEST_REDIS") + "/3")
	bt.Must(t, err)
	options, err := redis.ParseURL(address.String())
	bt.Must(t, err)
	f := fixture{redis.NewClient(options), t, *address, uuid.NewString()}
	t.Cleanup(func() { f.Close() })
	return f
}

func (f fixture) open(s Settings) target.Sender {
	s.URL, s.Stream = secret.URL(f.url.String()), f.stream+s.Stream
	return bt.Open(f.t, &s)
}

func (f fixture) stored() int {
	length, err := f.XLen(context.Background(), f.stream).Result()
	bt.Must(f.t, err)
	return int(length)
}

func TestEntry(t *testing.T) {
	f, d := newFixture(t), bt.Delivery()
	bt.Send(t, f.open(Settings{Stream: ":{{ payload.shop }}", Key: "k-{{ id }}"}), d, wire.OutcomeAccepted, "entry ")
	entries, err := f.XRange(t.Context(), f.stream+":east", "-", "+").Result()
	if err != nil || len(entries) != 1 {
		t.Fatal(entries, err)
	}
	want := map[string]any{"payload": bt.Payload, "key": "k-" + d.TaskID}
	for name, value := range bt.Headers(d) {
		want[name] = value
	}
	if diff := cmp.Diff(want, entries[0].Values); diff != "" {
		t.Error(diff)
	}
}

func TestFaults(t *testing.T) {
	bt.CheckFaults(t, func(t *testing.T) bt.Rig {
		f, proxy := newFixture(t), bt.NewProxy(t)
		proxy.Forward(f.url.Host)
		f.url.Host = proxy.Address
		return bt.Rig{Sender: f.open(Settings{}), Proxy: proxy, Stored: f.stored}
	})
}

func TestARepeatAddsNothingWithinTheWindow(t *testing.T) {
	f, d := newFixture(t), bt.Delivery()
	first := f.open(Settings{DeduplicateFor: "2h"}).Send(t.Context(), d)
	d.Attempt++
	bt.Send(t, f.open(Settings{}), d, wire.OutcomeAccepted, first.Detail.String())
	if life := f.TTL(t.Context(), markerPrefix+d.ID).Val(); f.stored() != 1 || life <= time.Hour || life > 2*time.Hour {
		t.Errorf("%d entries, and a marker that lives for %v", f.stored(), life)
	}
}

func TestMaxLength(t *testing.T) {
	f := newFixture(t)
	bt.Burst(t, f.open(Settings{MaxLength: 10}), 300)
	if n := f.stored(); n < 10 || n > 110 { // Redis trims whole nodes, of up to 100 entries
		t.Errorf("%d entries are left", n)
	}
}

func TestAFailureIsNotRememberedAsADelivery(t *testing.T) {
	f, d := newFixture(t), bt.Delivery()
	sender := f.open(Settings{})
	bt.Must(t, f.Set(t.Context(), f.stream, "not a stream", 0).Err())
	bt.Send(t, sender, d, wire.OutcomeFailed, "WRONGTYPE")
	bt.Must(t, f.Del(t.Context(), f.stream).Err())
	bt.Send(t, sender, d, wire.OutcomeAccepted, "")
	if f.stored() != 1 {
		t.Errorf("%d entries", f.stored())
	}
}

func TestUsers(t *testing.T) {
	for name, c := range map[string]struct {
		password, commands string
		want               wire.Outcome
		detail             string
		stored             int
	}{
		"the least rights": {"pass/word", "+select +eval +get +set +xadd", wire.OutcomeAccepted, "", 1},
		"wrong password":   {"wrong", "+@all", wire.OutcomeFailed, "WRONGPASS", 0},
		"no scripts":       {"pass/word", "+@all -eval", wire.OutcomeFailed, "NOPERM", 0},
		"no marker":        {"pass/word", "+@all -set", wire.OutcomeFailed, "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			f, user := newFixture(t), uuid.NewString()
			rules := append(strings.Fields(c.commands), "on", ">pass/word", "~"+f.stream, "~"+markerPrefix+"*")
			bt.Must(t, f.ACLSetUser(t.Context(), user, rules...).Err())
			f.url.User = url.UserPassword(user, c.password)
			bt.Send(t, f.open(Settings{}), bt.Delivery(), c.want, c.detail)
			if f.stored() != c.stored {
				t.Errorf("%d entries", f.stored())
			}
		})
	}
}

func TestTLS(t *testing.T) {
	bt.CheckTLS(t, func(tls *outbound.TLS) target.Settings {
		return &Settings{URL: secret.URL(storetest.Need(t, "DULY_TEST_REDIS_TLS")), Stream: "tls", TLS: tls}
	})
}

func TestATemplateThatFailsRefusesItsTask(t *testing.T) {
	for stream, detail := range map[string]string{
		"{{ payload.none }}": "stream is empty", "{{ payload.none.deeper }}": "stream cannot be made",
	} {
		bt.Send(t, bt.Open(t, &Settings{URL: "redis://127.0.0.1:1", Stream: stream}), bt.Delivery(), wire.OutcomeRefused, detail)
	}
}

func TestBadSettings(t *testing.T) {
	for _, address := range []secret.URL{
		"", "http://:hunter2@h", "redis://:hunter2@h/x", "redis://hunter2@h", "redis://:hunter2@h:70000",
		"redis://:hunter2@h?max_retries=3", "redis://:hunter2%@h",
	} {
		bt.Rejects(t, &Settings{URL: address, Stream: "s"}, "url")
	}
	for field, s := range map[string]Settings{
		"stream":          {URL: "redis://h"},
		"key":             {URL: "redis://h", Stream: "s", Key: "{{ nothing }}"},
		"max_length":      {URL: "redis://h", Stream: "s", MaxLength: -1},
		"deduplicate_for": {URL: "redis://h", Stream: "s", DeduplicateFor: "0s"},
		"tls":             {URL: "redis://h", Stream: "s", TLS: &outbound.TLS{}},
		"tls.ca":          {URL: "rediss://h", Stream: "s", TLS: &outbound.TLS{CA: "ca.pem"}},
		"tls.key":         {URL: "rediss://h", Stream: "s", TLS: &outbound.TLS{Cert: "text"}},
		"tls.cert":        {URL: "rediss://h", Stream: "s", TLS: &outbound.TLS{Cert: "text", Key: "hunter2"}},
	} {
		bt.Rejects(t, &s, field)
	}
}

package rabbitmq

import (
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	amqp "github.com/rabbitmq/amqp091-go"
	"go.uber.org/goleak"

	bt "github.com/duly-scheduler/duly/internal/connector/target/brokertest"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a queue of the test's own, and a channel to look at it with.
type fixture struct {
	*amqp.Channel
	t     *testing.T
	url   url.URL
	queue string
}

func newFixture(t *testing.T, queueOptions amqp.Table) fixture {
	address, err := url.Parse(storetest.Need(t, "DULY_TEST_RABBITMQ"))
	bt.Must(t, err)
	connection, err := amqp.Dial(address.String())
	bt.Must(t, err)
	t.Cleanup(func() { connection.Close() })
	channel, err := connection.Channel()
	bt.Must(t, err)
	queue, err := channel.QueueDeclare(uuid.NewString(), true, false, false, false, queueOptions)
	bt.Must(t, err)
	return fixture{channel, t, *address, queue.Name}
}

func (f fixture) open() target.Sender {
	return bt.Open(f.t, &Settings{URL: secret.URL(f.url.String()), RoutingKey: f.queue})
}

func (f fixture) stored() int {
	queue, err := f.QueueDeclarePassive(f.queue, true, false, false, false, nil)
	bt.Must(f.t, err)
	return queue.Messages
}

func newRig(t *testing.T) bt.Rig {
	f, proxy := newFixture(t, nil), bt.NewProxy(t)
	proxy.Forward(f.url.Host)
	f.url.Host = proxy.Address
	return bt.Rig{Sender: f.open(), Proxy: proxy, Stored: f.stored}
}

func TestFaults(t *testing.T) { bt.CheckFaults(t, newRig) }

func TestAMessageWaitsForItsExchangeAndItsBinding(t *testing.T) {
	f, d, exchange := newFixture(t, nil), bt.Delivery(), uuid.NewString()
	sender := bt.Open(t, &Settings{URL: secret.URL(f.url.String()), Exchange: exchange, RoutingKey: "orders.{{ payload.shop }}"})
	bt.Send(t, sender, d, wire.OutcomeFailed, "no exchange")
	bt.Must(t, f.ExchangeDeclare(exchange, "topic", false, true, false, false, nil))
	bt.Send(t, sender, d, wire.OutcomeFailed, `no queue is bound for the routing key "orders.east"`)
	bt.Must(t, f.QueueBind(f.queue, "orders.east", exchange, false, nil))
	bt.Send(t, sender, d, wire.OutcomeAccepted, "")

	got, _, err := f.Get(f.queue, true)
	bt.Must(t, err)
	if string(got.Body) != bt.Payload || got.MessageId != d.ID || got.DeliveryMode != amqp.Persistent || got.MessageCount != 0 {
		t.Errorf("got %+v", got)
	}
	want := amqp.Table{}
	for name, value := range bt.Headers(d) {
		want[name] = value
	}
	if diff := cmp.Diff(want, got.Headers); diff != "" {
		t.Error(diff)
	}
}

func TestAFullQueueFails(t *testing.T) {
	sender := newFixture(t, amqp.Table{"x-max-length": 1, "x-overflow": "reject-publish"}).open()
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeAccepted, "")
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeFailed, "nack")
}

func TestATooLargeMessageHarmsNoOther(t *testing.T) {
	f, large := newFixture(t, nil), bt.Delivery()
	large.Payload = []byte(`"` + strings.Repeat("x", 200_000) + `"`) // the test server takes 128 KiB
	sender := f.open()
	outcome := bt.Start(t.Context(), sender, large)
	bt.Burst(t, sender, 300)
	bt.Expect(t, outcome, wire.OutcomeRefused, "larger than")
	if n := f.stored(); n != 300 {
		t.Errorf("%d messages", n)
	}
}

func TestNothingIsWrittenDuringAnAlarm(t *testing.T) {
	const (
		blocked   = "\x01\x00\x00\x00\x00\x00\x10\x00\x0a\x00\x3c\x0blow on disk\xce"
		unblocked = "\x01\x00\x00\x00\x00\x00\x04\x00\x0a\x00\x3d\xce"
	)
	r := newRig(t)
	bt.Send(t, r.Sender, bt.Delivery(), wire.OutcomeAccepted, "")
	r.Proxy.Inject([]byte(blocked))
	before := bt.Until(t, r.Sender, wire.OutcomeFailed, "blocks publishers: low on disk")
	r.Proxy.Inject([]byte(unblocked))
	bt.Until(t, r.Sender, wire.OutcomeAccepted, "")
	if got, want := r.Stored(), before[wire.OutcomeAccepted]+2; got != want {
		t.Errorf("%d messages, want %d", got, want)
	}
}

func TestSetupErrorsFail(t *testing.T) {
	for detail, change := range map[string]func(*url.URL){
		"username or password": func(u *url.URL) { u.User = url.UserPassword("duly", "wrong") },
		"ACCESS_REFUSED":       func(u *url.URL) { u.User = url.UserPassword("reader", "rabbit-password") },
		"vhost":                func(u *url.URL) { u.Path = "/missing" },
	} {
		f := newFixture(t, nil)
		change(&f.url)
		bt.Send(t, f.open(), bt.Delivery(), wire.OutcomeFailed, detail)
	}
}

func TestTLS(t *testing.T) {
	f, address := newFixture(t, nil), storetest.Need(t, "DULY_TEST_RABBITMQ_TLS")
	bt.CheckTLS(t, func(tls *outbound.TLS) target.Settings {
		return &Settings{URL: secret.URL(address), RoutingKey: f.queue, TLS: tls}
	})
	t.Run("the certificate logs in", func(t *testing.T) {
		_, host, _ := strings.Cut(address, "@")
		sender := bt.Open(t, &Settings{URL: secret.URL("amqps://" + host), RoutingKey: f.queue, TLS: bt.ClientTLS(t)})
		bt.Send(t, sender, bt.Delivery(), wire.OutcomeAccepted, "")
	})
}

func TestATemplateThatFailsRefusesItsTask(t *testing.T) {
	for key, detail := range map[string]string{
		strings.Repeat("{{ id }}", 30): "255 at most", "{{ payload.none.deeper }}": "routing_key cannot be made",
	} {
		bt.Send(t, bt.Open(t, &Settings{URL: "amqp://127.0.0.1:1", RoutingKey: key}), bt.Delivery(), wire.OutcomeRefused, detail)
	}
}

func TestBadSettings(t *testing.T) {
	bt.Rejects(t, &Settings{URL: "redis://u:hunter2@h", RoutingKey: "q"}, "url")
	bt.Rejects(t, &Settings{URL: "amqps://u:hunter2@h?keyfile=key.pem", RoutingKey: "q"}, "url")
	bt.Rejects(t, &Settings{URL: "amqp://h"}, "routing_key")
	bt.Rejects(t, &Settings{URL: "amqp://h", RoutingKey: "{{ id"}, "routing_key")
	bt.Rejects(t, &Settings{URL: "amqp://h", RoutingKey: strings.Repeat("k", 256)}, "routing_key")
	bt.Rejects(t, &Settings{URL: "amqp://h", Exchange: "{{ id }}"}, "exchange")
}

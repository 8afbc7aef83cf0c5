// Package rabbitmq delivers a task as a persistent message that the broker has routed to a queue and confirmed.
package rabbitmq

import (
	"context"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// maxNameBytes is the protocol's limit for an exchange's name and for a routing key.
const maxNameBytes = 255

var scheme = outbound.Scheme{Name: "amqp", Port: "5672", TLSPort: "5671"}

// Settings are those of a target of the type rabbitmq.
type Settings struct {
	URL        secret.URL    `json:"url" doc:"amqp://user:password@host:5672/vhost, or amqps:// for TLS."`
	Exchange   string        `json:"exchange,omitzero" instead:"put what varies in routing_key" doc:"It must exist. Without one, the routing key names a queue."`
	RoutingKey string        `json:"routing_key,omitzero" template:"true" doc:"A template."`
	TLS        *outbound.TLS `json:"tls,omitzero" doc:"For an amqps URL. With a client certificate and no user in the URL, the certificate logs in."`
}

// New returns empty settings.
func New() target.Settings { return new(Settings) }

// Idempotent is false: RabbitMQ queues a message that is sent again as a second one.
func (*Settings) Idempotent() bool { return false }

// Open implements target.Settings.
func (s *Settings) Open(*secret.Scrubber) (target.Sender, error) {
	server, serverErr := scheme.Server(s.URL, s.TLS)
	routingKey, keyErr := target.NewTemplate("routing_key", s.RoutingKey)
	if err := problem.Join(serverErr, keyErr, s.checkNames()); err != nil {
		return nil, err
	}
	background := target.NewBackground()
	return &sender{exchange: s.Exchange, routingKey: routingKey, link: target.Link[*session]{
		Background: background,
		Connect:    func(ctx context.Context) (*session, error) { return connect(ctx, server, background) },
	}}, nil
}

func (s *Settings) checkNames() error {
	switch {
	case s.Exchange == "" && s.RoutingKey == "":
		return problem.Field("routing_key", "is required without an exchange; give a queue's name")
	case len(s.Exchange) > maxNameBytes:
		return problem.Field("exchange", "may have %d bytes at most", maxNameBytes)
	case strings.Contains(s.Exchange, "{{"):
		return problem.Field("exchange", "is not a template; put what varies in routing_key")
	case len(s.RoutingKey) > maxNameBytes && !strings.Contains(s.RoutingKey, "{{"):
		return problem.Field("routing_key", "may have %d bytes at most", maxNameBytes)
	}
	return nil
}

type sender struct {
	exchange   string
	routingKey target.Template
	link       target.Link[*session]
}

func (s *sender) Close() { s.link.Background.Close() }

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	key, err := s.routingKey.Render(d)
	if err != nil {
		return target.Refused(err)
	}
	if len(key) > maxNameBytes {
		return target.Refused(i18n.Errorf("routing_key has %d bytes for this task, and may have %d at most", len(key), maxNameBytes))
	}
	session, err := s.link.Get(ctx)
	if err != nil {
		return target.NotSent(err)
	}
	channel, err := session.borrow(ctx)
	if err != nil {
		return target.NotSent(err)
	}
	// No context interrupts a write, and a broker that is short of memory or disk stops reading.
	m := message{Handoff: target.NewHandoff(), exchange: s.exchange, routingKey: key, content: content(d)}
	s.link.Background.Go(func(context.Context) {
		outcome := channel.publish(session.connection, m)
		session.idle <- channel
		m.Finish(outcome)
	})
	return m.Wait(ctx)
}

func content(d target.Delivery) amqp.Publishing {
	headers := amqp.Table{}
	for _, header := range d.Headers() {
		headers[header.Name] = header.Value
	}
	return amqp.Publishing{
		MessageId: d.ID, AppId: "duly", Timestamp: time.Now(), DeliveryMode: amqp.Persistent,
		ContentType: "application/json", Headers: headers, Body: d.Body(),
	}
}

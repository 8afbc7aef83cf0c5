package e2e

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/google/uuid"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/duly-scheduler/duly/internal/connector/target/brokertest"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// deliverToBroker defines a target that must never show its secret, and delivers one task to it.
func deliverToBroker(t *testing.T, s *site, secret, document string) wire.Task {
	t.Helper()
	s.env = append(s.env, "DULY_SECRET_CLIENT_KEY="+brokertest.PEM(t, "client.key"))
	n := s.start()
	n.call(http.StatusCreated, "PUT /v1/targets/broker", document)
	lacks(t, n.get("/v1/targets/broker").body, secret)
	n.add("order-1", "broker", "0s", `"payload": `+brokertest.Payload)
	task := n.await("order-1", wire.Delivered)
	n.stop()
	lacks(t, n.output(), secret)
	return task
}

func brokerTLS(t *testing.T) string {
	return fmt.Sprintf(`{"ca": %q, "cert": %q, "key": "${secret.CLIENT_KEY}"}`,
		brokertest.PEM(t, "ca.pem"), brokertest.PEM(t, "client.pem"))
}

func TestKafkaTarget(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		cluster, err := kfake.NewCluster(kfake.SeedTopics(3, "orders"))
		must(t, err)
		defer cluster.Close()
		task := deliverToBroker(t, s, "PRIVATE KEY", fmt.Sprintf(`{"type": "kafka", "brokers": [%q], "topic": "orders"}`,
			cluster.ListenAddrs()[0]))

		consumer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics("orders"))
		must(t, err)
		defer consumer.Close()
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		got := each(consumer.PollFetches(ctx).Records(), func(r *kgo.Record) []string {
			return []string{string(r.Key), string(r.Headers[0].Value), string(r.Value)}
		})
		equal(t, "the records", got, [][]string{{"order-1", task.DeliveryID, brokertest.Payload}})
	})
}

func TestKafkaTargetKeepsItsTLSAndHidesItsPassword(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.call(http.StatusCreated, "PUT /v1/targets/broker", `{"type": "kafka", "brokers": ["127.0.0.1:1"], "topic": "orders", "tls": {},
			"sasl": {"mechanism": "PLAIN", "username": "duly", "password": "kafka-password"}}`)
		shown := n.get("/v1/targets/broker").body
		contains(t, shown, `"tls":{}`, wire.Masked)
		lacks(t, shown, "kafka-password")
	})
}

func TestRabbitMQTarget(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		connection, err := amqp.Dial(storetest.Need(t, "DULY_TEST_RABBITMQ"))
		must(t, err)
		defer connection.Close()
		channel, err := connection.Channel()
		must(t, err)
		name := uuid.NewString()
		_, err = channel.QueueDeclare(name+".east", true, false, false, false, nil)
		must(t, err)
		task := deliverToBroker(t, s, "rabbit-password",
			fmt.Sprintf(`{"type": "rabbitmq", "url": %q, "routing_key": "%s.{{ payload.shop }}", "tls": %s}`,
				storetest.Need(t, "DULY_TEST_RABBITMQ_TLS"), name, brokerTLS(t)))

		message, _, err := channel.Get(name+".east", true)
		must(t, err)
		equal(t, "the message", []string{message.MessageId, string(message.Body)}, []string{task.DeliveryID, brokertest.Payload})
	})
}

func TestRedisTarget(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		name := uuid.NewString()
		task := deliverToBroker(t, s, "redis-password",
			fmt.Sprintf(`{"type": "redis", "url": %q, "stream": "%s:{{ payload.shop }}", "tls": %s}`,
				storetest.Need(t, "DULY_TEST_REDIS_TLS"), name, brokerTLS(t)))

		options, err := redis.ParseURL(storetest.Need(t, "DULY_TEST_REDIS"))
		must(t, err)
		client := redis.NewClient(options)
		defer client.Close()
		entries, err := client.XRange(t.Context(), name+":east", "-", "+").Result()
		must(t, err)
		got := each(entries, func(e redis.XMessage) []any { return []any{e.Values["duly-delivery-id"], e.Values["payload"]} })
		equal(t, "the entries", got, [][]any{{task.DeliveryID, brokertest.Payload}})
	})
}

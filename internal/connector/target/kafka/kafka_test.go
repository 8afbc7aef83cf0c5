package kafka

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"go.uber.org/goleak"

	bt "github.com/duly-scheduler/duly/internal/connector/target/brokertest"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const topic = "orders"

func newCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	cluster, err := kfake.NewCluster(append(options, kfake.SeedTopics(7, topic))...)
	bt.Must(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

func open(t *testing.T, cluster *kfake.Cluster) target.Sender {
	return bt.Open(t, &Settings{Brokers: cluster.ListenAddrs(), Topic: topic})
}

func stored(cluster *kfake.Cluster) (count int) {
	for _, partition := range cluster.PartitionInfos(topic) {
		count += int(partition.HighWatermark)
	}
	return count
}

// answer has the cluster reply itself to each produce request for which code gives an error.
func answer(cluster *kfake.Cluster, offset int64, code func(batch []byte) int16) {
	cluster.ControlKey(int16(kmsg.Produce), func(r kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response, handled := r.ResponseKind().(*kmsg.ProduceResponse), false
		for _, asked := range r.(*kmsg.ProduceRequest).Topics {
			answers := kmsg.ProduceResponseTopic{Topic: asked.Topic, TopicID: asked.TopicID}
			for _, p := range asked.Partitions {
				handled = handled || code(p.Records) != 0
				answers.Partitions = append(answers.Partitions,
					kmsg.ProduceResponseTopicPartition{Partition: p.Partition, ErrorCode: code(p.Records), BaseOffset: offset})
			}
			response.Topics = append(response.Topics, answers)
		}
		return response, nil, handled
	})
}

func TestRecords(t *testing.T) {
	for name, versions := range map[string]*kversion.Versions{"newest": kversion.Stable(), "2.8": kversion.V2_8_0()} {
		t.Run(name, func(t *testing.T) {
			cluster, d := newCluster(t, kfake.MaxVersions(versions)), bt.Delivery()
			sender := bt.Open(t, &Settings{Brokers: cluster.ListenAddrs(), Topic: topic, Key: "shop-{{ payload.shop }}"})
			bt.Send(t, sender, d, wire.OutcomeAccepted, "partition")
			bt.Burst(t, sender, 100)

			client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics(topic))
			bt.Must(t, err)
			defer client.Close()
			ctx, cancel := context.WithTimeout(t.Context(), bt.Patience)
			defer cancel()
			var records []*kgo.Record
			for len(records) < 101 {
				fetches := client.PollFetches(ctx)
				bt.Must(t, fetches.Err())
				records = append(records, fetches.Records()...)
			}
			reference, err := client.ProduceSync(ctx, &kgo.Record{Topic: topic, Key: []byte("shop-east")}).First()
			bt.Must(t, err)
			for i, r := range records {
				if string(r.Key) != "shop-east" || string(r.Value) != bt.Payload || r.Partition != reference.Partition ||
					r.Offset != int64(i) {
					t.Fatalf("record %d is %+v; another client uses partition %d", i, r, reference.Partition)
				}
			}
			headers := map[string]string{}
			for _, header := range records[0].Headers {
				headers[header.Key] = string(header.Value)
			}
			if diff := cmp.Diff(bt.Headers(d), headers); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// advertised makes a broker tell its clients another address than its own.
type advertised struct {
	net.Listener
	address net.Addr
}

func (a advertised) Addr() net.Addr { return a.address }

func newRig(t *testing.T) bt.Rig {
	proxy := bt.NewProxy(t)
	cluster := newCluster(t, kfake.NumBrokers(1), kfake.ListenFn(func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		bt.Must(t, err)
		proxy.Forward(listener.Addr().String())
		front, err := net.ResolveTCPAddr("tcp", proxy.Address)
		return advertised{listener, front}, err
	}))
	return bt.Rig{Sender: open(t, cluster), Proxy: proxy, Stored: func() int { return stored(cluster) }}
}

func TestFaults(t *testing.T) { bt.CheckFaults(t, newRig) }

func TestARestartBetweenSendsLeavesNoDoubt(t *testing.T) {
	r := newRig(t)
	bt.Send(t, r.Sender, bt.Delivery(), wire.OutcomeAccepted, "")
	r.Proxy.Down()
	r.Proxy.Up()
	if before := bt.Until(t, r.Sender, wire.OutcomeAccepted, ""); before[wire.OutcomeUnknown] > 0 || r.Stored() != 2 {
		t.Errorf("%d records, after %v", r.Stored(), before)
	}
}

func TestItFollowsANewLeader(t *testing.T) {
	cluster := newCluster(t)
	sender := open(t, cluster)
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeAccepted, "")
	for partition := range int32(7) {
		bt.Must(t, cluster.MoveTopicPartition(topic, partition, (cluster.LeaderFor(topic, partition)+1)%3))
	}
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeFailed, "NOT_LEADER")
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeAccepted, "")
}

func TestATaskWaitsForItsTopic(t *testing.T) {
	cluster := newCluster(t, kfake.AllowAutoTopicCreation())
	sender := bt.Open(t, &Settings{Brokers: cluster.ListenAddrs(), Topic: "later"})
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeFailed, "UNKNOWN_TOPIC")
	bt.Must(t, cluster.CreateTopic("later", 1, nil))
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeAccepted, "")
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		err    *kerr.Error
		offset int64
		want   wire.Outcome
	}{
		{kerr.MessageTooLarge, -1, wire.OutcomeRefused}, {kerr.RecordListTooLarge, -1, wire.OutcomeRefused},
		{kerr.InvalidRecord, -1, wire.OutcomeRefused},
		{kerr.NotEnoughReplicas, -1, wire.OutcomeFailed}, {kerr.TopicAuthorizationFailed, -1, wire.OutcomeFailed},
		{kerr.NotLeaderForPartition, -1, wire.OutcomeFailed}, {kerr.NotLeaderForPartition, 41, wire.OutcomeUnknown},
		{kerr.RequestTimedOut, -1, wire.OutcomeUnknown}, {kerr.NotEnoughReplicasAfterAppend, -1, wire.OutcomeUnknown},
		{kerr.UnknownServerError, -1, wire.OutcomeUnknown},
	} {
		cluster := newCluster(t)
		answer(cluster, c.offset, func([]byte) int16 { return c.err.Code })
		bt.Send(t, open(t, cluster), bt.Delivery(), c.want, c.err.Message)
	}
}

func TestARefusedRecordHarmsNoOther(t *testing.T) {
	cluster, bad := newCluster(t), bt.Delivery()
	answer(cluster, -1, func(batch []byte) int16 {
		if strings.Contains(string(batch), bad.ID) {
			return kerr.InvalidRecord.Code
		}
		return 0
	})
	sender := bt.Open(t, &Settings{Brokers: cluster.ListenAddrs(), Topic: topic, Key: "one partition"})
	outcome := bt.Start(t.Context(), sender, bad)
	bt.Burst(t, sender, 200)
	bt.Expect(t, outcome, wire.OutcomeRefused, "INVALID_RECORD")
	if n := stored(cluster); n != 200 {
		t.Errorf("%d records", n)
	}
}

func TestSASL(t *testing.T) {
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		cluster := newCluster(t, kfake.EnableSASL(), kfake.Superuser(mechanism, "duly", "right"))
		for login, want := range map[*SASL]wire.Outcome{
			{mechanism, "duly", "right"}: wire.OutcomeAccepted, {mechanism, "duly", "wrong"}: wire.OutcomeFailed, nil: wire.OutcomeFailed,
		} {
			bt.Send(t, bt.Open(t, &Settings{Brokers: cluster.ListenAddrs(), Topic: topic, SASL: login}), bt.Delivery(), want, "")
		}
	}
}

func TestTLS(t *testing.T) {
	pair, err := tls.X509KeyPair([]byte(bt.PEM(t, "server.pem")), []byte(bt.PEM(t, "server.key")))
	bt.Must(t, err)
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM([]byte(bt.PEM(t, "ca.pem")))
	cluster := newCluster(t,
		kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: authorities, ClientAuth: tls.RequireAndVerifyClientCert}))
	bt.CheckTLS(t, func(tls *outbound.TLS) target.Settings {
		return &Settings{Brokers: cluster.ListenAddrs(), Topic: topic, TLS: tls}
	})
}

func TestATemplateThatFailsRefusesItsTask(t *testing.T) {
	sender := bt.Open(t, &Settings{Brokers: []string{"127.0.0.1:1"}, Topic: topic, Key: "{{ payload.none.deeper }}"})
	bt.Send(t, sender, bt.Delivery(), wire.OutcomeRefused, "key cannot be made")
}

func TestBadSettings(t *testing.T) {
	brokers := []string{"h:9092"}
	for field, s := range map[string]Settings{
		"brokers":        {Topic: topic},
		"brokers[1]":     {Brokers: []string{"h:9092", "h"}, Topic: topic},
		"topic":          {Brokers: brokers, Topic: "{{ id }}"},
		"key":            {Brokers: brokers, Topic: topic, Key: "{{ nothing }}"},
		"sasl.mechanism": {Brokers: brokers, Topic: topic, SASL: &SASL{"GSSAPI", "duly", "hunter2"}},
		"sasl.username":  {Brokers: brokers, Topic: topic, SASL: &SASL{"PLAIN", "", "hunter2"}},
		"sasl.password":  {Brokers: brokers, Topic: topic, SASL: &SASL{"PLAIN", "duly", ""}},
	} {
		bt.Rejects(t, &s, field)
	}
}

package kafka

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// layoutLife is how soon added partitions are noticed.
const layoutLife = time.Minute

// sender makes its own produce requests. The client's producer cannot say whether a record that it gave up on
// was ever written, and it fails a whole partition's records for the fault of one.
type sender struct {
	client     *kgo.Client
	topic      string
	key        target.Template
	background *target.Background
	layout     target.Link[*layout]

	mu    sync.Mutex
	lanes map[int32]*lane // by broker
}

func newSender(client *kgo.Client, topic string, key target.Template) *sender {
	s := &sender{client: client, topic: topic, key: key, background: target.NewBackground(), lanes: map[int32]*lane{}}
	s.layout = target.Link[*layout]{Background: s.background, Connect: s.readLayout}
	return s
}

func (s *sender) Close() {
	s.client.Close()
	s.background.Close()
}

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	key, err := s.key.Render(d)
	if err != nil {
		return target.Refused(err)
	}
	layout, err := s.layout.Get(ctx)
	if err != nil {
		return target.NotSent(err)
	}
	r := record{content: content(key, d), topicID: layout.topicID, partition: layout.partition(s.topic, key)}
	outcome := s.produce(ctx, layout.leaders[r.partition], r)
	if outcome.Kind == wire.OutcomeRefused {
		// Kafka refuses a batch as a whole and writes none of it, so the fault may be another record's.
		r.alone = true
		outcome = s.produce(ctx, layout.leaders[r.partition], r)
	}
	if outcome.Kind == wire.OutcomeFailed || outcome.Kind == wire.OutcomeUnknown {
		layout.doubted.Store(true)
	}
	return outcome
}

func (s *sender) produce(ctx context.Context, leader int32, r record) target.Outcome {
	if leader < 0 {
		return target.NotSent(i18n.Errorf("partition %d has no leader", r.partition))
	}
	r.Handoff = target.NewHandoff()
	select {
	case s.lane(leader).queue <- r:
		return r.Wait(ctx)
	case <-ctx.Done():
		return target.NotSent(i18n.Errorf("timed out behind earlier records"))
	}
}

func (s *sender) lane(broker int32) *lane {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lanes[broker] == nil {
		s.lanes[broker] = &lane{broker: s.client.Broker(int(broker)), topic: s.topic, queue: make(chan record)}
		s.background.Go(s.lanes[broker].run)
	}
	return s.lanes[broker]
}

// layout says which broker leads each of the topic's partitions.
type layout struct {
	topicID [16]byte
	leaders []int32
	readAt  time.Time
	doubted atomic.Bool
}

func (l *layout) Usable() bool { return !l.doubted.Load() && time.Since(l.readAt) < layoutLife }

// partition hashes a key as Kafka's own clients do.
func (l *layout) partition(topic, key string) int32 {
	if key == "" {
		return rand.Int32N(int32(len(l.leaders)))
	}
	return int32(kgo.StickyKeyPartitioner(nil).ForTopic(topic).Partition(&kgo.Record{Key: []byte(key)}, len(l.leaders)))
}

func (s *sender) readLayout(ctx context.Context) (*layout, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &s.topic}}
	response, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != 1 {
		return nil, i18n.Errorf("the broker did not describe the topic %s", s.topic)
	}
	topic := response.Topics[0]
	if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
		return nil, i18n.Errorf("the topic %s: %w", s.topic, err)
	}
	if len(topic.Partitions) == 0 {
		return nil, i18n.Errorf("the topic %s has no partitions yet", s.topic)
	}
	l := &layout{topicID: topic.TopicID, leaders: make([]int32, len(topic.Partitions)), readAt: time.Now()}
	for _, p := range topic.Partitions {
		if p.Partition < 0 || int(p.Partition) >= len(l.leaders) {
			return nil, i18n.Errorf("the broker described only a part of the topic %s", s.topic)
		}
		l.leaders[p.Partition] = p.Leader
	}
	return l, nil
}

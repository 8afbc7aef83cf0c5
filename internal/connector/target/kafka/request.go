package kafka

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/duly-scheduler/duly/internal/core/target"
)

const (
	allReplicas      = -1
	replicationLimit = 30 * time.Second
)

// record is a delivery on its way to a partition.
type record struct {
	*target.Handoff
	content   kmsg.Record
	topicID   [16]byte
	partition int32
	alone     bool // it shares its request with no other
}

func content(key string, d target.Delivery) kmsg.Record {
	r := kmsg.Record{Value: d.Body()}
	if key != "" {
		r.Key = []byte(key)
	}
	for _, header := range d.Headers() {
		r.Headers = append(r.Headers, kmsg.Header{Key: header.Name, Value: []byte(header.Value)})
	}
	return r
}

// request is a produce request that takes in its records at the last moment.
type request struct {
	*kmsg.ProduceRequest
	topic   string
	records []record
}

func newRequest(topic string, records []record) request {
	produce := kmsg.NewPtrProduceRequest()
	produce.Acks = allReplicas
	produce.TimeoutMillis = int32(replicationLimit.Milliseconds())
	return request{produce, topic, records}
}

// AppendTo is called by the client once it has connected and logged in, just before it writes.
func (q request) AppendTo(dst []byte) []byte {
	topic := kmsg.ProduceRequestTopic{Topic: q.topic}
	byPartition := map[int32][]kmsg.Record{}
	for _, r := range q.records {
		if r.Begin() {
			topic.TopicID = r.topicID
			byPartition[r.partition] = append(byPartition[r.partition], r.content)
		}
	}
	for partition, records := range byPartition {
		topic.Partitions = append(topic.Partitions, kmsg.ProduceRequestTopicPartition{Partition: partition, Records: encodeBatch(records)})
	}
	if len(topic.Partitions) > 0 {
		q.Topics = []kmsg.ProduceRequestTopic{topic}
	}
	return q.ProduceRequest.AppendTo(dst)
}

// encodeBatch writes version 2 of Kafka's record batch, with no producer id.
func encodeBatch(records []kmsg.Record) []byte {
	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		Magic: 2, PartitionLeaderEpoch: -1, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		FirstTimestamp: now, MaxTimestamp: now, NumRecords: int32(len(records)), LastOffsetDelta: int32(len(records) - 1),
	}
	for i, r := range records {
		r.OffsetDelta = int32(i)
		body := r.AppendTo(nil)[1:] // without its length, which is still zero and so takes one byte
		batch.Records = append(binary.AppendVarint(batch.Records, int64(len(body))), body...)
	}
	// The length and the checksum each cover all that follows them.
	const lengthAt, checksumAt = 8, 17
	data := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(data[lengthAt:], uint32(len(data[lengthAt+4:])))
	binary.BigEndian.PutUint32(data[checksumAt:], crc32.Checksum(data[checksumAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}

package kafka

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// fullRequestBytes leaves room for one more payload under Kafka's default limit of a megabyte.
const fullRequestBytes = 512 << 10

// lane sends records to one broker. Those that gather while a request is out go together in the next.
type lane struct {
	broker *kgo.Broker
	topic  string
	queue  chan record
}

func (l *lane) run(ctx context.Context) {
	for {
		select {
		case first := <-l.queue:
			// An empty request goes first. If it is the one to find the connection dead, no record is left in doubt.
			_, err := l.broker.Request(ctx, newRequest(l.topic, nil))
			for _, records := range l.gather(first) {
				var response kmsg.Response
				if err == nil {
					response, err = l.broker.Request(ctx, newRequest(l.topic, records))
				}
				for _, r := range records {
					if err != nil {
						r.Finish(r.Interrupted(err))
					} else {
						r.Finish(r.outcome(response.(*kmsg.ProduceResponse)))
					}
				}
			}
		case <-ctx.Done():
			return
		}
	}
}

// gather takes the records that are waiting, and sorts them into requests.
func (l *lane) gather(r record) (requests [][]record) {
	var together []record
	for size, more := 0, true; more; {
		if r.alone || (len(together) > 0 && r.topicID != together[0].topicID) {
			requests = append(requests, []record{r})
		} else {
			together = append(together, r)
		}
		size += len(r.content.Key) + len(r.content.Value)
		if size >= fullRequestBytes {
			break
		}
		select {
		case r = <-l.queue:
		default:
			more = false
		}
	}
	if len(together) > 0 {
		requests = append(requests, together)
	}
	return requests
}

func (r record) outcome(response *kmsg.ProduceResponse) target.Outcome {
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			if answer.Partition == r.partition {
				return outcomeOf(answer)
			}
		}
	}
	return r.Interrupted(i18n.Errorf("the broker's reply left the partition out"))
}

var (
	refusals = []error{kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord}
	// rejections come before a batch is written. Any error that is not listed may come after.
	rejections = []error{
		kerr.CorruptMessage, kerr.UnknownTopicOrPartition, kerr.UnknownTopicID, kerr.LeaderNotAvailable, kerr.NotLeaderForPartition,
		kerr.InvalidTopicException, kerr.NotEnoughReplicas, kerr.InvalidRequiredAcks, kerr.InvalidTimestamp, kerr.PolicyViolation,
		kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed, kerr.UnsupportedForMessageFormat,
	}
)

func outcomeOf(answer kmsg.ProduceResponseTopicPartition) target.Outcome {
	err := kerr.ErrorForCode(answer.ErrorCode)
	switch {
	case err == nil:
		return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("written to partition %d", answer.Partition)}
	case slices.Contains(refusals, err):
		return target.Refused(err)
	case slices.Contains(rejections, err) && answer.BaseOffset <= 0: // a leader deposed after it wrote gives the offset
		return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Of(err)}
	}
	return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Of(err)}
}

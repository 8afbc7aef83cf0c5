package task

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	followUpPrefix = DerivedPrefix + "then:"
	// madeByTask and the id of its parent make up the CreatedBy of a follow-up.
	madeByTask = "task "
)

// followUpID is derived from the booking and not the delivery, so that a resend does not make the follow-up again.
func followUpID(parent *Record, booking int64, index int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %d %s", parent.CreatedAt, booking, index, parent.ID))
	return fmt.Sprintf("%s%x", followUpPrefix, sum[:12])
}

// newFollowUp returns a follow-up of a delivered task. One that cannot be sent is put on record as dead.
func (j *Journal) newFollowUp(parent *Record, f target.FollowUp) *creation {
	c := &creation{
		targetName: f.Target,
		when:       when{ms: f.After.Milliseconds(), relative: true},
		hash:       []byte{},
		record: Record{
			Namespace:   parent.Namespace,
			ID:          followUpID(parent, parent.Booking, f.Index),
			content:     content{Priority: parent.Priority, Payload: f.Payload, labels: parent.labels},
			DeliveryID:  DeriveDeliveryID(parent.DeliveryID, "then", f.Index),
			Traceparent: parent.Traceparent,
			Version:     1,
			Booking:     1,
			CreatedBy:   madeByTask + parent.ID,
		},
	}
	if origin := j.OriginAfter(parent, f.After); origin != 0 {
		c.record.Terms = &Terms{Origin: origin}
	}
	if _, err := liveTarget(j.targets, parent.Namespace, f.Target); err != nil {
		f.Err = i18n.Errorf("its target was deleted while the task before it was being sent")
	}
	if f.Err != nil {
		c.record.Ending = Ending{End: wire.Dead, Reason: target.PrintableText(i18n.Of(f.Err)), FinishedAt: j.tx.Now()}
	}
	return c
}

// FollowUpsOf returns the follow-ups of these tasks, the follow-ups of those, and so on.
func FollowUpsOf(tx *store.Tx, namespace string, parents []*Record) ([]*Record, error) {
	var all []*Record
	for len(parents) > 0 {
		children, err := LoadByIDs(tx, namespace, possibleFollowUpIDs(parents))
		if err != nil {
			return nil, err
		}
		all = append(all, children...)
		parents = children
	}
	return all, nil
}

func possibleFollowUpIDs(parents []*Record) []string {
	var ids []string
	for _, parent := range parents {
		for booking := int64(1); booking <= parent.Booking; booking++ {
			for index := range target.MaxFollowUps {
				ids = append(ids, followUpID(parent, booking, index))
			}
		}
	}
	return ids
}

// Parent returns the id of the task that a follow-up follows. It is empty for any other task.
func (r *Record) Parent() string {
	if !strings.HasPrefix(r.ID, followUpPrefix) {
		return ""
	}
	return strings.TrimPrefix(r.CreatedBy, madeByTask)
}

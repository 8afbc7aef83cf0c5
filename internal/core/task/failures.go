package task

import (
	"bytes"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Failure is why an open task has not been delivered yet.
type Failure struct {
	Detail i18n.Text
	// MaybeSent says that an attempt with its present payload may have got through.
	MaybeSent bool
}

// IsFailure reports whether an attempt with this outcome went wrong. Being throttled is not a failure.
func IsFailure(outcome wire.Outcome) bool {
	return outcome == wire.OutcomeFailed || outcome == wire.OutcomeUnknown || outcome == wire.OutcomeRefused
}

// Failures returns, by task number, the failure of each of these tasks that is open and whose last attempt went wrong.
func Failures(tx *store.Tx, records []*Record) (map[int64]Failure, error) {
	var seqs []int64
	deliveryIDs := map[int64]uuid.UUID{}
	for _, r := range records {
		if r.End == "" && r.Attempts > 0 {
			seqs = append(seqs, r.Seq)
			deliveryIDs[r.Seq] = r.DeliveryID
		}
	}
	failures := map[int64]Failure{}
	if len(seqs) == 0 {
		return failures, nil
	}
	const query = `SELECT task, delivery_id, outcome, detail FROM attempts WHERE task {in $1} ORDER BY task, number`
	err := tx.Query(query, store.Args{seqs}, func(row store.Row) error {
		var seq int64
		var deliveryID []byte
		var outcome wire.Outcome
		var detail i18n.Text
		if err := row.Scan(&seq, &deliveryID, &outcome, &detail); err != nil {
			return err
		}
		currentID := deliveryIDs[seq]
		if !bytes.Equal(deliveryID, currentID[:]) || outcome == wire.OutcomeThrottled {
			return nil
		}
		if !IsFailure(outcome) {
			delete(failures, seq)
			return nil
		}
		failures[seq] = Failure{Detail: detail, MaybeSent: failures[seq].MaybeSent || outcome == wire.OutcomeUnknown}
		return nil
	})
	return failures, err
}

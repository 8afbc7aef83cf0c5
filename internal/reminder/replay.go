package reminder

import (
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

// Needless implements task.Sifter: a replay makes up for a step by one channel, not by both.
func (*Service) Needless(tx *store.Tx, missed []*task.Record, picked func(*task.Record) bool) (seqs []int64, err error) {
	if len(missed) == 0 {
		return nil, nil
	}
	ids, byPartner := make([]string, len(missed)), make(map[string]*task.Record, len(missed))
	for i, t := range missed {
		ids[i] = partnerID(t, !t.Terms.Rung.Fallback)
		byPartner[ids[i]] = t
	}
	partners, err := task.Named(tx, missed[0].Namespace, ids)
	for _, partner := range partners {
		if t := byPartner[partner.ID]; standsIn(partner, t, picked(partner)) {
			seqs = append(seqs, t.Seq)
		}
	}
	return seqs, err
}

// standsIn reports whether a step's other message makes up for the missed one.
func standsIn(other, missed *task.Record, picked bool) bool {
	switch {
	case other.End == "":
		return true
	case other.End == wire.Delivered:
		return other.FinishedAt >= missed.FinishedAt // one that came earlier went unread, which is what the fallback is for
	case !picked:
		return false
	case other.End != missed.End:
		return other.End == wire.Expired // it was only late, where the dead one may fail again
	}
	return missed.Terms.Rung.Fallback
}

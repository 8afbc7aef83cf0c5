package dispatch

import (
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// RateQueue is the part of a target's backlog that only its own rate holds back. Nothing is wrong with it, unless it will expire.
type RateQueue struct {
	// Tasks is 0 while the target is not sending all that its rate allows.
	Tasks  int64
	target *target.Target
	// nextAt is when the rate next allows a send.
	nextAt int64
}

// ReadRateQueue finds how much of a target's backlog only waits for the rate.
func ReadRateQueue(tx *store.Tx, t *target.Target, state wire.TargetState, backlog int64) (RateQueue, error) {
	if t.Rate.Count == 0 || backlog == 0 || state != wire.TargetReady {
		return RateQueue{}, nil
	}
	var g gate
	err := tx.Query(selectGate, store.Args{t.ID}, func(row store.Row) (err error) {
		g, _, err = scanGate(row)
		return err
	})
	if err != nil {
		return RateQueue{}, err
	}
	now := tx.Now()
	g.advance(now, t.Version)
	if !g.Saturated.atRate(now) {
		return RateQueue{}, nil
	}
	queue := RateQueue{target: t, nextAt: now}
	if len(g.Spent) > 0 && g.tokensFor(0, t.Rate, 0) == 0 {
		queue.nextAt = g.nextTokens()
	}
	queue.Tasks, err = task.CountNotRetrying(tx, t.ID, 0, backlog)
	return queue, err
}

// Expiring counts the tasks that will expire before their turn.
func (q RateQueue) Expiring(tx *store.Tx) (int64, error) {
	if q.Tasks == 0 {
		return 0, nil
	}
	return task.ExpiringInLine(tx, q.target, q.Tasks, q.nextAt)
}

// TargetsAtRate returns the ids of the targets that are sending all that their rates allow.
func TargetsAtRate(tx *store.Tx) ([]int64, error) {
	ids := []int64{}
	err := tx.Query(`SELECT state, target FROM gates WHERE state LIKE '%"saturated"%'`, nil, func(row store.Row) error {
		var id int64
		g, _, err := scanGate(row, &id)
		if err != nil {
			return err
		}
		if !g.probing() && g.Saturated.atRate(tx.Now()) {
			ids = append(ids, id)
		}
		return nil
	})
	return ids, err
}

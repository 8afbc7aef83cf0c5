package dispatch

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
)

// errBusy says that another node has locked the gate. Waiting for the lock would tie up a connection if that node has frozen.
//
// English only: the lane tries again, and shows it to nobody.
var errBusy = errors.New("another node is working on this target")

// errNoTarget can follow a signal from another installation in the same database.
//
// English only: the lane goes idle, and shows it to nobody.
var errNoTarget = errors.New("there is no such target")

// gateTx is a transaction that has locked one target's gate.
type gateTx struct {
	tx      *store.Tx
	journal *task.Journal
	target  *target.Target
	gate    gate
	// stored is the gate's JSON as it was read.
	stored []byte
}

const selectGate = `SELECT state FROM gates WHERE target = $1`

// lockGate locks and reads a gate, in one round trip.
func (d *Dispatcher) lockGate(tx *store.Tx, targetID int64) (*gateTx, error) {
	gt := &gateTx{tx: tx}
	var locked bool
	tx.TryLock(store.LockTarget, targetID, &locked)
	tx.QueryLater(selectGate, store.Args{targetID}, func(row store.Row) (err error) {
		gt.gate, gt.stored, err = scanGate(row)
		return err
	})
	journal, err := d.Tasks.Begin(tx) // this also runs the two statements above
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, errBusy
	}
	gt.journal = journal
	gt.target = journal.Target(targetID)
	if gt.target == nil {
		return nil, errNoTarget
	}
	gt.gate.advance(tx.Now(), gt.target.Generation())
	return gt, nil
}

// scanGate reads a row whose first column is a gate's state.
func scanGate(row store.Row, otherColumns ...any) (g gate, stored []byte, err error) {
	columns := append([]any{&stored}, otherColumns...)
	if err := row.Scan(columns...); err != nil {
		return gate{}, nil, err
	}
	err = json.Unmarshal(stored, &g)
	return g, stored, err
}

// saveGate writes the gate if it has changed.
func (gt *gateTx) saveGate() error {
	state, err := json.Marshal(&gt.gate)
	if err != nil {
		return err
	}
	if bytes.Equal(state, gt.stored) {
		return nil
	}
	gt.gate.At = gt.tx.Now()
	state, err = json.Marshal(&gt.gate)
	if err != nil {
		return err
	}
	gt.tx.Exec(`INSERT INTO gates (target, state) VALUES ($1, $2) {on conflict (target) update} state = {new state}`,
		gt.target.ID, string(state))
	return nil
}

// settle applies steps, and writes them so that a claim in the same transaction sees them.
func (gt *gateTx) settle(settlements []task.Settlement) error {
	if err := gt.journal.Settle(settlements); err != nil {
		return err
	}
	return gt.journal.Write()
}

// holdersByTarget returns the holders of every gate that has any.
func holdersByTarget(tx *store.Tx) (map[int64][]holder, error) {
	holders := map[int64][]holder{}
	err := tx.Query(`SELECT state, target FROM gates WHERE state LIKE '%"holders"%'`, nil, func(row store.Row) error {
		var id int64
		g, _, err := scanGate(row, &id)
		if err != nil {
			return err
		}
		holders[id] = g.Holders
		return nil
	})
	return holders, err
}

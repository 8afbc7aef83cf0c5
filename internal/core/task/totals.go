package task

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// accounts are the definitions whose rows of the ledger are wanted: targets, or one owner.
type accounts struct {
	ids []int64
	// ownerNamespace is the owner's namespace, and empty for targets.
	ownerNamespace string
	// apart asks for the totals of each, and not for their sum.
	apart bool
}

func accountsOf(tx *store.Tx, targets *target.Targets, namespace string, within *scope.Scope, query wire.LedgerQuery) (accounts, error) {
	owner, err := ownerKey(query.Filter())
	switch {
	case err != nil:
		return accounts{}, err
	case within != nil && owner.Name == "" && query.Target == "":
		return accountsWithin(within, namespace)
	case owner.Name == "":
		ids, err := targetsNamed(targets, namespace, query.Target)
		return accounts{ids: ids}, err
	case query.Target != "":
		return accounts{}, problem.Field(fieldOf(owner.Kind), "cannot stand beside target; give one of the two")
	}
	id, err := ownerID(tx, namespace, owner)
	return accounts{ids: []int64{id}, ownerNamespace: namespace}, err
}

// stream yields the tasks that an account counts under a state's code.
func (a accounts) stream(account, stateCode int64) stream {
	if a.ownerNamespace == "" {
		return stateStream(account, stateCode)
	}
	const condition = "q.namespace = ? AND q.label = ? AND coalesce((SELECT state FROM endings WHERE task = q.task), 0) = ?"
	return stream{table: "task_labels"}.and(condition, a.ownerNamespace, ownerLabel(account), stateCode)
}

func (a accounts) inLedger() ledger.Accounts {
	return ledger.Accounts{IDs: a.ids, Apart: a.apart, CountLater: a.countLater}
}

func (a accounts) countLater(tx *store.Tx, account, stateCode int64, part ledger.Window, counted func(int64)) {
	tasks := a.stream(account, stateCode).dueIn(part)
	tx.QueryLater("SELECT count(*) FROM "+tasks.table+" q WHERE "+tasks.where, tasks.args, func(row store.Row) error {
		var count int64
		if err := row.Scan(&count); err != nil {
			return err
		}
		counted(count)
		return nil
	})
}

// Ledger accounts for the tasks that are due in a window.
func (s *Service) Ledger(
	ctx context.Context, namespace string, within *scope.Scope, query wire.LedgerQuery,
) (shown wire.Ledger, err error) {
	given, windowErr := checkWindow(query.From, query.To, query.Zone)
	if err := problem.Join(checkScope(within, query.Filter()), windowErr); err != nil {
		return shown, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if err != nil {
			return err
		}
		wanted, err := accountsOf(tx, targets, namespace, within, query)
		if err != nil {
			return err
		}
		w := given.OrDefault(tx.Now())
		all, past, err := ledger.SumSteps(tx, wanted.inLedger(), []ledger.Window{w})
		if err != nil {
			return err
		}
		overdue := past[0][ledger.Together].Open()
		shown = all[0][ledger.Together].Show(w, overdue)
		return nil
	})
	return shown, err
}

func (r *Record) inLedger() ledger.Subject {
	return ledger.Subject{Target: r.Target, Owner: r.Owner, DueAt: r.DueAt}
}

// countState counts tasks in the state that r has, or with a negative number takes them off.
func (j *Journal) countState(r *Record, tasks int64) {
	j.ledger.AddState(r.inLedger(), r.End, tasks)
	if r.Missed() && !r.Excused() {
		j.ledger.AddMiss(r.inLedger(), r.End, r.FinishedAt, tasks)
	}
}

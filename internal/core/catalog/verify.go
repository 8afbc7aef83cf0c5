package catalog

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
)

const (
	// verifyWithin bounds how long a save waits for outside systems, and verifyAtOnce how many it asks together.
	verifyWithin = 3 * time.Second
	verifyAtOnce = 8
)

// errUnverified rolls back a change that went well, until what it would save has been verified.
//
// English only: transact catches it, so nobody sees it.
var errUnverified = errors.New("not yet verified")

// Verifier is a Kind that checks a definition against an outside system before it is saved.
type Verifier interface {
	// Verification reads what it needs of the catalog as it would be after the change, and returns the check, or nil.
	// The check runs outside any transaction.
	// It gives a problem if the definition is wrong, and nil if the system cannot be asked.
	Verification(tx *store.Tx, d *Definition) (func(context.Context) error, error)
}

// verification is a check that is still to be made, of the document at a field of the request.
type verification struct {
	field string
	check func(context.Context) error
}

// planVerification leaves out a node's own files: another system's state must not keep it from starting.
func (w *writer) planVerification(p *pendingSave) error {
	verifier, ok := w.kinds[p.Kind].(Verifier)
	if !ok || !w.verifies || p.atStart {
		return nil
	}
	check, err := verifier.Verification(w.tx, p.after)
	if err != nil {
		return err
	}
	if check != nil {
		w.unverified = append(w.unverified, verification{field: p.field, check: check})
	}
	return nil
}

func verify(ctx context.Context, verifications []verification) error {
	ctx, cancel := context.WithTimeout(ctx, verifyWithin)
	defer cancel()
	faults := make([]error, len(verifications))
	slots := make(chan struct{}, verifyAtOnce)
	var running sync.WaitGroup
	for i, v := range verifications {
		slots <- struct{}{}
		running.Go(func() {
			faults[i] = problem.Under(v.field, v.check(ctx))
			<-slots
		})
	}
	running.Wait()
	return problem.Join(faults...)
}

package health

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// DefaultGrace is how late a run may be in beginning.
	DefaultGrace = time.Minute
	// readWithin is how long a check waits for the store to be read.
	readWithin = 3 * time.Second
	// markWithin is how long a check waits for a watchdog's mark to be written, and markEvery how often one is written at most.
	markWithin = time.Second
	markEvery  = 30 * time.Second
)

// Checker answers watchdogs. It answers even while the store does not.
type Checker struct {
	Monitor
	Member *cluster.Member
	Log    *slog.Logger

	markedAt atomic.Pointer[time.Time]
}

// Health finds the nodes' stuck duties, a namespace's runs that never began, and its alerts that reach nobody.
// The faults are in the words of the request's reader.
func (c *Checker) Health(ctx context.Context, namespace string, query wire.HealthQuery) (wire.Health, error) {
	var r field.Reader
	grace := cmp.Or(r.Duration("grace", query.Grace, time.Millisecond), DefaultGrace)
	if query.Watcher != "" && !cluster.Word.MatchString(query.Watcher) {
		r.Fail("watcher", "must be up to 100 letters, digits and ._:=/@-")
	}
	if err := r.Err(); err != nil {
		return wire.Health{}, err
	}
	language := i18n.Reader(ctx)
	node := c.Member.Name
	stored, err := c.readFaults(ctx, namespace, grace)
	if err != nil {
		c.Log.Debug("a check of health could not read the store", "error", err)
		message := language.Say(
			"the store does not answer node %s; check that it is up, and look for a lock or a long transaction in it", node)
		stored = append(stored, wire.HealthFault{Kind: wire.FaultStore, Name: node, Message: message})
	} else if query.Watcher != "" {
		c.mark(ctx, query.Watcher)
	}
	// This node's stuck duties come from memory. Its row may be stale, since the duty that renews it can be stuck too.
	faults := append(stuckFaults(language, node, c.Member.Stuck()), stored...)
	return wire.Health{Now: wire.UnixMilli(c.DB.Now()), Node: node, Well: len(faults) == 0, Faults: faults}, nil
}

// readFaults returns what it has found so far, even with an error.
func (c *Checker) readFaults(ctx context.Context, namespace string, grace time.Duration) ([]wire.HealthFault, error) {
	ctx, cancel := context.WithTimeout(ctx, readWithin)
	defer cancel()
	var faults []wire.HealthFault
	err := c.DB.Read(ctx, func(tx *store.Tx) (err error) {
		faults, err = c.storedFaults(tx, namespace, grace)
		return err
	})
	return faults, err
}

func stuckFaults(language i18n.Language, node string, duties []string) []wire.HealthFault {
	faults := make([]wire.HealthFault, len(duties))
	for i, duty := range duties {
		message := language.Say(
			"it has stopped turning on node %s; look for a lock or a long transaction in the store, or restart that node", node)
		faults[i] = wire.HealthFault{Kind: wire.FaultStuck, Name: duty, Message: message}
	}
	return faults
}

// storedFaults returns what it has found so far, even with an error.
func (c *Checker) storedFaults(tx *store.Tx, namespace string, grace time.Duration) ([]wire.HealthFault, error) {
	language := i18n.Reader(tx.Context())
	nodes, err := cluster.Status(tx)
	if err != nil {
		return nil, err
	}
	var faults []wire.HealthFault
	for _, node := range nodes {
		if node.Name != c.Member.Name {
			faults = append(faults, stuckFaults(language, node.Name, node.Stuck)...)
		}
	}
	targets, err := c.Targets.Current(tx)
	if err != nil {
		return faults, err
	}
	runs, err := schedule.LateRuns(tx, namespace, grace)
	if err != nil {
		return faults, err
	}
	for _, run := range runs {
		cause := whyUnbegun(tx, language, run, targets.ByID(run.Target))
		message := language.Say("its run was due at %s, and has not begun: %s", wire.UnixMilli(run.DueAt), cause)
		faults = append(faults, wire.HealthFault{Kind: wire.FaultUnbegun, Name: run.Schedule, Message: message})
	}
	undelivered, err := c.Alerts.Undelivered(tx, namespace)
	if err != nil {
		return faults, err
	}
	return append(faults, untoldFaults(language, undelivered)...), nil
}

// untoldFaults gives one for each alert whose routes all fail. An alert without a route is a choice, and no fault.
func untoldFaults(language i18n.Language, undelivered []wire.Firing) []wire.HealthFault {
	var faults []wire.HealthFault
	seen := map[string]bool{}
	for _, f := range undelivered {
		if seen[f.Name] {
			continue
		}
		seen[f.Name] = true
		message := language.Say("%s No route accepts its message: %s", f.Message, f.Untold)
		faults = append(faults, wire.HealthFault{Kind: wire.FaultUntold, Name: f.Name, Message: message})
	}
	return faults
}

// whyUnbegun gives the cause and the remedy. t is nil for a run that was never made.
func whyUnbegun(tx *store.Tx, language i18n.Language, run schedule.LateRun, t *target.Target) string {
	switch {
	case t == nil:
		return language.Say("no scheduler has made it; look for a transaction that holds the schedule's row in the store")
	case !run.NoNode.IsZero():
		return language.Say("unbegun|it is %s", run.NoNode)
	case t.Paused:
		return language.Say("its target is paused; resume it with: duly target resume %s", t.Name)
	case t.Unusable != nil:
		return language.Say("the node that answered cannot use its target %s: %s", t.Name, t.Unusable)
	}
	var state wire.TargetState
	dispatch.State(tx, t, &state)
	err := tx.Flush() // the transaction keeps an error, and the caller's next query returns it
	if err == nil && state != wire.TargetReady {
		return language.Say("its target %s is %s; look at it with: duly status", t.Name, i18n.Value(state))
	}
	return language.Say("no node has claimed it; look at the backlog of its target %s with: duly status", t.Name)
}

// mark records that a watchdog asked. It stops waiting for a write that hangs.
func (c *Checker) mark(ctx context.Context, watcher string) {
	now := time.Now()
	last := c.markedAt.Load()
	if last != nil && now.Sub(*last) < markEvery {
		return
	}
	isFirst := c.markedAt.CompareAndSwap(last, &now)
	if !isFirst {
		return // another request is writing the mark
	}
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), markWithin)
	go func() {
		defer done()
		err := c.DB.Write(ctx, func(tx *store.Tx) error {
			store.MarkWatchdog.Write(tx, store.Mark{At: c.DB.Now(), By: watcher})
			return nil
		})
		if err != nil {
			c.Log.Debug("a watchdog's check could not be put on record", "error", err)
		}
	}()
	<-ctx.Done()
}

// Package cluster keeps a node's lease, and ends those of nodes that have stopped renewing theirs.
//
// One lease covers everything that a node has claimed. It is timed on monotonic clocks alone: its holder counts
// from the start of its last renewal, and the others from when they first saw that renewal. So the holder always
// gives up first, and no step of a wall clock can end a lease or prolong one.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// Word is the form of a node's name and of its labels. They are shown in tables, and stored with commas between them.
var Word = regexp.MustCompile(`^[\pL\pN][\pL\pN._:=/@-]{0,99}$`)

// Config describes a node.
type Config struct {
	Name   string
	Labels []string
	// Term is how long a lease lasts without a renewal.
	Term time.Duration
	Log  *slog.Logger
	// Elapsed replaces the monotonic clock, for tests.
	Elapsed func() time.Duration
}

// Member is this node's place in the cluster.
type Member struct {
	Config
	db      *store.DB
	lease   atomic.Pointer[Lease]
	watcher watcher
	pulses  pulses
	// renewals is the count that the store had for the lease when it last answered.
	renewals int64
	// working is the parent of every lease's context.
	working   context.Context
	interrupt context.CancelCauseFunc
}

// Lease is a node's right to work on what it has claimed.
type Lease struct {
	// ID is random, so that it is never that of an earlier lease, even in a store that has been restored.
	ID int64
	// Era is the store's era, as the renewals found it. A new era gets a new Lease with the same ID. This one is then not valid,
	// so a task that was claimed under it, and whose claim may have been lost, is never started.
	Era store.Era

	db         *store.DB
	elapsed    func() time.Duration
	validUntil atomic.Int64
	ctx        context.Context
	cancel     context.CancelFunc
}

// Valid reports whether the node may still work under the lease: no other node can have taken over yet, and the era is the same.
func (l *Lease) Valid() bool {
	return l.elapsed() < time.Duration(l.validUntil.Load()) && l.Era == l.db.Era()
}

// Context ends when the lease is known to have been lost for good, or its work has been interrupted.
func (l *Lease) Context() context.Context { return l.ctx }

// English only: it is the cause of a context, which is tested and not shown.
var errInterrupted = errors.New("the node is shutting down")

// Interrupted reports whether Member.Interrupt has ended the lease's context.
func (l *Lease) Interrupted() bool {
	return l.ctx.Err() != nil && errors.Is(context.Cause(l.ctx), errInterrupted)
}

// Interrupt stops the work under way, for good. The lease stays valid, so that what became of that work can be recorded.
func (m *Member) Interrupt() { m.interrupt(errInterrupted) }

// OnExpiry calls fn as soon as the lease is not Valid, unless ctx ends first.
func (l *Lease) OnExpiry(ctx context.Context, fn func()) {
	for l.Valid() {
		select {
		case <-time.After(time.Duration(l.validUntil.Load()) - l.elapsed()):
		case <-ctx.Done():
			return
		}
	}
	fn()
}

// Join gives this node a lease.
func Join(ctx context.Context, db *store.DB, config Config) (*Member, error) {
	if config.Elapsed == nil {
		started := time.Now()
		config.Elapsed = func() time.Duration { return time.Since(started) }
	}
	m := &Member{Config: config, db: db}
	m.working, m.interrupt = context.WithCancelCause(context.Background())
	return m, m.join(ctx)
}

// Lease returns the current lease, which may not be valid.
func (m *Member) Lease() *Lease { return m.lease.Load() }

// Interval is how often Renew should be called.
func (m *Member) Interval() time.Duration { return min(m.Term/5, time.Second) }

func (m *Member) join(ctx context.Context) error {
	lease := &Lease{ID: 1 + rand.Int64N(math.MaxInt64), db: m.db, elapsed: m.Elapsed}
	started := m.Elapsed()
	err := m.db.WriteAs(ctx, store.Renewal, func(tx *store.Tx) error {
		if !m.db.Shared() {
			tx.Exec(`DELETE FROM nodes`) // the lock on the file proves that they are gone
		}
		tx.Exec(`
			INSERT INTO nodes (id, name, labels, term, renewals, started_at, renewed_at, goroutines, memory, skew, stuck, lapsed, key_ids)
			VALUES ($1, $2, $3, $4, 0, $5, $5, $6, $7, $8, '', FALSE, $9)`,
			lease.ID, m.Name, strings.Join(m.Labels, ","), m.Term.Milliseconds(), tx.Now(),
			runtime.NumGoroutine(), memoryHeld(), m.skew(), strings.Join(tx.Keys().IDs(), ","))
		lease.Era = tx.Era()
		return nil
	})
	if err != nil {
		return err
	}
	lease.ctx, lease.cancel = context.WithCancel(m.working)
	m.extend(lease, started)
	m.lease.Store(lease)
	m.renewals = 0
	return nil
}

// skew is how far the host's clock is ahead of the database's, in milliseconds.
func (m *Member) skew() int64 { return m.db.Until(time.Now().UnixMilli()).Milliseconds() }

// extend makes the lease valid for nine tenths of a term. The rest allows for clocks that run at different speeds,
// and for a send to get under way.
func (m *Member) extend(lease *Lease, from time.Duration) {
	lease.validUntil.Store(int64(from + m.Term*9/10))
}

// Renew renews the lease, or takes a new one if it has been lost, and then looks at the other nodes.
func (m *Member) Renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(m.Term/3, time.Second))
	defer cancel()
	lease := m.Lease()
	started := m.Elapsed()
	var nodes []node
	var renewed int64
	var era store.Era
	err := m.db.WriteAs(ctx, store.Renewal, func(tx *store.Tx) (err error) {
		renewed, err = tx.Affect(`
			UPDATE nodes
			SET renewals = renewals + 1, renewed_at = $2, goroutines = $3, memory = $4, skew = $5, stuck = $6
			WHERE id = $1 AND NOT lapsed`,
			lease.ID, m.db.Now(), runtime.NumGoroutine(), memoryHeld(), m.skew(), strings.Join(m.Stuck(), ","))
		if err != nil {
			return err
		}
		nodes, err = loadNodes(tx)
		era = tx.Era()
		return err
	})
	if err != nil {
		return err
	}
	m.noticeLostCommits(lease, nodes, era)
	if renewed == 0 {
		m.Log.Warn("this node's lease ran out, and others have taken over its work; joining again")
		lease.cancel()
		return m.join(ctx)
	}
	if era != lease.Era {
		lease = &Lease{ID: lease.ID, Era: era, db: m.db, elapsed: m.Elapsed, ctx: lease.ctx, cancel: lease.cancel}
		m.watcher = watcher{} // the counts of renewals may have gone back, and would then be seen twice
	}
	m.extend(lease, started)
	m.lease.Store(lease)
	return m.watch(ctx, nodes)
}

// noticeLostCommits begins a new era if the store no longer has this node's renewals. That also catches a loss
// which the store cannot see for itself, as when old rows are loaded into its tables.
func (m *Member) noticeLostCommits(lease *Lease, nodes []node, era store.Era) {
	own := slices.IndexFunc(nodes, func(n node) bool { return n.id == lease.ID })
	// A missing row gets no warning, since it may only have been deleted long after its lease ran out.
	if own >= 0 {
		before := m.renewals
		m.renewals = nodes[own].renewals
		if nodes[own].lapsed || m.renewals > before {
			return
		}
		m.Log.Warn("the store has lost commits, as after an asynchronous failover or a restore; the latest changes must be made again")
	}
	if era == lease.Era {
		m.db.BeginEra()
	}
}

// Leave gives up the lease, and with it anything that is still claimed.
func (m *Member) Leave(ctx context.Context) error {
	lease := m.Lease()
	lease.validUntil.Store(0)
	lease.cancel()
	return m.db.WriteAs(ctx, store.Renewal, func(tx *store.Tx) error {
		tx.Exec(`DELETE FROM nodes WHERE id = $1`, lease.ID)
		return nil
	})
}

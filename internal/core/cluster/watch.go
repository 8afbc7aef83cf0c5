package cluster

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// rememberFor is how long a node that died stays on the list, unless a node with the same name starts.
const rememberFor = 24 * time.Hour

// node is a row of nodes.
type node struct {
	id         int64
	name       string
	labels     string
	term       int64
	renewals   int64
	startedAt  int64
	renewedAt  int64
	goroutines int64
	memory     int64
	skew       int64
	stuck      string
	lapsed     bool
}

func loadNodes(tx *store.Tx) (nodes []node, err error) {
	const query = `
		SELECT id, name, labels, term, renewals, started_at, renewed_at, goroutines, memory, skew, stuck, lapsed
		FROM nodes
		ORDER BY name, started_at`
	err = tx.Query(query, nil, func(row store.Row) error {
		var n node
		err := row.Scan(&n.id, &n.name, &n.labels, &n.term, &n.renewals, &n.startedAt, &n.renewedAt,
			&n.goroutines, &n.memory, &n.skew, &n.stuck, &n.lapsed)
		if err != nil {
			return err
		}
		nodes = append(nodes, n)
		return nil
	})
	return nodes, err
}

// LiveLeases returns the ids of the leases that have not ended.
func LiveLeases(tx *store.Tx) ([]int64, error) {
	return store.Column[int64](tx, `SELECT id FROM nodes WHERE NOT lapsed`)
}

// Peer is a node whose lease has not ended.
type Peer struct {
	Lease  int64
	Name   string
	Labels []string
}

// Peers returns the nodes whose leases have not ended, sorted by name.
func Peers(tx *store.Tx) ([]Peer, error) {
	nodes, err := loadNodes(tx)
	if err != nil {
		return nil, err
	}
	var peers []Peer
	for _, n := range nodes {
		if !n.lapsed {
			peers = append(peers, Peer{Lease: n.id, Name: n.name, Labels: strings.Split(n.labels, ",")})
		}
	}
	return peers, nil
}

// Among reports whether a node's name, or one of its labels, is among these words. An empty list matches every node.
func (p Peer) Among(words []string) bool {
	if len(words) == 0 {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool { return word == p.Name || slices.Contains(p.Labels, word) })
}

// watcher remembers when this node first saw each node's latest renewal. Its times are on the monotonic clock.
type watcher struct {
	lastLook  time.Duration
	firstSeen map[renewal]time.Duration
}

// renewal identifies one renewal of a lease.
type renewal struct{ lease, count int64 }

// These skip a row that is locked. A node that froze while renewing keeps its row locked, and waiting for it would cost
// this node its own lease.
const (
	endLease = `
		UPDATE nodes SET lapsed = TRUE
		WHERE id = (SELECT id FROM nodes WHERE id = $1 AND renewals = $2 {for update skip locked})`
	forgetNode = `
		DELETE FROM nodes
		WHERE id = (SELECT id FROM nodes WHERE id = $1 AND renewals = $2 {for update skip locked})`
)

// watch ends the leases of nodes that have been silent for their term, and forgets those that are long gone.
func (m *Member) watch(ctx context.Context, nodes []node) error {
	now := m.Elapsed()
	seenBefore := m.watcher.firstSeen
	if now-m.watcher.lastLook > m.Term/2 {
		seenBefore = nil // the store may have been away, so the others get a whole term to find it again
	}
	m.watcher = watcher{lastLook: now, firstSeen: map[renewal]time.Duration{}}
	for _, n := range nodes {
		latest := renewal{lease: n.id, count: n.renewals}
		firstSeen, seen := seenBefore[latest]
		if !seen {
			firstSeen = now
		}
		m.watcher.firstSeen[latest] = firstSeen

		var statement string
		switch {
		case !n.lapsed && now-firstSeen >= time.Duration(n.term)*time.Millisecond:
			m.Log.Warn("a node has stopped renewing its lease; its work will be taken over", "other", n.name)
			statement = endLease
		case n.lapsed && m.canForget(n, nodes):
			statement = forgetNode
		default:
			continue
		}
		err := m.db.WriteAs(ctx, store.Renewal, func(tx *store.Tx) error {
			tx.Exec(statement, n.id, n.renewals)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// canForget reports whether a node whose lease has ended has started again, or has been gone for long.
func (m *Member) canForget(gone node, nodes []node) bool {
	restarted := slices.ContainsFunc(nodes, func(n node) bool { return n.name == gone.name && !n.lapsed })
	return restarted || m.db.Now()-gone.renewedAt > rememberFor.Milliseconds()
}

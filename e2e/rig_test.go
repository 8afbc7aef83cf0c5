//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const drillLease = 2 * time.Second

var drillSeed = flag.Uint64("drill.seed", rand.Uint64(), "what the drills draw their faults from")

// rig is a site with running nodes, and with the means to break what they stand on.
type rig struct {
	*site
	nodes []*node
	draw  *rand.Rand
	// These are nil unless the store is the rig's own to break. SQLite has only the clock.
	clock    *storeClock
	postgres *ownPostgres
	link     *storeLink
}

func newRig(s *site) *rig {
	s.t.Logf("to draw the same faults again: -drill.seed=%d", *drillSeed)
	return &rig{site: s, draw: rand.New(rand.NewPCG(*drillSeed, 0))}
}

// onEachRig runs a test in parallel on one node with SQLite, and on three with the PostgreSQL that tests share.
func onEachRig(t *testing.T, test func(*testing.T, *rig)) {
	onEachStore(t, func(t *testing.T, s *site) { test(t, newRig(s).staffed()) })
}

// onEachBreakableRig is onEachRig with stores that may be broken.
func onEachBreakableRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for name, build := range map[string]func(*testing.T) *rig{"sqlite": breakableSQLite, "postgres": breakablePostgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, build(t))
		})
	}
}

// buildWithDrillClock builds a duly whose clock a file can step.
var buildWithDrillClock = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", fmt.Sprint("-race=", raceEnabled), "-tags=drill", "-o", filepath.Join(binDir, "duly-drill"),
		"../cmd/duly").CombinedOutput()
})

func breakableSQLite(t *testing.T) *rig {
	if output, err := buildWithDrillClock(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	r := newRig(newSite(t, storetest.SQLite))
	r.clock = newStoreClock(t, r.home)
	r.server, r.env = "duly-drill", append(r.env, "DULY_DRILL_CLOCK="+r.clock.file)
	return r.staffed()
}

func breakablePostgres(t *testing.T) *rig {
	postgres := newOwnPostgres(t)
	link := newStoreLink(t, postgres.address)
	r := newRig(newSite(t, func(testing.TB) string { return postgresURL(link.proxy.Listen) }))
	r.clock, r.postgres, r.link = postgres.clock, postgres, link
	return r.staffed()
}

// staffed starts as many nodes as a drill uses on the store.
func (r *rig) staffed() *rig {
	names := []string{"a", "b", "c"}
	if !r.sharedStore() {
		names = names[:1]
	}
	for _, name := range names {
		r.addNode(name)
	}
	for _, n := range r.nodes {
		n.ready()
	}
	return r
}

// addNode launches a node, without waiting for it.
func (r *rig) addNode(name string) *node {
	n := r.launch("--node", name, "--labels", "drill,rack-"+name, "--lease", drillLease.String(), "--listen", lastingAddress(r.t))
	r.nodes = append(r.nodes, n)
	return n
}

// sharedStore reports whether several nodes can use the store, which a file does not allow.
func (r *rig) sharedStore() bool { return !filepath.IsAbs(r.db) }

// victim draws a node to harm. A cluster's first node is spared, so that it can show a leak.
func (r *rig) victim() *node {
	if !r.sharedStore() {
		return r.nodes[0]
	}
	return r.nodes[1+r.draw.IntN(len(r.nodes)-1)]
}

// hold lets a fault go on for a drawn time of up to limit.
func (r *rig) hold(limit time.Duration) { time.Sleep(time.Duration(r.draw.Int64N(int64(limit)))) }

// awaitReadiness waits for each node to answer /readyz with this status.
func (r *rig) awaitReadiness(status int) {
	r.t.Helper()
	for _, n := range r.nodes {
		eventually(r.t, fmt.Sprintf("/readyz of node %s to answer %d", n.name(), status), func() bool {
			answer, err := n.try("GET /readyz", "")
			return err == nil && answer.status == status
		})
	}
}

// awaitStatus waits until a node's status, which a fault may keep from being read, shows something.
func (n *node) awaitStatus(what string, shows func(wire.Status) bool) {
	n.site.t.Helper()
	eventually(n.site.t, what, func() bool {
		answer, err := n.try("GET /v1/status", "")
		return err == nil && answer.status == http.StatusOK && shows(decode[wire.Status](answer))
	})
}

func (n *node) awaitPeer(peer *node, state wire.NodeState) {
	n.site.t.Helper()
	n.awaitStatus(fmt.Sprintf("node %s to be %s", peer.name(), state), func(status wire.Status) bool {
		return slices.ContainsFunc(status.Nodes, func(s wire.NodeStatus) bool { return s.Name == peer.name() && s.State == state })
	})
}

func (n *node) name() string { return n.flags[slices.Index(n.flags, "--node")+1] }

var (
	firstLastingPort = rand.Int64N(10_000)
	lastingPorts     atomic.Int64
)

// lastingAddress returns a free address below the ports that the kernel hands out, so it stays free while its server is down.
func lastingAddress(t *testing.T) string {
	t.Helper()
	for range 100 {
		address := fmt.Sprint("127.0.0.1:", 10_000+(firstLastingPort+lastingPorts.Add(1))%10_000)
		if listener, err := net.Listen("tcp", address); err == nil {
			must(t, listener.Close())
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}

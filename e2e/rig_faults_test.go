//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/duly-scheduler/duly/wire"
)

// outage is a way for the store to be away.
type outage struct {
	name  string
	begin func(*rig) (end func())
}

func (r *rig) outages() []outage {
	if r.postgres == nil {
		return []outage{{"disk full", fillDisk}}
	}
	return []outage{
		{"PostgreSQL restarted", stopPostgres(fastStop)}, {"PostgreSQL crashed", stopPostgres(immediateStop)},
		{"connections cut", cutConnections}, {"connection slots exhausted", exhaustSlots},
	}
}

// fillDisk makes every write to a file fail, which needs no root as a small file system would.
func fillDisk(r *rig) func() {
	pid := r.nodes[0].cmd.Process.Pid
	var usual unix.Rlimit
	must(r.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	must(r.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil))
	return func() { must(r.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}

func stopPostgres(how syscall.Signal) func(*rig) func() {
	return func(r *rig) func() {
		r.postgres.stop(how)
		return func() {
			r.postgres.start()
			equal(r.t, "recovery from a crash", strings.Contains(r.postgres.output(), "automatic recovery"), how == immediateStop)
		}
	}
}

func cutConnections(r *rig) func() {
	r.link.proxy.Stop()
	return func() { must(r.t, r.link.proxy.Start()) }
}

func exhaustSlots(r *rig) func() {
	reconnect := cutConnections(r)
	defer reconnect()
	return r.postgres.takeEverySlot()
}

// freeze sends SIGSTOP, and waits for it to take effect.
func (n *node) freeze() (thaw func()) {
	n.signal(syscall.SIGSTOP)
	eventually(n.site.t, "the node to freeze", func() bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.cmd.Process.Pid))
		return err == nil && strings.Contains(string(status), "T (stopped)")
	})
	return func() { n.signal(syscall.SIGCONT) }
}

// fault is something that happens to a rig under load. It returns once it has seen that it struck, and has been lifted.
type fault struct {
	name   string
	strike func(*load)
	// fatal says that it ends a node's process.
	fatal bool
}

func (r *rig) faults() []fault {
	faults := []fault{
		{name: "SIGKILL", strike: killNode, fatal: true},
		{name: "SIGTERM", strike: func(l *load) { restartNode(l.victim()) }, fatal: true},
		{name: "SIGSTOP past the lease", strike: freezeNode},
		{name: "clock an hour ahead", strike: shiftClock(time.Hour)},
		{name: "clock an hour behind", strike: shiftClock(-time.Hour)},
		{name: "receiver's replies lost", strike: loseReplies},
	}
	for _, o := range r.outages() {
		faults = append(faults, fault{name: o.name, strike: o.underLoad})
	}
	if r.link != nil {
		faults = append(faults, fault{name: "COMMIT's replies lost", strike: loseCommits})
	}
	return faults
}

func killNode(l *load) {
	n := l.victim()
	n.kill()
	equal(l.t, "how the node ended", n.cmd.ProcessState.String(), "signal: killed")
	l.hold(300 * time.Millisecond)
	n.restart()
}

func restartNode(n *node) {
	n.stop()
	n.restart()
}

func freezeNode(l *load) {
	n := l.victim()
	thaw := n.freeze()
	if l.sharedStore() {
		l.nodes[0].awaitPeer(n, wire.NodeDown)
	} else {
		time.Sleep(drillLease) // there is nobody to notice
	}
	l.hold(200 * time.Millisecond)
	thaw()
	l.nodes[0].awaitPeer(n, wire.NodeUp)
}

func shiftClock(offset time.Duration) func(*load) {
	return func(l *load) {
		l.stepClock(offset)
		l.hold(time.Second)
		l.stepClock(0)
	}
}

func loseReplies(l *load) {
	l.repliesToLose.Store(1 + l.draw.Int64N(20))
	eventually(l.t, "the replies to be lost", func() bool { return l.repliesToLose.Load() <= 0 })
}

func loseCommits(l *load) {
	enough := l.link.commits.lost.Load() + 20 + l.draw.Int64N(20)
	l.link.commits.percent.Store(30)
	eventually(l.t, "the replies to be lost", func() bool { return l.link.commits.lost.Load() >= enough })
	l.link.commits.percent.Store(0)
}

func (o outage) underLoad(l *load) {
	end := o.begin(l.rig)
	before := l.turnedAway.Load()
	eventually(l.t, "a caller to get 503", func() bool { return l.turnedAway.Load() > before })
	if l.hold(300 * time.Millisecond); l.draw.IntN(5) == 0 {
		time.Sleep(drillLease)
	}
	end()
	l.awaitReadiness(http.StatusOK)
}

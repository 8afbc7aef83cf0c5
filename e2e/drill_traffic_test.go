//go:build linux

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/e2e/history"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestADeliverysReplyIsLost(t *testing.T) {
	onEachRig(t, func(t *testing.T, r *rig) {
		hook := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
			if d.nth == 1 && strings.HasPrefix(d.taskID, "lost") {
				panic(http.ErrAbortHandler)
			}
		})
		n := r.nodes[0]
		n.target("idempotent", hook.url, `"retry": {"backoff": "10ms"}`)
		n.target("at-most-once", hook.url, `"retry": {"backoff": "10ms"}`, `"idempotent": false`)
		// An HTTP client is most tempted to repeat a request on a connection that it has used before.
		for _, id := range n.addDue("warm-up", "at-most-once", 10) {
			n.await(id, wire.Delivered)
		}
		n.add("lost-for-good", "at-most-once", "0s")
		n.await("lost-for-good", wire.Unconfirmed)

		n.add("lost-once", "idempotent", "0s")
		task := n.await("lost-once", wire.Delivered)
		equal(t, "attempts", attemptOutcomes(task), []wire.Outcome{wire.OutcomeUnknown, wire.OutcomeAccepted})
		equal(t, "delivery ids", each(hook.got("lost-once"), func(d delivery) string { return d.id }),
			[]string{task.DeliveryID, task.DeliveryID})
		equal(t, "requests to the target that is not idempotent", len(hook.got("lost-for-good")), 1)
	})
}

func TestEditsRaceWithTheDueTime(t *testing.T) {
	onEachRig(t, func(t *testing.T, r *rig) {
		l := r.startLoad(0) // behind a backlog, every edit would come before its claim
		eventually(t, "cancels and moves to have both won and lost often", func() bool {
			l.mu.Lock()
			defer l.mu.Unlock()
			sofar := l.history.Check()
			return min(sofar.Cancels[history.Acknowledged], sofar.Cancels[history.Refused], sofar.Moves[history.Acknowledged],
				sofar.Moves[history.Refused]) >= 10
		})
		l.judgeFaultless()
	})
}

func TestHungTargetsStarveNoOther(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const hungTargets, nodeSends, sendsOfAnyLane = 16, 2048, 4
		var hanging atomic.Int64
		tarpit := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			hanging.Add(1)
			<-t.Context().Done()
		}))
		t.Cleanup(tarpit.Close)
		n, hook := s.start(), newReceiver(t, nil)
		n.target("healthy", hook.url)
		hang := func(target string, tasks int) {
			n.target(target, tarpit.URL, `"timeout": "10m"`, `"concurrency": 10000`)
			n.addDue(target, target, tasks)
		}
		servedBeside := func(sends int64) {
			eventually(t, fmt.Sprint(sends, " sends to hang"), func() bool { return hanging.Load() >= sends })
			for _, id := range n.addDue(fmt.Sprint("beside-", sends), "healthy", 50) {
				hook.sentOnce(n.caller, id)
			}
		}

		hang("hung", 10_000)
		servedBeside(nodeSends / 2)
		for i := range hungTargets - 1 {
			hang(fmt.Sprint("hung-", i, "-too"), 300)
		}
		servedBeside(nodeSends * 9 / 10)
		if got := hanging.Load(); got > nodeSends+hungTargets*sendsOfAnyLane {
			t.Errorf("one node has %d sends under way", got)
		}
	})
}

func TestOverloadIsRefused(t *testing.T) {
	t.Parallel()
	const nodeRequests, tokenRequests = 2048, 1024
	n, hook := newSite(t, storetest.SQLite).start(), newReceiver(t, nil)
	n.target("hook", hook.url)
	var dawdlers []net.Conn
	n.call(http.StatusCreated, "POST /v1/namespaces", `{"name": "other"}`)
	others, another := n.in("other").newToken("app", wire.Producer), n.as(n.newToken("another", wire.Producer))
	for i := range nodeRequests {
		namespace, token := wire.DefaultNamespace, adminToken
		if i >= tokenRequests {
			namespace, token = "other", others
		}
		if i == tokenRequests {
			askedToWait(n.call(http.StatusTooManyRequests, "POST /v1/tasks", taskJSON("refused", "hook", "0s")))
			another.add("of-another-token", "hook", "1h")
		}
		conn, err := net.Dial("tcp", strings.TrimPrefix(n.url, "http://"))
		must(t, err)
		defer conn.Close()
		_, err = fmt.Fprintf(conn, "POST /v1/tasks HTTP/1.1\r\nHost: duly\r\nAuthorization: Bearer %s\r\nDuly-Namespace: %s\r\n"+
			"Expect: 100-continue\r\nContent-Length: 100\r\n\r\n", token, namespace)
		must(t, err)
		_, err = conn.Read(make([]byte, 64)) // it has been admitted once its body is asked for
		must(t, err)
		dawdlers = append(dawdlers, conn)
	}
	askedToWait(another.call(http.StatusTooManyRequests, "POST /v1/tasks", taskJSON("refused", "hook", "0s")))
	n.get("/healthz")

	for _, conn := range dawdlers {
		must(t, conn.Close())
	}
	eventually(t, "the node to have room", func() bool {
		answer, err := n.try("POST /v1/tasks", taskJSON("admitted", "hook", "0s"))
		return err == nil && answer.status == http.StatusCreated
	})
	hook.sentOnce(n.caller, "admitted")
	n.call(http.StatusNotFound, "GET /v1/tasks/refused", "")
}

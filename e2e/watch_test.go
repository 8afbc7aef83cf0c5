package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// newWatchRoutes writes notify.yaml, whose first target fails. It returns what the second is sent.
func newWatchRoutes(s *site) *transcript {
	told := new(transcript)
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			_, _ = io.Copy(told, r.Body)
		}
	}))
	s.t.Cleanup(mock.Close)
	s.write("notify.yaml", fmt.Sprintf(`{name: first, type: http, url: "%s/broken"}
---
{kind: Target, name: second, type: http, url: "%[1]s/ok"}
---
{kind: Contact, name: ops, addresses: {email: ops@example.com}}`, mock.URL))
	return told
}

func awaitWatchMessage(t *testing.T, told *transcript, text string) {
	t.Helper()
	eventually(t, "a message with "+text, func() bool { return strings.Contains(told.String(), text) })
}

// awaitHealthFault waits for a fault whose message holds a text.
func (c caller) awaitHealthFault(kind wire.FaultKind, name, text string) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint("the fault ", kind, " ", name, " ", text), func() bool {
		return slices.ContainsFunc(decode[wire.Health](c.get("/v1/health?grace=1s")).Faults, func(f wire.HealthFault) bool {
			return f.Kind == kind && f.Name == name && strings.Contains(f.Message, text)
		})
	})
}

func TestTheWatchdogTellsOfAStoppedServerAndOfItsReturn(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n, told := s.start(), newWatchRoutes(s)
		contains(t, n.duly("watch", "--once", "--notify", "notify.yaml", "--token", n.newToken("dog", wire.Viewer)), "All is well")
		equal(t, "messages while well", told.String(), "")
		blind := n.command("watch", "--once", "--token", "not-a-token-of-this-server").exits(1)
		contains(t, blind, "cannot see", "/readyz says that the server is up")
		lacks(t, blind, "not-a-token-of-this-server")
		n.call(http.StatusUnprocessableEntity, "GET /v1/health?grace=soon", "")
		contains(t, n.command("watch", "--test", "--notify", "notify.yaml", "--language", "zh").exits(1), "HTTP 502", "accepted")
		contains(t, told.String(), "看门狗测试", "ops@example.com")

		dog := n.command("watch", "--notify", "notify.yaml", "--every", "100ms", "--for", "200ms")
		dog.prints("All is well")
		n.stop()
		awaitWatchMessage(t, told, "Duly is not well: the server does not answer")
		once := n.command("watch", "--once", "--json")
		once.exits(1)
		var health wire.Health
		must(t, json.Unmarshal([]byte(once.stdout.String()), &health))
		equal(t, "the fault", health.Faults[0].Kind, "gone")
		n.restart()
		awaitWatchMessage(t, told, "Duly is well again")
		equal(t, "alarms", strings.Count(told.String(), "Duly is not well: the server does not answer"), 1)
		dog.signal(syscall.SIGTERM)
		lacks(t, dog.exits(0), adminToken)
	})
}

func TestTheWatchdogTellsOfARunThatNeverBegan(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n, told := s.start(), newWatchRoutes(s)
		n.target("hook", newReceiver(t, nil).url, `"paused": true`)
		n.call(http.StatusCreated, "PUT /v1/schedules/report", `{"target": "hook", "every": "1s"}`)
		n.awaitHealthFault(wire.FaultUnbegun, "report", "paused")
		n.command("watch", "--once", "--grace", "1s", "--notify", "notify.yaml").exits(1)
		contains(t, told.String(), "a run of report never began", "duly target resume hook")
		n.duly("target", "resume", "hook")
		eventually(t, "health", func() bool { return decode[wire.Health](n.get("/v1/health?grace=1s")).Well })
	})
}

// pingCounter is a Healthchecks-style monitor, which drops pings while it is told to.
type pingCounter struct {
	url      string
	pings    atomic.Int64
	dropping atomic.Bool
}

func newPingCounter(t *testing.T) *pingCounter {
	p := new(pingCounter)
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, map[bool]string{false: "OK", true: "OK (not found)"}[p.dropping.Load()])
		p.pings.Add(1)
	}))
	t.Cleanup(mock.Close)
	p.url = mock.URL + "/the-key-of-the-check"
	return p
}

func (p *pingCounter) awaitMore(t *testing.T, more int64) {
	t.Helper()
	want := p.pings.Load() + more
	eventually(t, "pings", func() bool { return p.pings.Load() >= want })
}

func TestAFailingPingIsLoggedOnceAndWithoutItsURL(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		monitor := newPingCounter(t)
		monitor.dropping.Store(true)
		s.env = append(s.env, "DULY_PING_URL="+monitor.url)
		n := s.start("--ping-every", "100ms")
		monitor.awaitMore(t, 3)
		monitor.dropping.Store(false)
		n.prints("can ping --ping-url again")
		equal(t, "warnings", strings.Count(n.output(), "no such check"), 1)
		refusal := s.launch("--ping-url", "hc-ping/the-key-of-the-check").exits(1)
		contains(t, refusal, "--ping-url")
		lacks(t, n.output()+refusal, "the-key-of-the-check")
	})
}

func TestAStuckDutyIsToldAndStopsThePings(t *testing.T) {
	t.Parallel()
	for duty, hold := range map[string]string{
		"dispatcher": fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d, id::int) FROM definitions WHERE name = 'hook'`, store.LockTarget),
		"scheduler":  `LOCK TABLE schedules`,
	} {
		t.Run(duty, func(t *testing.T) {
			t.Parallel()
			s, monitor := newSite(t, storetest.Postgres), newPingCounter(t)
			n, told := s.start("--node", "a", "--lease", "5s", "--ping-url", monitor.url, "--ping-every", "100ms"), newWatchRoutes(s)
			patient := s.start("--node", "b", "--lease", "10m") // it is never stuck itself, so what it tells is from the store
			n.target("hook", newReceiver(t, nil).url)
			n.command("watch", "--notify", "notify.yaml", "--every", "200ms", "--for", "0s", "--name", "dog").prints("All is well")
			conn := connectTo(t, s.db)
			eventually(t, "both marks", func() bool {
				var marks int
				must(t, conn.QueryRow(t.Context(), `SELECT count(*) FROM marks WHERE (name, made_by) IN (('watchdog', 'dog'), `+
					`('ping', 'a'))`).Scan(&marks))
				return marks == 2
			})

			_, err := conn.Exec(t.Context(), "BEGIN; "+hold)
			must(t, err)
			if duty == "dispatcher" {
				n.add("waits", "hook", "0s")
			}
			n.prints(`a duty has stopped turning[^\n]*"duty":"` + duty)
			awaitWatchMessage(t, told, "the "+duty+" duty is stuck")
			patient.awaitHealthFault(wire.FaultStuck, duty, "on node a")
			n.get("/readyz")

			// Two renewals of the lease take ten times as long as a ping.
			pings, renewals := monitor.pings.Load(), map[int64]bool{}
			eventually(t, "renewals", func() bool {
				var count int64
				must(t, conn.QueryRow(t.Context(), `SELECT renewals FROM nodes WHERE name = 'a'`).Scan(&count))
				renewals[count] = true
				return len(renewals) > 2
			})
			equal(t, "pings while stuck", monitor.pings.Load(), pings)

			_, err = conn.Exec(t.Context(), "ROLLBACK")
			must(t, err)
			n.prints(`a duty is turning again[^\n]*"duty":"` + duty)
			awaitWatchMessage(t, told, "Duly is well again")
			monitor.awaitMore(t, 1)
		})
	}
}

func TestAScheduleWhoseRowIsHeldIsAFault(t *testing.T) {
	t.Parallel()
	s := newSite(t, storetest.Postgres)
	n := s.start()
	n.target("hook", newReceiver(t, nil).url)
	n.call(http.StatusCreated, "PUT /v1/schedules/report", `{"target": "hook", "every": "1s"}`)
	_, err := connectTo(t, s.db).Exec(t.Context(), `BEGIN; SELECT 1 FROM schedules FOR UPDATE`)
	must(t, err)
	n.awaitHealthFault(wire.FaultUnbegun, "report", "no scheduler has made it")
}

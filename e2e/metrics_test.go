package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// deployed returns a file under deploy/.
func deployed(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../deploy", name))
	must(t, err)
	return string(data)
}

// promtool runs a check in the site's home.
func (s *site) promtool(input string, args ...string) {
	s.t.Helper()
	cmd := exec.Command(storetest.Need(s.t, "DULY_TEST_PROMTOOL"), args...)
	cmd.Dir, cmd.Stdin = s.home, strings.NewReader(input)
	supervise(s.t, cmd).exits(0)
}

// missOne delivers the task "fine", and has "lost" die.
func (n *node) missOne() {
	n.target("willing", newReceiver(n.site.t, nil).url)
	n.add("fine", "willing", "0s")
	n.await("fine", wire.Delivered)
	n.target("refusing", newReceiver(n.site.t, func(w http.ResponseWriter, _ delivery) {
		w.WriteHeader(http.StatusInternalServerError)
	}).url, `"retry": {"attempts": 1}`)
	n.add("lost", "refusing", "0s")
	n.await("lost", wire.Dead)
}

func (c caller) scrapes(lines ...string) {
	c.t.Helper()
	for _, line := range lines {
		eventually(c.t, line, func() bool { return strings.Contains(c.get("/metrics").body, "\n"+line+"\n") })
	}
}

func TestMetricsAndTheLogShowAMiss(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start("--node", "one")
		n.missOne()
		n.scrapes(
			`duly_build_info{node="one",version="`+strings.Fields(n.duly("version"))[1]+`"} 1`,
			`duly_tasks_ended_total{namespace="default",state="delivered",target="willing"} 1`,
			`duly_tasks_ended_total{namespace="default",state="dead",target="refusing"} 1`,
			`duly_lateness_seconds_count{namespace="default",target="willing"} 1`,
			`duly_missed_tasks{namespace="default",state="dead",target="refusing"} 1`,
			`duly_recent_expected_tasks{namespace="default",target="refusing"} 1`,
			`duly_recent_delivered_tasks{namespace="default",target="refusing"} 0`,
			`duly_node_state{node="one",state="up"} 1`, `duly_store_up 1`,
		)
		equal(t, "the task in the log", n.prints(`"msg":"task dead","namespace":"default","target":"refusing","task":"([^"]+)"`), "lost")
	})
}

func TestMetricsShowATokenItsOwnNamespace(t *testing.T) {
	t.Parallel()
	n := newSite(t, storetest.SQLite).start()
	n.call(http.StatusCreated, "POST /v1/namespaces", `{"name": "team"}`)
	const ofDefault, ofTeam, ofNode = `namespace="default"`, `namespace="team"`, "duly_store_transaction_seconds_count"
	contains(t, n.get("/metrics").body, ofDefault, ofTeam, ofNode)

	team := n.as(n.in("team").newToken("scraper", wire.Viewer))
	for _, c := range []caller{team, team.in("team"), n.in("team")} {
		contains(t, c.get("/metrics").body, ofTeam, ofNode)
		lacks(t, c.get("/metrics").body, ofDefault)
	}
	viewed := n.as(n.newToken("scraper", wire.Viewer)).get("/metrics").body
	contains(t, viewed, ofDefault)
	lacks(t, viewed, ofTeam)

	team.in("default").call(http.StatusForbidden, "GET /metrics", "")
	n.in("missing").call(http.StatusNotFound, "GET /metrics", "")
	n.as("").call(http.StatusUnauthorized, "GET /metrics", "")
	n.as("mistyped").call(http.StatusUnauthorized, "GET /metrics", "")
}

func TestMetricsOutlastTheStore(t *testing.T) {
	t.Parallel()
	postgres := newOwnPostgres(t)
	n := newSite(t, func(testing.TB) string { return postgresURL(postgres.address) }).start()
	n.missOne()
	postgres.stop(fastStop)
	n.scrapes("duly_store_up 0", `duly_tasks_ended_total{namespace="default",state="delivered",target="willing"} 1`)
	lacks(t, n.get("/metrics").body, "duly_backlog_tasks", `duly_store_errors_total{class="read"} 0`)
	postgres.start()
	n.scrapes("duly_store_up 1")
}

func TestPrometheusTakesWhatIsShipped(t *testing.T) {
	t.Parallel()
	s := newSite(t, storetest.SQLite)
	n := s.start()
	rules, config := deployed(t, "prometheus/rules.yml"), deployed(t, "prometheus/prometheus.yml")
	s.write("rules.yml", rules)
	s.write("rules_test.yml", deployed(t, "prometheus/rules_test.yml"))
	s.write("prometheus.yml", config)
	s.write("duly-token", n.newToken("prometheus", wire.Viewer)+"\n")
	s.promtool("", "check", "config", "prometheus.yml")
	s.promtool("", "check", "rules", "--lint-fatal", "rules.yml")
	s.promtool("", "test", "rules", "rules_test.yml")

	n.missOne()
	n.scanListing(newPagedListing(t, nil), newReceiver(t, nil), taskPerItem)
	n.scanOnce("late")
	n.scrapes(`duly_scan_coverage{coverage="complete",namespace="default",scan="late"} 1`)
	served := n.get("/metrics").body
	s.promtool(served, "check", "metrics")
	manual := deployed(t, "../docs/metrics.md")
	for _, family := range regexp.MustCompile(`# TYPE (duly_\w+)`).FindAllStringSubmatch(served, -1) {
		contains(t, manual, "`"+family[1]+"`")
	}

	address := lastingAddress(t)
	s.write("prometheus.yml", strings.NewReplacer("127.0.0.1:7700", strings.TrimPrefix(n.url, "http://"), "15s", "1s").Replace(config))
	cmd := exec.Command(storetest.Need(t, "DULY_TEST_PROMETHEUS"), "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb",
		"--web.listen-address="+address)
	cmd.Dir = s.home
	supervise(t, cmd).prints("Server is ready to receive web requests")
	prometheus := newCaller(t, "http://"+address, &http.Transport{})
	answers := func(expression string) bool {
		return len(decode[struct{ Data struct{ Result []any } }](prometheus.get("/api/v1/query?query="+
			url.QueryEscape(expression))).Data.Result) > 0
	}
	eventually(t, "the rule to fire", func() bool {
		return answers(`ALERTS{alertname="DulyTasksMissed", alertstate="firing", target="refusing"}`)
	})

	dashboard := deployed(t, "grafana/duly.json")
	for _, name := range regexp.MustCompile(`\b(duly|go|process)_\w+`).FindAllString(rules+dashboard, -1) {
		if !answers(name) {
			t.Errorf("%s is not served", name)
		}
	}
	var board struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	must(t, json.Unmarshal([]byte(dashboard), &board))
	variables, asked := strings.NewReplacer("$job", "duly", "$namespace", ".*", "$target", ".*", "$__rate_interval", "1m"), 0
	for _, panel := range board.Panels {
		for _, query := range panel.Targets {
			// A last "> 0" hides what is well.
			expression := strings.TrimSuffix(variables.Replace(query.Expr), " > 0")
			eventually(t, expression, func() bool { return answers(expression) })
			asked++
		}
	}
	equal(t, "queries that were asked", asked, strings.Count(dashboard, `"expr"`))
}

func TestEachPrometheusRuleNamesARunbook(t *testing.T) {
	t.Parallel()
	rules, named := deployed(t, "prometheus/rules.yml"), 0
	for _, metric := range wire.Metrics() {
		runbook := "docs/runbooks/" + string(metric) + ".md"
		_, err := os.Stat("../" + runbook)
		must(t, err)
		named += strings.Count(rules, "runbook: "+runbook+"\n")
	}
	equal(t, "rules with a runbook", named, strings.Count(rules, "- alert:"))
}

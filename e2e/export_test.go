package e2e

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestExportedTasksImportAgain(t *testing.T) {
	t.Parallel()
	n := newSite(t, storetest.SQLite).start()
	r := newReceiver(t, nil)
	n.target("hook", r.url)
	for i, id := range []string{"007", "123456789012345678", "=1+1", "-5", "订单,一", "1.10"} {
		payload := []string{`{"n":  9007199254740993, "单": "<a;b>"}`, `"=A1"`, `-1.50`}[i%3]
		n.add(id, "hook", fmt.Sprint(i+1, "h"), `"payload": `+payload, `"labels": {"@k": "a, b:c"}`, `"priority": "high"`,
			`"expires_after": "90m"`)
	}
	n.add("bare", "hook", "9h")
	unsigned := fmt.Sprintf(`{"type": "http", "url": %q}`, r.url)
	n.call(http.StatusCreated, "PUT /v1/targets/other", unsigned)
	n.add("left-out", "other", "1h")
	facts := func(c caller) []string {
		return each(list[wire.Task](c, "/v1/tasks?target=hook"), func(t wire.Task) string {
			return fmt.Sprintln(t.ID, t.DueAt, t.Labels, t.Priority, t.ExpiresAfter, string(t.Payload))
		})
	}
	for _, format := range []string{"csv", "xlsx", "jsonl"} {
		contains(t, n.duly("task", "export", "tasks."+format, "--target", "hook", "--zone", "Asia/Shanghai"), "7 tasks")
		n.duly("namespace", "create", format)
		n.in(format).call(http.StatusCreated, "PUT /v1/targets/hook", unsigned)
		n.duly("task", "import", "tasks."+format, "--namespace", format)
		equal(t, "the tasks from "+format, facts(n.in(format)), facts(n.caller))
	}
}

func TestRunsAndFindingsExport(t *testing.T) {
	t.Parallel()
	n := newSite(t, storetest.SQLite).start()
	n.scanListing(newPagedListing(t, nil), newReceiver(t, nil), digestOfItems)
	n.scanOnce("late")
	n.call(http.StatusCreated, "PUT /v1/schedules/yearly", `{"cron": "0 9 1 1 *", "zone": "Asia/Shanghai", "target": "hook"}`)
	n.duly("schedule", "run", "yearly")

	contains(t, n.duly("schedule", "runs", "yearly", "--export", "-"), "planned_at,", "+08:00,", ",manual,")
	contains(t, n.duly("scan", "runs", "late", "--format", "jsonl"), fmt.Sprintf(`"scanned":%d,`, len(everyListedKey())))
	rows, err := csv.NewReader(strings.NewReader(n.duly("scan", "findings", "late", "--export", "-"))).ReadAll()
	must(t, err)
	equal(t, "the keys", each(rows[1:], func(row []string) string { return row[0] }),
		each(list[wire.Finding](n.caller, "/v1/scans/late/findings?limit=1000"), func(f wire.Finding) string { return f.Key }))
}

// makeCRMTables makes the tables of the follow-ups example, since a scan is refused without them.
func makeCRMTables(t *testing.T, s *site) {
	t.Helper()
	program, err := os.ReadFile("../examples/followups/crm/database.go")
	must(t, err)
	s.write("crm-data/crm.db", "")
	db, err := sql.Open("sqlite", filepath.Join(s.home, "crm-data/crm.db"))
	must(t, err)
	defer db.Close()
	for _, statement := range regexp.MustCompile("CREATE TABLE[^;`]+").FindAllString(string(program), -1) {
		_, err := db.ExecContext(t.Context(), statement)
		must(t, err)
	}
}

func TestExportedDefinitionsApplyAgain(t *testing.T) {
	t.Parallel()
	nobody := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nobody.Close)
	start := func() *node {
		s := newSite(t, storetest.SQLite)
		makeCRMTables(t, s)
		for _, name := range strings.Fields("BOOKINGS COUPONS ORDERS CONFLUENCE GITHUB JIRA") {
			s.env = append(s.env, "DULY_SECRET_"+name+"="+signingKey)
		}
		s.env = append(s.env, "DULY_SECRET_SHOP_DSN=postgres"+strings.TrimPrefix(nobody.URL, "http")+"/shop")
		return s.start("--allow-files", "crm-data")
	}
	first, second := start(), start()
	// Whatever falls due during the test stays within it.
	addresses := regexp.MustCompile(`https?://[\w.:-]+|RECEIVER`)
	for _, pattern := range strings.Fields(`examples/bookings/*.yaml examples/coupons/*.yaml examples/followups/*.yaml
		examples/orders/[dp]*.yaml
		examples/review/*.yaml examples/sources/*.yaml internal/app/demo/*.yaml`) {
		paths, _ := filepath.Glob(filepath.Join("..", pattern))
		var all string
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(t, err)
			all += "\n---\n" + strings.ReplaceAll(addresses.ReplaceAllString(string(text), nobody.URL), "SIGNING_KEY", signingKey)
		}
		if strings.Contains(pattern, "followups") { // the demo has a crm of another type
			all = strings.ReplaceAll(all, ": crm\n", ": crm-db\n")
		}
		first.site.write("sample.yaml", all)
		first.duly("apply", "-f", "sample.yaml")
		first.site.write("all.yaml", first.duly("get", "--yaml"))
		lacks(t, first.duly("apply", "-f", "all.yaml"), "created", "updated")
	}

	export := first.command("get", "--yaml")
	contains(t, export.exits(0), "Secrets are masked")
	exported := export.stdout.String()
	lacks(t, exported, signingKey)
	for _, kind := range wire.Kinds() {
		contains(t, exported, "kind: "+string(kind)+"\n")
	}
	second.site.write("all.yaml", exported)
	contains(t, second.command("apply", "-f", "all.yaml").exits(1), "all.yaml:", "secret: is masked", "${secret.NAME}")
	exported = strings.ReplaceAll(exported, `"`+wire.Masked+`"`, "${secret.KEY}")
	second.site.write("all.yaml", exported)
	second.duly("apply", "-f", "all.yaml")
	equal(t, "the second server's definitions", second.duly("get", "--yaml"), exported)
}

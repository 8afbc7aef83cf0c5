package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/tool/compare"
	"github.com/duly-scheduler/duly/wire"
)

func TestCompare(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r := newReceiver(t, func(w http.ResponseWriter, d delivery) {
			if d.taskID == "refused" {
				w.WriteHeader(http.StatusGone)
			}
		})
		n := s.start()
		n.target("hook", r.url)
		n.target("shadow", r.url, `"preview": true`)
		for _, id := range []string{"007", "twice", "late", "extra", "refused"} {
			n.add(id, "hook", "0s", `"labels": {"order": "o-`+id+`"}`)
		}
		n.add("held", "shadow", "0s")
		n.add("waiting", "hook", "48h", `"labels": {"order": "o-waiting"}`)
		n.call(http.StatusCreated, "POST /v1/tasks", `{"id": "moved", "target": "hook", "at": "2020-01-01T00:00:00Z"}`)
		sent := map[string]time.Time{"held": n.await("held", wire.Previewed).FinishedAt.Time}
		for _, id := range []string{"007", "twice", "late", "extra", "moved"} {
			sent[id] = n.await(id, wire.Delivered).Attempts[0].StartedAt.Time
		}
		n.await("refused", wire.Dead)
		now := sent["007"]
		line := func(id string, at time.Time) string { return id + "," + at.Format(time.RFC3339Nano) + "\n" }
		report := func(args ...string) (report compare.Report) {
			command := n.command(append([]string{"compare", "--json"}, args...)...)
			command.exits(1)
			must(t, json.Unmarshal([]byte(command.stdout.String()), &report))
			return report
		}
		states := func(list []compare.Difference) []string {
			return each(list, func(d compare.Difference) string { return d.ID + ":" + string(d.State) })
		}

		s.write("old.csv", line("007", now)+line("held", sent["held"])+line("twice", sent["twice"])+line("twice", now.Add(time.Hour))+
			line("late", sent["late"].Add(-time.Hour))+line("moved", sent["moved"].Add(time.Hour))+
			line("absent", now)+line("refused", now)+line("waiting", now))
		got := report("old.csv")
		equal(t, "old, Duly, previewed and matched", []int{got.OldSent, got.DulySent, got.Previewed, got.Matched}, []int{9, 6, 1, 3})
		equal(t, "only old", states(got.OnlyOld), []string{"absent:", "refused:dead", "waiting:scheduled"})
		equal(t, "only Duly", states(got.OnlyDuly), []string{"extra:delivered"})
		equal(t, "differences", each(got.Apart, func(d compare.Difference) int64 { return d.LaterMS }), []int64{3_600_000, -3_600_000})
		equal(t, "repeats", each(got.Repeated, func(r compare.Repeat) string { return r.ID }), []string{"twice"})
		contains(t, n.command("compare", "old.csv").exits(1), "1 previewed", "no such task", "410", "1h0m later", "1h0m earlier",
			"7 differences")
		contains(t, n.command("compare", "old.csv", "--target", "hook").exits(1), "the filters leave it out")
		equal(t, "apart by over 2h", len(report("old.csv", "--tolerance", "2h").Apart), 0)

		s.write("labels.csv", line("o-007", now)+line("o-waiting", now))
		got = report("labels.csv", "--by-label", "order", "--tolerance", "1h")
		equal(t, "matched by label", got.Matched, 1)
		equal(t, "only old by label", states(got.OnlyOld), []string{"o-waiting:scheduled"})

		s.write("excel.csv", "\ufeff发送记录\r\nRef;发送时间\r\nheld;"+sent["held"].Add(8*time.Hour).Format("2006/1/2 15:04:05")+"\r\n")
		contains(t,
			n.duly("compare", "excel.csv", "--target", "shadow", "--column", "id=ref", "--zone", "Asia/Shanghai", "--tolerance", "1h"),
			"The header is on line 2.", `"发送时间" as time`, "The two agree")

		var many strings.Builder
		for i := range 25 {
			many.WriteString(line(fmt.Sprint("gone-", i), now))
		}
		s.write("many.csv", many.String())
		contains(t, n.command("compare", "many.csv").exits(1), "and 5 more")
		equal(t, "the whole list", len(report("many.csv").OnlyOld), 25)

		s.write("bad.csv", "id,time\n"+line("1.23E+17", now)+line("007", now)+"a,soon\n")
		contains(t, n.command("compare", "bad.csv").exits(1), "line 2: id", "line 4: time", "nothing was compared")
	})
}

package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestTheLedgerOverTimeLeadsToItsTasks(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.target("hook", newReceiver(t, nil).url)
		n.add("sent", "hook", "0s")
		n.add("coming", "hook", "30h")
		n.await("sent", wire.Delivered)

		table := n.duly("ledger", "--step", "hour", "--group-by", "target", "--zone", "Asia/Kathmandu")
		contains(t, table, "TARGET", "hook", "100.00%")
		listed := n.duly(strings.Fields(regexp.MustCompile(`task list .*`).FindString(table))...)
		contains(t, listed, "sent")
		lacks(t, listed, "coming")
		contains(t, n.duly("status", "--zone", "Asia/Kathmandu"), "Today, ")

		due := n.task("coming").DueAt
		series := decode[wire.LedgerSeries](n.get("/v1/ledger/series?step=day&to=" + string(wire.At(due.AddDate(0, 0, 14))) + "&from=" +
			due.String()))
		first := series.Groups[0].Points[0]
		equal(t, "open, overdue and expected in the future", [3]int64{first.Open, first.Overdue, first.Expected}, [3]int64{1, 0, 0})
		contains(t, n.call(http.StatusUnprocessableEntity, "GET /v1/ledger/series?step=minute&from=2020-01-01T00:00:00Z", "").body,
			"longer step")
	})
}

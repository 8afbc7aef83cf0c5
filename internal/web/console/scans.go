package console

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// findingsSampled is how many findings stand on a scan's own page, or in the editor's preview.
	findingsSampled = 5
	scanRunsShown   = 10
)

func (c *console) routeScans() {
	c.handle("GET /scans", listScans)
	c.handle("GET /scans/{name}", showScan)
	c.handle("GET /scans/{name}/findings", listFindings)
	c.handle("GET /scans/{name}/explain", explainItem)
	c.handle("POST /scans/{name}/run", runScan)
	c.handle("POST /scans/{name}/promote", promoteScan)
}

// scanView is a scan as its pages show it.
type scanView struct {
	wire.Header
	scan.Spec
	Status wire.ScanStatus
}

func newScanView(d wire.Definition) scanView {
	return scanView{d.Header, fieldsOf[scan.Spec](d.Document), statusIn[wire.ScanStatus](d)}
}

// fate is how many of a run's tasks came to one end, or are open.
type fate struct {
	Label string
	Count int64
	// Tasks begins with them, and goes on to those of later runs.
	Tasks wire.Filter
}

// Fates says what became of a run's tasks, leaving out what none came to.
func (s scanView) Fates(run wire.ScanRun) (fates []fate) {
	add := func(label string, count int64, states ...string) {
		if count > 0 {
			fates = append(fates, fate{label, count, wire.Filter{Scan: s.Name, State: states, From: wire.At(run.StartedAt.Time)}})
		}
	}
	d := run.Delivery
	add("open", d.Open, openStates...)
	counts := map[wire.State]int64{
		wire.Delivered: d.Delivered, wire.Skipped: d.Skipped, wire.Cancelled: d.Cancelled, wire.Previewed: d.Previewed,
		wire.Unconfirmed: d.Unconfirmed, wire.Dead: d.Dead, wire.Expired: d.Expired,
	}
	for _, state := range wire.States() {
		add(string(state), counts[state], string(state))
	}
	return fates
}

func (v *visit) scan() (scanView, error) {
	d, err := v.api.Definition(v.ctx, wire.KindScan, v.name())
	return newScanView(d), err
}

type scanList struct {
	Kind  wire.Kind
	Items []scanView
	Next  string
}

func listScans(v *visit) error {
	found, err := v.api.Definitions(v.ctx, wire.KindScan, v.page())
	if err != nil {
		return err
	}
	list := scanList{Kind: wire.KindScan, Next: found.Next}
	for _, d := range found.Items {
		list.Items = append(list.Items, newScanView(d))
	}
	return v.show("scans", v.Kinds(wire.KindScan), list)
}

type scanPage struct {
	scanView
	Runs     wire.List[wire.ScanRun]
	Failures []wire.Finding
	Findings []findingView
	// Withheld says that the visitor may not see its findings.
	Withheld bool
}

func showScan(v *visit) (err error) {
	var p scanPage
	p.scanView, err = v.scan()
	if err != nil {
		return err
	}
	p.Runs, err = v.api.ScanRuns(v.ctx, p.Name, wire.Page{Limit: scanRunsShown, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	p.Withheld = p.Readers != "" && !v.May("operate")
	if p.Withheld {
		return v.show("scan", p.Name, p)
	}
	sample, acted := wire.Page{Limit: findingsSampled}, wire.DecisionCreated
	if p.Preview {
		acted = wire.DecisionPreviewed
	}
	findings, err := v.api.Findings(v.ctx, p.Name, wire.FindingQuery{Decision: acted}, sample)
	if err != nil {
		return err
	}
	p.Findings = v.viewFindings(findings.Items)
	if last := p.Status.LastRun; last != nil && last.Failed > 0 {
		failures, err := v.api.Findings(v.ctx, p.Name, wire.FindingQuery{Run: last.ID, Decision: wire.DecisionFailed}, sample)
		if err != nil {
			return err
		}
		p.Failures = failures.Items
	}
	return v.show("scan", p.Name, p)
}

func runScan(v *visit) error {
	run, err := v.api.RunScan(v.ctx, v.name(), wire.ScanRunRequest{Full: v.Value("full") == "true"})
	return v.done(err, v.Definition(wire.KindScan, v.name()), v.T("Run #%d is on its way.", run.ID))
}

// promoteScan takes a scan out of preview, if it is still at the version that the visitor saw.
func promoteScan(v *visit) error {
	seen, err := strconv.ParseInt(v.Value("version"), 10, 64)
	if err != nil || seen < 1 {
		return problem.New(http.StatusBadRequest, "The form names no version. Open the scan's page again.")
	}
	d, err := v.api.Definition(v.ctx, wire.KindScan, v.name())
	if err != nil {
		return err
	}
	fields := fieldsOf[map[string]json.RawMessage](d.Document)
	delete(fields, "preview")
	document, err := wire.Marshal(fields)
	if err != nil {
		return err
	}
	_, err = v.api.SaveDefinition(v.ctx, d.Kind, d.Name, document, client.IfMatch(seen))
	if statusOf(err) == http.StatusPreconditionFailed {
		err = problem.Conflict("Someone else has changed this since you opened it, so nothing was saved.")
	}
	return v.done(err, v.Definition(d.Kind, d.Name), v.T("It is live. Its next run acts for real."))
}

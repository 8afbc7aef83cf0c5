package console

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// replayWait is how long a replay is waited for, before its progress is shown instead.
const replayWait = time.Second

func (c *console) routeAttention() {
	c.handle("GET /attention", showAttention)
	c.handle("GET /replay", confirmReplay)
	c.handle("POST /replay", startReplay)
	c.handle("GET /replay/progress", showReplay)
}

// missedWindow reads a filter that the ledger can follow, with both its ends. Without from it looks back 30 days, the usual retention.
func (v *visit) missedWindow() wire.Filter {
	v.suggest("from", string(wire.At(v.stepsAway(v.Now, wire.StepDay, -30))))
	f := v.filter()
	f.Import = "" // the ledger, which gives the counts, knows no imports
	f.Label = nil
	f.From = cmp.Or(f.From, wire.At(time.Unix(0, 0)))
	f.To = cmp.Or(f.To, wire.At(v.stepsAway(v.Now, wire.StepMinute, 1)))
	return f
}

func (v *visit) ledgerOf(f wire.Filter) (wire.Ledger, error) {
	return v.api.Ledger(v.ctx, wire.LedgerQuery{
		From: f.From, To: f.To, Zone: f.Zone, Target: f.Target, Schedule: f.Schedule, Policy: f.Policy, Scan: f.Scan,
	})
}

type attention struct {
	taskList
	Ledger wire.Ledger
	Replay string
}

func showAttention(v *visit) (err error) {
	var page attention
	f := v.missedWindow()
	picked := f
	if picked.State == nil {
		picked.State = missedStates
	}
	page.taskList, err = v.findTasks(picked)
	if err != nil {
		return err
	}
	if v.refusal == nil {
		page.Ledger, err = v.ledgerOf(f)
		if err != nil && !v.refused(err) {
			return err
		}
	}
	page.States = v.options([]wire.State{wire.Dead, wire.Expired, wire.Unconfirmed})
	if page.Ledger.Dead+page.Ledger.Expired > 0 && v.Value("state") != string(wire.Unconfirmed) {
		page.Replay = v.Link("replay", filterQuery(f)...)
	}
	return v.show("attention", v.T("Needs attention"), page)
}

type replay struct {
	Filter   wire.Filter
	From, To wire.Time
	Place    string
	Total    int64
	// These are its progress.
	Waiting, Through, Missed int64
	Done                     bool
}

func confirmReplay(v *visit) error {
	f := v.missedWindow()
	counted, err := v.api.Replay(v.ctx, wire.Bulk{Filter: f, DryRun: true})
	if err != nil {
		return err
	}
	ledger, err := v.ledgerOf(f)
	if err != nil {
		return err
	}
	return v.show("replay", v.T("Replay"), replay{
		Filter: f, From: ledger.From, To: ledger.To, Total: int64(counted.Matched), Place: v.Link("replay", filterQuery(f)...),
	})
}

// startReplay lets the replay outlast the request. Its progress is then read from the ledger, so any node can show it.
func startReplay(v *visit) error {
	total := v.Value("total")
	v.form = v.r.URL.Query()
	f := v.missedWindow()
	before, err := v.ledgerOf(f)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		_, err := v.api.Replay(context.WithoutCancel(v.ctx), wire.Bulk{Filter: f})
		ended <- err
		if err != nil && !isClientError(err) {
			v.console.Log.Error("a replay was cut short; it goes on from there if it is made again", "namespace", v.Namespace, "error", err)
		}
	}()
	made := ""
	select {
	case err = <-ended:
		made = "all"
	case <-time.After(replayWait):
	}
	if err != nil {
		return err
	}
	query := append(filterQuery(f), "total", total, "missed", before.Missed(), "overdue", before.Overdue, "made", made)
	return v.redirect(v.Link("replay/progress", query...))
}

func showReplay(v *visit) error {
	count := func(name string) int64 {
		n, _ := strconv.ParseInt(v.query(name), 10, 64) // the address may have been edited
		return max(0, n)
	}
	r := replay{Filter: v.missedWindow(), Total: count("total")}
	now, err := v.ledgerOf(r.Filter)
	if err != nil {
		return err
	}
	reopened := min(max(0, count("missed")-now.Missed()), r.Total)
	r.Waiting = min(max(0, now.Overdue-count("overdue")), reopened)
	r.Through = reopened - r.Waiting
	r.Missed = r.Total - reopened
	r.Place = v.Link("attention", filterQuery(r.Filter)...)
	r.Done = r.Through >= r.Total || (r.Waiting == 0 && v.query("made") != "")
	return v.show("replay-progress", v.T("Replay"), r)
}

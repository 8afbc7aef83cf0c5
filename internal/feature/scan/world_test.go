package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan/llm"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

type row = map[string]any

// table is a source whose faults a test can place exactly. The real types are scanned in e2e.
type table struct {
	mu     sync.Mutex
	rows   map[string]row
	traits source.Traits
	// before, unless it is nil, is called ahead of each page, with the last key read.
	before func(after string) error
}

type tableSettings struct {
	Name  string `json:"table,omitempty"`
	table *table
}

func (s *tableSettings) Open(source.Host) (source.Source, error) { return s.table, nil }
func (*table) Close()                                            {}
func (t *table) Reader(q source.Query) (source.Reader, error)    { return tableReader{t, q}, nil }

func (t *table) edit(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// put sets a row, or with nil deletes it. One that has hidden cannot be read.
func (t *table) put(key string, fields row) {
	t.edit(func() {
		if delete(t.rows, key); fields != nil {
			fields["id"], t.rows[key] = key, fields
		}
	})
}

type tableReader struct {
	*table
	query source.Query
}

func (r tableReader) Traits() source.Traits {
	traits := r.traits
	traits.Incremental = r.query.Changes != nil
	return traits
}

func (r tableReader) Page(_ context.Context, ask source.Pass, after string) (page source.Page, err error) {
	var before func(string) error
	if r.edit(func() { before = r.before }); before != nil {
		if err := before(after); err != nil {
			return page, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	since, newest := -1, 0
	_, _ = fmt.Sscan(ask.Since, &since)
	for _, key := range slices.Sorted(maps.Keys(r.rows)) {
		version, _ := r.rows[key]["v"].(int)
		newest = max(newest, version)
		shard := int(key[len(key)-1]) % ask.Shards
		if key <= after || r.rows[key]["hidden"] != nil || version <= since || shard != ask.Shard {
			continue
		}
		if len(page.Items) == r.query.PageSize {
			page.Next = page.Items[len(page.Items)-1].Key
			return page, nil
		}
		page.Items = append(page.Items, source.Item{Key: key, Fields: r.rows[key]})
	}
	if r.query.Changes != nil {
		page.Since = strconv.Itoa(newest)
	}
	return page, nil
}

func (r tableReader) Find(_ context.Context, _ source.Pass, key string) (source.Item, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch fields := r.rows[key]; {
	case fields == nil:
		return source.Item{Presence: source.Deleted}, nil
	case fields["hidden"] == "broken":
		return source.Item{}, errors.New("the item is broken")
	case fields["hidden"] == "unlisted":
		return source.Item{Fields: fields}, nil
	case fields["hidden"] != nil:
		return source.Item{Presence: source.Hidden}, nil
	default:
		return source.Item{Fields: fields}, nil
	}
}

// world is a store whose clock stands at Monday 2027-03-01 00:00 UTC, with a real dispatcher, the source db and the target t.
type world struct {
	*tasktest.Fixture
	*table
	scans     *Service
	sources   *source.Kind
	schedules *schedule.Service
	node      *dispatch.Dispatcher
	clock     *storetest.Clock

	sent    []target.Delivery
	outcome wire.Outcome
}

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) { test(t, newWorld(t, kind)) })
}

func newWorld(t *testing.T, kind storetest.Kind) *world {
	w := &world{clock: new(storetest.Clock), scans: new(Service), outcome: wire.OutcomeAccepted}
	w.table = &table{rows: map[string]row{}, traits: source.Traits{Finds: true, Exact: true}}
	w.Fixture = tasktest.New(t, kind(t), w.clock)
	w.Answer = func(_ context.Context, _ string, d target.Delivery) (outcome target.Outcome) {
		w.edit(func() { w.sent, outcome = append(w.sent, d), target.Outcome{Kind: w.outcome, TaskOnly: true} })
		return outcome
	}
	w.Kind.Derived = map[string]func() target.Settings{TargetType: NewTarget}
	w.Targets = w.Kind.NewDirectory()
	w.Tasks = task.NewService(w.DB, w.Targets)
	newTable := func() source.Settings { return &tableSettings{table: w.table} }
	sources := &source.Kind{Types: map[string]func() source.Settings{"table": newTable}}
	w.sources = sources
	reminders, err := reminder.NewService(t.Context(), reminder.Config{DB: w.DB, Tasks: w.Tasks, Targets: w.Kind, Readers: w.scans})
	w.Must(err)
	w.scans.Start(Config{DB: w.DB, Tasks: w.Tasks, Reminders: reminders, Sources: source.NewPool(w.DB, sources)})
	w.schedules = schedule.NewService(w.DB, w.Tasks)
	w.Catalog = catalog.New(w.DB, map[wire.Kind]catalog.Kind{
		wire.KindTarget:    task.TargetKind{Kind: w.Kind},
		wire.KindSource:    sources,
		wire.KindScan:      Kind{Sources: sources, Targets: w.Kind, Scans: w.scans},
		wire.KindSchedule:  schedule.Kind{},
		wire.KindPolicy:    reminder.PolicyKind{},
		wire.KindContact:   reminder.ContactKind{},
		wire.KindParameter: parameter.Kind{},
		wire.KindModel:     llm.Kind{},
	})
	w.Define("t")
	w.Must(w.try(wire.KindSource, "db", `"type": "table", "zone": "UTC"`))
	log := slog.New(slog.DiscardHandler)
	member, err := cluster.Join(t.Context(), w.DB, cluster.Config{Name: "node", Term: time.Hour, Log: log})
	w.Must(err)
	w.node = dispatch.New(dispatch.Config{
		DB: w.DB, Tasks: w.Tasks, Targets: w.Targets, Kind: w.Kind, Member: member, Log: log,
		Handlers: map[wire.Kind]dispatch.Handler{wire.KindScan: Runner{w.scans}},
	})
	t.Cleanup(w.node.Drain)
	return w
}

func (w *world) try(kind wire.Kind, name, members string) error {
	_, _, err := w.Catalog.Save(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: kind, Name: name}, []byte("{"+members+"}"), 0)
	return err
}

// scan saves the scan s.
func (w *world) scan(members string) {
	w.T.Helper()
	w.Must(w.try(wire.KindScan, "s", `"source": "db", "key": "id", `+members))
}

// fill puts rows with these keys, all due.
func (w *world) fill(keys string) {
	for _, key := range strings.Fields(keys) {
		w.put(key, row{"due": true})
	}
}

func (w *world) failAfter(key string) {
	w.edit(func() {
		w.before = func(after string) error {
			if after == key {
				return errors.New("the page is broken")
			}
			return nil
		}
	})
}

// settle waits until the dispatcher has done all that is due.
func (w *world) settle() {
	w.T.Helper()
	// A sweep costs far more than a look at the queue, so it is not repeated for each look.
	const looksPerSweep = 8
	ctx, poll := w.T.Context(), time.NewTicker(2*time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		w.Must(errors.Join(w.node.Sweep(ctx), w.node.Refresh(ctx)))
		if !w.hasDueTasks() {
			return
		}
		for range looksPerSweep {
			<-poll.C
			if !w.hasDueTasks() {
				break
			}
		}
	}
	w.T.Fatal("the dispatcher did not come to rest")
}

// hasDueTasks leaves out the tasks of paused targets.
func (w *world) hasDueTasks() (due bool) {
	w.T.Helper()
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		targets, err := w.Targets.Current(tx)
		if err != nil {
			return err
		}
		ids, err := store.Column[int64](tx, `SELECT DISTINCT target FROM queue WHERE run_at <= $1`, tx.Now())
		due = slices.ContainsFunc(ids, func(id int64) bool { return !targets.ByID(id).Paused })
		return err
	}))
	return due
}

func (w *world) last() wire.ScanRun {
	w.T.Helper()
	runs, err := w.scans.Runs(w.T.Context(), "default", "s", wire.Page{Limit: 1})
	w.Must(err)
	return runs.Items[0]
}

// run runs the scan a second later, and compares its coverage and then scanned, matched, created, deduplicated, failed and withdrawn.
func (w *world) run(want string, request ...wire.ScanRunRequest) wire.ScanRun {
	w.T.Helper()
	w.clock.Step(time.Second)
	_, _, err := w.scans.Run(w.T.Context(), w.Caller.Actor, "s", append(request, wire.ScanRunRequest{})[0])
	w.Must(err)
	return w.expectRun(want)
}

func (w *world) expectRun(want string) wire.ScanRun {
	w.T.Helper()
	w.settle()
	r := w.last()
	got := fmt.Sprint(r.Coverage, " ", r.Scanned, r.Matched, r.Created, r.Deduplicated, r.Failed, r.Withdrawn)
	if r.Updated > 0 {
		got += fmt.Sprint(", updated ", r.Updated)
	}
	if got != want || r.State.Open() {
		w.T.Fatalf("the run is %q, want %q: %+v\n%+v", got, want, r, w.findings(wire.FindingQuery{Decision: "failed"}))
	}
	return r
}

func (w *world) findings(query wire.FindingQuery) (findings []wire.Finding) {
	w.T.Helper()
	for page := (wire.Page{Limit: 2}); ; {
		list, err := w.scans.Findings(w.T.Context(), "default", "s", query, page)
		w.Must(err)
		if findings, page.Cursor = append(findings, list.Items...), list.Next; list.Next == "" {
			return findings
		}
	}
}

// expectSent compares the payloads sent since the last call: a text as it is, and a message as its parts between bars.
func (w *world) expectSent(want ...string) {
	w.T.Helper()
	var got []string
	w.edit(func() {
		for _, d := range w.sent {
			var text string
			var m wire.Message
			if json.Unmarshal(d.Payload, &text) != nil && json.Unmarshal(d.Payload, &m) == nil {
				text = m.To + "|" + m.Title + "|" + m.Body
			}
			got = append(got, text)
		}
		w.sent = nil
	})
	if slices.Sort(got); !slices.Equal(got, want) {
		w.T.Fatalf("sent %q, want %q", got, want)
	}
}

func (w *world) expectExplained(key, words string) {
	w.T.Helper()
	e, err := w.scans.Explain(w.T.Context(), "default", "s", wire.ExplainQuery{Key: key})
	if err != nil || !strings.Contains(e.Reason, words) {
		w.T.Fatalf("%s is explained as %q, want %q; %v", key, e.Reason, words, err)
	}
}

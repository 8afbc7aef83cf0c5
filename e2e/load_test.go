//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/e2e/history"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxLoadBacklog is how far batches may run ahead of deliveries.
	maxLoadBacklog = 10_000
	editorsPerNode = 3
	// lightLoad is a number of batched tasks a second that leaves room for other tests.
	lightLoad = 300
)

// load keeps callers and a receiver at work on a rig, and writes down what they see. A task's id is its number.
type load struct {
	// editLag moves edits towards the moment of the claim, however fast the machine is: later after each that wins.
	editLag atomic.Int64

	*rig
	halt    context.CancelFunc
	callers sync.WaitGroup

	acknowledged, received, turnedAway atomic.Int64
	repliesToLose                      atomic.Int64
	// backlog counts the acknowledged tasks that are still awaited.
	backlog atomic.Int64

	mu      sync.Mutex
	history history.History
}

// startLoad has each node take batches, so many tasks a second in all, and single tasks that are edited just as they fall due.
func (r *rig) startLoad(perSecond int) *load {
	l := &load{rig: r}
	receiver := httptest.NewServer(http.HandlerFunc(l.receive))
	r.t.Cleanup(receiver.Close)
	const retry = `"retry": {"attempts": 1000, "backoff": "50ms", "max_backoff": "1s"}`
	r.nodes[0].target("idempotent", receiver.URL, retry, `"concurrency": 384`)
	r.nodes[0].target("at-most-once", receiver.URL, retry, `"concurrency": 96`, `"idempotent": false`)

	var ctx context.Context
	ctx, l.halt = context.WithCancel(r.t.Context())
	r.t.Cleanup(l.stop)
	repeat := func(gap time.Duration, call func()) {
		l.callers.Go(func() {
			for tick := time.Tick(gap); ctx.Err() == nil; <-tick {
				call()
			}
		})
	}
	for i, n := range r.nodes {
		own, next := n.caller, r.nodes[(i+1)%len(r.nodes)].caller
		if perSecond > 0 {
			repeat(100*time.Millisecond, func() { l.createBatch(own, perSecond/10/len(r.nodes)) })
		}
		for range editorsPerNode {
			repeat(50*time.Millisecond, func() { l.createAndEdit(own, next) })
		}
	}
	return l
}

func (l *load) stop() {
	l.halt()
	l.callers.Wait()
}

// awaitProgress waits until more tasks have been both taken and delivered.
func (l *load) awaitProgress() {
	l.t.Helper()
	acknowledged, received := l.acknowledged.Load(), l.received.Load()
	eventually(l.t, "work to go on", func() bool { return l.acknowledged.Load() > acknowledged && l.received.Load() > received })
}

// request is for a task that is due so soon by the store's clock. While that is ahead, the true one keeps it from being stranded.
func (l *load) request(soon time.Duration) history.Request {
	if l.clock != nil {
		soon += min(0, time.Duration(l.clock.offset.Load()))
	}
	now := time.Now()
	return history.Request{At: now.UnixMilli(), DueAt: now.Add(soon).UnixMilli()}
}

// enrol puts a task on record before it is asked for, and returns its number and its JSON.
func (l *load) enrol(soon time.Duration) (int, string) {
	t, target := history.Task{Create: l.request(soon), AtMostOnce: rand.IntN(10) == 0}, "idempotent"
	if t.AtMostOnce {
		target = "at-most-once"
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	number := len(l.history.Tasks)
	l.history.Tasks = append(l.history.Tasks, t)
	return number, fmt.Sprintf(`{"id": "%d", "target": %q, "at": %q, "payload": %s}`,
		number, target, wire.UnixMilli(t.Create.DueAt), loadPayload(number, false))
}

func loadPayload(number int, moved bool) string {
	return fmt.Sprintf(`{"task": %d, "moved": %t}`, number, moved)
}

// note changes a task's record.
func (l *load) note(number int, change func(*history.Task)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.apply(&l.history.Tasks[number], change)
}

func (l *load) apply(t *history.Task, change func(*history.Task)) {
	before := awaited(t)
	change(t)
	l.backlog.Add(awaited(t) - before)
}

// awaited is 1 for a task that is sure to arrive and has not, and else 0.
func awaited(t *history.Task) int64 {
	if t.Create.Answer == history.Acknowledged && t.Receipts == nil && t.Edit == nil && !t.AtMostOnce {
		return 1
	}
	return 0
}

func (l *load) created(number int, answer history.Answer, delivery history.DeliveryID) {
	l.note(number, func(t *history.Task) {
		t.Create.Answer, t.Create.Delivery = answer, delivery
		if answer == history.Acknowledged {
			l.acknowledged.Add(1)
		}
	})
}

func (l *load) createBatch(c caller, size int) {
	if l.backlog.Load() > maxLoadBacklog {
		return
	}
	numbers, tasks := make([]int, size), make([]string, size)
	for i := range size {
		numbers[i], tasks[i] = l.enrol(rand.N(500 * time.Millisecond))
	}
	answer, _ := l.ask(c, "POST /v1/tasks/batch", batchJSON(tasks...))
	for _, number := range numbers {
		l.created(number, answer, 0)
	}
}

// createAndEdit makes a task through one node, and cancels or moves it through another.
func (l *load) createAndEdit(creator, editor caller) {
	const spread, nudge = 60 * time.Millisecond, 15 * time.Millisecond
	lag := time.Duration(l.editLag.Load())
	soon, moment := spread+max(0, -lag), time.After(rand.N(2*spread)+max(0, lag))
	number, body := l.enrol(soon)
	answer, task := l.ask(creator, "POST /v1/tasks", body)
	if l.created(number, answer, deliveryOf(task)); answer != history.Acknowledged {
		return
	}
	<-moment
	edit := history.Edit{Request: l.request(5 * soon), Cancel: rand.IntN(2) == 0}
	if edit.Cancel {
		edit.Answer, task = l.ask(editor, fmt.Sprintf("POST /v1/tasks/%d/cancel", number), "")
	} else {
		edit.Answer, task = l.ask(editor, fmt.Sprint("PATCH /v1/tasks/", number),
			fmt.Sprintf(`{"at": %q, "payload": %s}`, wire.UnixMilli(edit.DueAt), loadPayload(number, true)))
	}
	if edit.Answer == history.Acknowledged && lag < 2*time.Second {
		l.editLag.Add(int64(nudge))
	} else if edit.Answer == history.Refused {
		l.editLag.Add(int64(-nudge))
	}
	edit.Delivery, edit.MaybeSent = deliveryOf(task), task.MaybeSent
	l.note(number, func(t *history.Task) { t.Edit = &edit })
}

func deliveryOf(task wire.Task) history.DeliveryID {
	if task.DeliveryID == "" {
		return 0
	}
	return history.Delivery(task.DeliveryID)
}

// ask makes a call, and says what its answer promises.
func (l *load) ask(c caller, route, body string) (history.Answer, wire.Task) {
	var task wire.Task
	answer, err := c.try(route, body)
	patient := answer.header.Get("Retry-After") != ""
	switch {
	case err != nil:
	case answer.status/100 == 2 && json.Unmarshal([]byte(answer.body), &task) == nil:
		return history.Acknowledged, task
	case answer.status == http.StatusConflict, answer.status == http.StatusTooManyRequests && patient:
		return history.Refused, task
	case answer.status == http.StatusServiceUnavailable && patient:
		l.turnedAway.Add(1)
	default:
		l.t.Errorf("%s: status %d, headers %v: %s", route, answer.status, answer.header, answer.body)
	}
	return history.Unanswered, task
}

func (l *load) receive(_ http.ResponseWriter, request *http.Request) {
	receipt := history.Receipt{At: time.Now().UnixMilli(), Delivery: history.Delivery(request.Header.Get("Webhook-Id"))}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // its sender was killed
	}
	id := request.Header.Get("Duly-Task-Id")
	l.witness(id, func(number int, t *history.Task) {
		if receipt.Moved = string(body) != loadPayload(number, false); receipt.Moved && string(body) != loadPayload(number, true) {
			l.history.Strays = append(l.history.Strays, fmt.Sprintf("task %s with the payload %s", id, body))
			return
		}
		t.Receipts = append(t.Receipts, receipt)
	})
	l.received.Add(1)
	if l.repliesToLose.Add(-1) >= 0 {
		panic(http.ErrAbortHandler)
	}
}

// witness is note for an id that comes from Duly, and so may be one that nobody asked for.
func (l *load) witness(id string, change func(number int, t *history.Task)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if number, err := strconv.Atoi(id); err == nil && number >= 0 && number < len(l.history.Tasks) {
		l.apply(&l.history.Tasks[number], func(t *history.Task) { change(number, t) })
	} else {
		l.history.Strays = append(l.history.Strays, fmt.Sprintf("task %q", id))
	}
}

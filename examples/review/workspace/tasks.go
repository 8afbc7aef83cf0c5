package main

import (
	"net/http"
	"sync"
	"time"
)

type task struct {
	ID    string    `json:"id"`
	Title string    `json:"title"`
	Owner string    `json:"owner"`
	DueAt time.Time `json:"due_at"`
	Done  bool      `json:"done"`
}

type tracker struct {
	mu    sync.Mutex
	tasks []*task
}

func newTracker(midnight time.Time) *tracker {
	evening := midnight.Add(18 * time.Hour)
	return &tracker{tasks: []*task{
		{ID: "T-1", Title: "Renew the certificate", Owner: "ada", DueAt: evening.AddDate(0, 0, -1)},
		{ID: "T-2", Title: "Send the audit report", Owner: "lin", DueAt: evening},
		{ID: "T-3", Title: "Plan the next quarter", Owner: "ada", DueAt: evening.AddDate(0, 0, 30)},
		{ID: "T-4", Title: "Order laptops", Owner: "lin", DueAt: evening.AddDate(0, 0, -5), Done: true},
	}}
}

func (t *tracker) list(w http.ResponseWriter, _ *http.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	reply(w, object{"tasks": t.tasks})
}

func (t *tracker) get(w http.ResponseWriter, request *http.Request) {
	t.with(w, request, func(found *task) { reply(w, found) })
}

func (t *tracker) finish(w http.ResponseWriter, request *http.Request) {
	t.with(w, request, func(found *task) { found.Done = true })
}

func (t *tracker) with(w http.ResponseWriter, request *http.Request, use func(*task)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, candidate := range t.tasks {
		if candidate.ID == request.PathValue("id") {
			use(candidate)
			return
		}
	}
	http.NotFound(w, request)
}

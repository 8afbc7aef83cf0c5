package demo

import (
	stdjson "encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/wire"
)

// serveSources stands for the user's own data, and for a language model.
func serveSources(mux *http.ServeMux, start time.Time) {
	answer := func(pattern string, reply func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			_ = json.MarshalWrite(w, reply(r),
				json.Deterministic(true))
		})
	}
	answer("/invoices", func(*http.Request) any { return map[string][]invoice{"invoices": invoices(start)} })
	answer("/customers", func(*http.Request) any { return map[string][]customer{"customers": customers(start)} })
	answer("/pages", func(r *http.Request) any { return pagesAfter(r.URL.Query().Get("after")) })
	answer("/v1/chat/completions", advise)
}

type invoice struct {
	ID       int          `json:"id"`
	Customer string       `json:"customer"`
	DueAt    wire.Instant `json:"due_at"`
	Paid     bool         `json:"paid"`
}

// invoices never change: only the passing time makes one overdue.
func invoices(start time.Time) []invoice {
	return []invoice{
		{ID: 1, Customer: "Harbour Cafe", DueAt: wire.At(start.AddDate(0, 0, -3))},
		{ID: 2, Customer: "Mill Books", DueAt: wire.At(start.AddDate(0, 0, -1)), Paid: true},
		{ID: 3, Customer: "North Dental", DueAt: wire.At(start.Add(15 * time.Second))},
		{ID: 4, Customer: "Oak Cycles", DueAt: wire.At(start.Add(time.Minute))},
		{ID: 5, Customer: "Pier Hotel", DueAt: wire.At(start.AddDate(0, 1, 0))},
	}
}

type customer struct {
	ID           int          `json:"id"`
	Name         string       `json:"name"`
	Owner        string       `json:"owner"`
	Status       string       `json:"status"`
	NextFollowUp wire.Instant `json:"next_follow_up"`
	Note         string       `json:"note"`
}

// customers has one bad row, which must not stop the rest.
func customers(start time.Time) []customer {
	today := wire.At(start.Add(-time.Hour).Truncate(time.Hour))
	return []customer{
		{1, "Harbour Cafe", "lin", "open", today, "Asked about a second till"},
		{2, "Mill Books", "ada", "closed", today, "Has sold the shop"},
		{3, "North Dental", "ada", "open", "next Tuesday", "Wants a call back"},
		{4, "Oak Cycles", "lin", "open", today, "Its trial ends on Friday"},
		{5, "Pier Hotel", "ada", "open", wire.At(start.AddDate(0, 0, 7).Truncate(time.Hour)), "Closed for repairs"},
	}
}

type wikiPage struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

type wikiFeed struct {
	Pages    []wikiPage `json:"pages"`
	Position string     `json:"position"`
}

// pagesAfter has one page edited just after the first reading.
func pagesAfter(position string) wikiFeed {
	refunds := wikiPage{"refunds", "Refunds", "Customers may ask for a refund.\nIt must be within 14 days.\nSupport approves it.\n"}
	switch position {
	case "":
		return wikiFeed{[]wikiPage{refunds, {"on-call", "On call", "The week begins on Monday.\n"}}, "1"}
	case "1":
		refunds.Text = strings.Replace(refunds.Text, "14", "30", 1)
		return wikiFeed{[]wikiPage{refunds}, "2"}
	}
	return wikiFeed{[]wikiPage{}, position}
}

// advise answers as a chat completion does, and says that it is no model.
func advise(r *http.Request) any {
	advice := "Check that the readers of this page know of it."
	if prompt, _ := io.ReadAll(r.Body); strings.Contains(string(prompt), "Last note") {
		advice = "Begin with what they said last time."
	}
	return stdjson.RawMessage(`{"choices": [{"finish_reason": "stop", "message": {"content": "{\"advice\": \"` + advice +
		` (A fixed sample.)\"}"}}]}`)
}

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// listingPages is how many pages a pagedListing has. Each has two items, and their ids count from 1.
const listingPages = 5

// pagedListing is an HTTP source that notes the pages it is asked for.
type pagedListing struct {
	url   string
	mu    sync.Mutex
	pages []int
}

// newPagedListing asks its script, if it has one, for each page's status. A script that blocks must watch the request's context.
func newPagedListing(t *testing.T, script func(request *http.Request, page int) int) *pagedListing {
	l := &pagedListing{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		page, _ := strconv.Atoi(request.URL.Query().Get("page"))
		l.mu.Lock()
		l.pages = append(l.pages, page)
		l.mu.Unlock()
		if script != nil {
			w.WriteHeader(script(request, page))
		}
		next := "null"
		if page < listingPages {
			next = fmt.Sprintf(`"/items?page=%d"`, page+1)
		}
		_, _ = fmt.Fprintf(w, `{"items": [{"id": %d}, {"id": %d}], "next": %s}`, 2*page-1, 2*page, next)
	}))
	t.Cleanup(server.Close)
	l.url = server.URL
	return l
}

func (l *pagedListing) asked() []int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.pages)
}

// The actions of scans over a pagedListing. Neither has an id, so only the scan's memory keeps it from repeating.
const (
	taskPerItem   = `"action": {"target": "hook"}`
	digestOfItems = `"action": {"digest": {"via": "hook", "to": "lin", "title": "Late", "line": "item {{ item.id }}."}}`
)

// listingScan is the document of a scan over the source "listing". Settings are JSON members.
func listingScan(settings string) string {
	return `{"kind": "Scan", "name": "late", "source": "listing", "key": "id",
		"request": {"path": "/items?page=1", "items": "body.items", "next": "body.next"}, ` + settings + `}`
}

// scanListing defines the source "listing", the target "hook" and the scan "late".
func (c caller) scanListing(l *pagedListing, r *receiver, settings string) {
	c.t.Helper()
	c.target("hook", r.url)
	c.call(http.StatusCreated, "PUT /v1/contacts/lin", `{}`)
	c.call(http.StatusCreated, "PUT /v1/sources/listing", fmt.Sprintf(`{"type": "http", "url": %q}`, l.url))
	c.call(http.StatusCreated, "PUT /v1/scans/late", listingScan(settings))
}

// scanRecord is a run in its documented shape, spelt out here so that a change to wire cannot pass unseen.
type scanRecord struct {
	ID             int64  `json:"id"`
	State          string `json:"state"`
	Coverage       string `json:"coverage"`
	StoppedBecause string `json:"stopped_because"`
	Scanned        int    `json:"scanned"`
	Matched        int    `json:"matched"`
	Created        int    `json:"created"`
	Deduplicated   int    `json:"deduplicated"`
	Failed         int    `json:"failed"`
	Version        int    `json:"version"`
	Incremental    bool   `json:"incremental"`
	Delivery       struct {
		Due       int `json:"due"`
		Open      int `json:"open"`
		Delivered int `json:"delivered"`
	} `json:"delivery"`
}

func (r scanRecord) summary() string {
	return fmt.Sprintf("%s %s: scanned %d, matched %d, created %d, deduplicated %d, failed %d; sent %d of %d",
		r.State, r.Coverage, r.Scanned, r.Matched, r.Created, r.Deduplicated, r.Failed, r.Delivery.Delivered, r.Delivery.Due)
}

func (c caller) scanRecords(scan string) []scanRecord {
	c.t.Helper()
	return list[scanRecord](c, "/v1/scans/"+scan+"/runs?limit=100")
}

// scanSettled waits until the newest run has ended, and all its tasks too.
func (c caller) scanSettled(scan string) (run scanRecord) {
	c.t.Helper()
	eventually(c.t, "the run of "+scan+" to settle", func() bool {
		run = c.scanRecords(scan)[0]
		return (run.State == "delivered" || run.State == "dead") && run.Delivery.Open == 0
	})
	return run
}

// scanOnce starts a run, and waits until it has settled.
func (c caller) scanOnce(scan string) scanRecord {
	c.t.Helper()
	c.call(http.StatusCreated, "POST /v1/scans/"+scan+"/run", "")
	return c.scanSettled(scan)
}

// lateKeys lists the key of each finding of the scan "late", oldest first.
func (c caller) lateKeys() []string {
	c.t.Helper()
	keys := each(list[wire.Finding](c, "/v1/scans/late/findings?limit=4"), func(f wire.Finding) string { return f.Key })
	slices.Reverse(keys)
	return keys
}

// lateBodies returns what a receiver got from the scan "late", in order of arrival.
func (c caller) lateBodies(r *receiver) []string {
	c.t.Helper()
	var got []delivery
	for _, id := range c.taskIDs("scan=late") {
		got = append(got, r.got(id)...)
	}
	slices.SortFunc(got, func(a, b delivery) int { return a.at.Compare(b.at) })
	return each(got, func(d delivery) string { return d.body })
}

func everyListedKey() (keys []string) {
	for id := range 2 * listingPages {
		keys = append(keys, strconv.Itoa(id+1))
	}
	return keys
}

package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"
)

const smallStore = 10_000

// pages times the console on a small store and a large one, whose servers take turns.
func (b *bench) pages(kind storeKind) {
	sizes := [2]int{smallStore, max(b.size(largeStore), 2*smallStore)}
	b.withFilled(kind, sizes[0], func(small *duly) {
		b.withFilled(kind, sizes[1], func(large *duly) { b.comparePages(kind, sizes, [2]*duly{small, large}) })
	})
}

func (b *bench) comparePages(kind storeKind, sizes [2]int, servers [2]*duly) {
	for _, d := range servers {
		d.miss(100)
	}
	fixed := func(place string) func(int) string { return func(int) string { return place } }
	someTask := func(place string) func(int) string {
		return func(n int) string { return place + orderedID(rand.N(n-n/10)) }
	}
	someDay := func(int) string {
		return "/tasks?state=scheduled&target=bench&from=" + time.Now().Add(rand.N(300*24*time.Hour)).UTC().Format(time.RFC3339)
	}
	for _, page := range []struct {
		name, want string
		place      func(n int) string
	}{
		{"Overview", ">bench<", fixed("/")},
		{"Overview of 30 days", ">bench<", fixed("/?period=30d")},
		{"Tasks", `rel="next"`, fixed("/tasks")},
		{"Tasks, filtered", `rel="next"`, someDay},
		{"One task", ">scheduled<", someTask("/task?id=")},
		{"Search", ">scheduled<", someTask("/search?q=")},
		{"Needs attention", ">expired<", fixed("/attention")},
		{"Targets", ">bench<", fixed("/targets")},
		{"One target", ">bench<", fixed("/targets/bench")},
	} {
		var times [2][]float64
		for turn := range 2 * 51 {
			i := turn % 2
			times[i] = append(times[i], servers[i].timePage(page.place(sizes[i]), page.want))
		}
		small := median(times[0])
		large := median(times[1])
		b.table.add(page.name+", ms", kind, figure(small)+", then "+figure(large), atMost(large/small, 2, "× as long"))
	}
}

// miss adds n tasks that have expired.
func (d *duly) miss(n int) {
	task := fmt.Appendf(nil, `{"target": "bench", "at": %q, "expires_after": "1s"},`, time.Now().Add(-time.Minute).Format(time.RFC3339))
	d.admin(http.MethodPost, "/v1/tasks/batch", `{"tasks": [`+string(bytes.TrimSuffix(bytes.Repeat(task, n), []byte(",")))+`]}`, nil)
	for ledger := (struct{ Open int }{n}); ledger.Open > 0; time.Sleep(10 * time.Millisecond) {
		d.admin(http.MethodGet, "/v1/ledger", "", &ledger)
	}
}

// timePage returns how many milliseconds a page took. It must hold some text.
func (d *duly) timePage(place, want string) float64 {
	request := must(http.NewRequest(http.MethodGet, d.url+place, nil))
	request.AddCookie(&http.Cookie{Name: "duly_session", Value: d.token})
	started := time.Now()
	response, err := httpClient.Do(request)
	check(err)
	defer response.Body.Close()
	page := must(io.ReadAll(response.Body))
	took := time.Since(started)
	if response.StatusCode != http.StatusOK || !bytes.Contains(page, []byte(want)) {
		panic(fmt.Sprintf("%s answered %s, or lacks %s", place, response.Status, want))
	}
	return took.Seconds() * 1000
}

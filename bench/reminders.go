package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

const contacts = 1000

// reminding sets each job as a reminder with four steps, the first of which is due when the job is.
type reminding struct{ *duly }

func (b *bench) startReminding(s store) scheduler {
	d := b.startDuly(s)
	documents := []string{`{"kind": "Policy", "name": "bench", "via": "bench", "steps": [{"before": "7d"}, {"before": "3d"}, ` +
		`{"before": "1d"}, {"before": "4h"}]}`}
	for i := range contacts {
		documents = append(documents, fmt.Sprintf(
			`{"kind": "Contact", "name": "p%d", "zone": "Asia/Shanghai", "language": "zh", "addresses": {"email": "p%[1]d@example.com"}}`,
			i))
	}
	d.admin(http.MethodPost, "/v1/apply", `{"documents": [`+strings.Join(documents, ",")+`]}`, nil)
	return reminding{d}
}

func (r reminding) createBatch(jobs []job) error {
	text := append(make([]byte, 0, 400*len(jobs)), `{"reminders":[`...)
	for _, j := range jobs {
		text = fmt.Appendf(text,
			`{"id":%q,"policy":"bench","due_at":%q,"to":["p%d"],"title":"Coupon %d","url":"https://shop.example/c/%[4]d","data":%s},`,
			j.id, j.due.Add(7*24*time.Hour).UTC().Format(time.RFC3339Nano), j.number%contacts, j.number, j.payload())
	}
	var result struct{ Created int }
	err := send(http.MethodPost, r.url+"/v1/reminders/batch", r.token, append(text[:len(text)-1], "]}"...), &result)
	if err == nil && result.Created != len(jobs) {
		return fmt.Errorf("%d of %d were created", result.Created, len(jobs))
	}
	return err
}

func (reminding) allowance() time.Duration { return 300 * time.Microsecond }

// reminders sets many, and has them fall due together. Plain tasks take turns with them.
func (b *bench) reminders(kind storeKind) {
	n := b.size(100_000)
	var set, sent [2][]float64
	var memory float64
	for range b.runs {
		for i, start := range []func(store) scheduler{b.freshDuly, b.startReminding} {
			b.onFreshStore(kind, start, func(s scheduler) float64 {
				b.receiver.expect(expectation{Jobs: n, Signed: true})
				due := time.Now().Add(time.Duration(n)*s.allowance() + time.Second).Truncate(time.Millisecond)
				r, isReminding := s.(reminding)
				if isReminding {
					b.profileFrom(due, r.duly)
				}
				set[i] = append(set[i], load(s, n, func(number int) job { return job{orderedID(number), number, due} }))
				if time.Now().After(due) {
					panic(fmt.Sprintf("%T took too long to create %d jobs; is the machine busy?", s, n))
				}
				sent[i] = append(sent[i], b.receiver.await().rate(n, due))
				if isReminding {
					memory = max(memory, r.peakMemory())
				}
				return 0
			})
		}
	}
	beside := func(rates [2][]float64) (measured string, percent float64) {
		return fmt.Sprintf("%s; plain tasks %s",
			figure(median(rates[1])), figure(median(rates[0]))), 100 * median(rates[1]) / median(rates[0])
	}
	measured, percent := beside(set)
	b.table.add(figure(float64(n))+" four-step reminders in batches, set/s", kind, measured, atLeast(percent, 10, "% of plain"))
	measured, percent = beside(sent)
	b.table.add("Their first steps due at one instant, sent/s", kind, measured, atLeast(percent, 50, "% of plain"),
		atMost(memory, 200, " MB"))
}

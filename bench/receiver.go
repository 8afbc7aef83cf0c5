package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// receiverVariable makes this program the receiver, which is a process of its own for every sender alike.
const receiverVariable = "DULY_BENCH_RECEIVER"

// expectation is what the receiver is to get next.
type expectation struct {
	Jobs   int
	Delay  time.Duration
	Signed bool
}

// arrivals is what it got.
type arrivals struct {
	Faults []string
	// Tenths are the instants, in Unix microseconds, by which each tenth of the jobs had arrived.
	Tenths []int64
	// P50 and P99 are of lateness, in milliseconds.
	P50, P99 float64
}

// tally is the receiver's state.
type tally struct {
	mu sync.Mutex
	expectation
	seen     []bool
	lateness []float64
	arrivals
	complete chan struct{}
}

func serveReceiver() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // until the parent has gone
		os.Exit(0)
	}()
	t := new(tally)
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", t.receive)
	mux.HandleFunc("/expect", t.expect)
	mux.HandleFunc("/await", t.await)
	return http.Serve(listener, mux)
}

func (t *tally) receive(_ http.ResponseWriter, r *http.Request) {
	now := time.Now().UnixMicro()
	// A reminder's message has the job's payload as its data.
	var buffer [2048]byte
	size, _ := io.ReadFull(r.Body, buffer[:max(0, min(r.ContentLength, 2048))])
	body := buffer[max(0, bytes.Index(buffer[:size], []byte(`{"n":"`))):size]
	var number int
	var due int64
	if len(body) >= payloadBytes {
		number, _ = strconv.Atoi(string(body[6:16]))
		due, _ = strconv.ParseInt(string(body[25:41]), 10, 64)
	}
	t.mu.Lock()
	switch {
	case number >= len(t.seen) || due == 0:
		t.Faults = append(t.Faults, "a job that nobody made")
	case t.seen[number]:
		t.Faults = append(t.Faults, "a job came twice")
	case now < due:
		t.Faults = append(t.Faults, fmt.Sprintf("a job came %d µs early", due-now))
	case t.Signed && r.Header.Get("Webhook-Signature") == "":
		t.Faults = append(t.Faults, "a job was not signed")
	}
	if number < len(t.seen) && !t.seen[number] {
		t.seen[number] = true
		t.lateness = append(t.lateness, float64(now-due)/1000)
		if len(t.lateness)*10/t.Jobs > len(t.Tenths) {
			t.Tenths = append(t.Tenths, now)
		}
		if len(t.lateness) == t.Jobs {
			close(t.complete)
		}
	}
	delay := t.Delay
	t.mu.Unlock()
	time.Sleep(delay)
}

func (t *tally) expect(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := json.NewDecoder(r.Body).Decode(&t.expectation); err != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	t.seen = make([]bool, t.Jobs)
	t.lateness = make([]float64, 0, t.Jobs)
	t.arrivals = arrivals{}
	t.complete = make(chan struct{})
}

func (t *tally) await(w http.ResponseWriter, _ *http.Request) {
	t.mu.Lock()
	complete := t.complete
	t.mu.Unlock()
	select {
	case <-complete:
		time.Sleep(100 * time.Millisecond) // for a repeat to show
	case <-time.After(10 * time.Minute):
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lateness) < t.Jobs {
		t.Faults = append(t.Faults, fmt.Sprintf("only %d of %d jobs came", len(t.lateness), t.Jobs))
	}
	t.P50 = median(t.lateness)
	t.P99 = quantile(t.lateness, 0.99)
	_ = json.NewEncoder(w).Encode(t.arrivals)
}

// receiver is the parent's handle on it.
type receiver struct {
	url   string
	stdin io.Closer
}

func startReceiver() *receiver {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), receiverVariable+"=1")
	cmd.Stderr = os.Stderr
	stdin := must(cmd.StdinPipe())
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	return &receiver{"http://" + strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n'))) + "/", stdin}
}

func (r *receiver) stop() { _ = r.stdin.Close() }

func (r *receiver) expect(e expectation) {
	check(send(http.MethodPost, r.url+"expect", "", must(json.Marshal(e)), nil))
}

// await returns once every job has arrived, once and not early.
func (r *receiver) await() (got arrivals) {
	check(send(http.MethodGet, r.url+"await", "", nil, &got))
	if len(got.Faults) > 0 {
		panic(fmt.Sprint(len(got.Faults), " faults: ", slices.Compact(got.Faults[:min(5, len(got.Faults))])))
	}
	return got
}

// rate is how many jobs came each second, from a start to the last.
func (a arrivals) rate(jobs int, start time.Time) float64 {
	return float64(jobs) / time.UnixMicro(a.Tenths[9]).Sub(start).Seconds()
}

// ratesByTenth is rate for each tenth of the jobs.
func (a arrivals) ratesByTenth(jobs int, start time.Time) (rates []float64) {
	for _, end := range a.Tenths {
		rates = append(rates, float64(jobs)/10/time.UnixMicro(end).Sub(start).Seconds())
		start = time.UnixMicro(end)
	}
	return rates
}

package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

// receiver stands for the user's own service. It checks signatures with the reference library.
type receiver struct {
	url    string
	key    *webhooks.Webhook
	server *http.Server

	mu   sync.Mutex
	out  io.Writer
	seen sync.Map // what is to happen only once, and has
}

// part is what a sample's payload asks of the receiver.
type part struct {
	Demo string `json:"demo"`
}

func startReceiver(ctx context.Context, signingKey string, out io.Writer) (*receiver, error) {
	key, err := webhooks.NewWebhook(signingKey)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &receiver{url: "http://" + listener.Addr().String(), key: key, out: out}
	mux := http.NewServeMux()
	mux.HandleFunc("/still-booked", r.guard)
	serveSources(mux, time.Now())
	mux.HandleFunc("/", r.receive)
	r.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Second}
	go func() { _ = r.server.Serve(listener) }() // until close
	return r, nil
}

func (r *receiver) close() { _ = r.server.Close() }

func (r *receiver) isFirst(of string) bool {
	_, again := r.seen.LoadOrStore(of, true)
	return !again
}

func (r *receiver) print(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = io.WriteString(r.out, text)
}

func (r *receiver) report(id, format string, args ...any) {
	r.print(fmt.Sprintf("%s UTC  %-12s %s\n", time.Now().UTC().Format("15:04:05.000"), id, target.Printable(fmt.Sprintf(format, args...))))
}

func (r *receiver) guard(w http.ResponseWriter, request *http.Request) {
	var task struct {
		ID      string `json:"id"`
		Payload part   `json:"payload"`
	}
	_ = json.UnmarshalRead(request.Body, &task) // a payload of another shape plays no part
	answer := wire.GuardAnswer{Proceed: new(task.Payload.Demo != "guest has left")}
	if !*answer.Proceed {
		answer.Reason = "the guest has left"
		r.report(task.ID, "is due, but its guard says that %s, so it is skipped", answer.Reason)
	}
	_ = json.MarshalWrite(w, answer)
}

func (r *receiver) receive(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil || r.key.Verify(body, request.Header) != nil {
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}
	id, _ := url.PathUnescape(request.Header.Get("Duly-Task-Id"))
	due, _ := time.Parse(time.RFC3339, request.Header.Get("Duly-Due-At"))
	if schedule := request.Header.Get("Duly-Schedule"); schedule != "" {
		r.answerRun(w, schedule)
		return
	}
	var m wire.Message
	_ = json.Unmarshal(body, &m) // as above
	switch request.URL.Path {
	case "/sms":
		if m.Reminder == missedReminder && r.isFirst(m.Reminder) {
			r.report(m.Reminder, "is refused by the SMS gateway, so it is dead until someone replays it")
			http.Error(w, "the account had run out of credit; it has since been topped up", http.StatusBadRequest)
		} else {
			r.report(cmp.Or(m.Reminder, id), "is texted to %s: %s %s", m.To, m.Title, m.Link)
		}
		return
	case "/quiet/close-order", "/quiet/to-dos": // these would bury the reader's own tasks
		return
	case "/on-call":
		r.report("an alert", "is sent to %s: %s %s", m.To, m.Title, m.URL)
		return
	}
	var p part
	_ = json.Unmarshal(body, &p) // as above

	if (p.Demo == "fail once" || p.Demo == "refuse once") && r.isFirst(request.Header.Get("Webhook-Id")) {
		r.turnAway(w, id, p)
		return
	}
	r.report(id, "arrived %s after its due time, signature verified: %s", time.Since(due).Round(time.Millisecond), body)
	_, _ = io.WriteString(w, `{"confirmed": true}`)
}

// answerRun prints only a schedule's first run, since the rest would bury the reader's own tasks.
func (r *receiver) answerRun(w http.ResponseWriter, schedule string) {
	if r.isFirst(schedule) {
		r.report(schedule, "ran on its schedule; its later runs are not printed here")
	}
	_, _ = fmt.Fprintf(w, `{"free_tables": %d}`, rand.N(12))
}

func (r *receiver) turnAway(w http.ResponseWriter, id string, p part) {
	if p.Demo == "fail once" {
		r.report(id, "is answered with 500, so Duly will try again")
		http.Error(w, "the kitchen is busy", http.StatusInternalServerError)
		return
	}
	r.report(id, "is refused with 422, so it is dead until someone replays it")
	http.Error(w, "no such table", http.StatusUnprocessableEntity)
}

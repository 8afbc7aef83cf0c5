package dispatch

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/duly-scheduler/duly/internal/connector/target/email"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// unlistedBut answers every task but good with a code that is in no table.
func (w *world) unlistedBut(good string, kind wire.Outcome) {
	w.answerFully(func(d target.Delivery) target.Outcome {
		if d.TaskID == good {
			return target.Outcome{Kind: wire.OutcomeAccepted}
		}
		return target.Outcome{Kind: kind, Detail: i18n.Verbatim("code 7"), TaskOnly: true, Unlisted: true}
	})
}

// afterEach is after, so many times.
func (w *world) afterEach(times int, d time.Duration) {
	for range times {
		w.after(d)
	}
}

func TestAnUnlistedFaultOfEveryTaskLosesNone(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"retry": {"attempts": 3}`)
		w.unlistedBut("", wire.OutcomeFailed)
		w.AddMany("t", "a", 12)
		w.afterEach(6, time.Hour)
		w.always(wire.OutcomeAccepted)
		w.after(suspectGap)
		for i := range 12 {
			w.Expect(fmt.Sprint("a", i), wire.Delivered)
		}
	})
}

func TestUnlistedRefusalsStopBeingFinalOnceEveryTaskGetsOne(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t")
		w.unlistedBut("", wire.OutcomeRefused)
		w.AddMany("t", "a", tripAfter)
		w.after(0)
		w.Expect("a0", wire.Dead)
		w.AddMany("t", "b", 1)
		w.afterEach(2, time.Hour)
		w.always(wire.OutcomeAccepted)
		w.after(suspectGap)
		w.Expect("b0", wire.Delivered)
	})
}

func TestTasksWithAnUnlistedFaultEndOnceAnotherGetsThrough(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("t", `"retry": {"attempts": 2}`)
		w.unlistedBut("good", wire.OutcomeFailed)
		w.AddMany("t", "a", 12)
		w.afterEach(3, time.Minute)
		w.Add(wire.NewTask{ID: "good", Target: "t"})
		w.after(0)
		w.Expect("good", wire.Delivered)
		w.after(suspectGap)
		for i := range 12 {
			w.Expect(fmt.Sprint("a", i), wire.Dead)
		}
	})
}

// mailServer is a real SMTP server that turns every message down while it has a reply for that.
type mailServer struct {
	reply    atomic.Pointer[smtp.SMTPError]
	received atomic.Int32
}

func (*mailServer) Reset()                               {}
func (*mailServer) Logout() error                        { return nil }
func (*mailServer) Mail(string, *smtp.MailOptions) error { return nil }
func (*mailServer) Rcpt(string, *smtp.RcptOptions) error { return nil }

func (m *mailServer) Data(io.Reader) error {
	if reply := m.reply.Load(); reply != nil {
		return reply
	}
	m.received.Add(1)
	return nil
}

// mailThrough passes each send to such a server.
func (w *world) mailThrough(reply *smtp.SMTPError) *mailServer {
	m := new(mailServer)
	m.reply.Store(reply)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.Must(err)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return m, nil }))
	go func() { _ = server.Serve(listener) }()
	w.T.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	settings := email.Settings{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: email.None, From: "duly@example.com"}
	sender, err := settings.Open(new(secret.Scrubber))
	w.Must(err)
	w.T.Cleanup(sender.Close)
	w.answerFully(func(d target.Delivery) target.Outcome {
		d.Payload = []byte(`{"title": "Hello", "to": "ann@example.org"}`)
		return sender.Send(w.T.Context(), d)
	})
	return m
}

func TestFourteenMessagesOutlastGmailsDailyQuota(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Define("mail", `"idempotent": false, "concurrency": 3, "retry": {"attempts": 1}`)
		server := w.mailThrough(&smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 4, 5},
			Message: "Daily user sending limit exceeded."})
		w.AddMany("mail", "m", 14)
		w.after(0)
		w.afterEach(24, time.Hour)
		if len(w.sent) > 3+24 {
			t.Errorf("the server was tried %d times", len(w.sent))
		}
		server.reply.Store(nil)
		w.after(16 * time.Minute)
		if delivered := w.Ledger().Delivered; delivered != 14 || server.received.Load() != 14 {
			t.Errorf("%d are delivered, and the server has %d", delivered, server.received.Load())
		}
	})
}

func TestAFullMailboxIsGivenHoursAndHoldsUpNobodyElse(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("mail", `"idempotent": false`)
		server := w.mailThrough(&smtp.SMTPError{Code: 552, EnhancedCode: smtp.EnhancedCode{5, 2, 2}, Message: "Mailbox full"})
		w.AddMany("mail", "full", 12)
		w.afterEach(10, 5*time.Minute)
		w.expectSent(12)
		server.reply.Store(nil)
		w.AddMany("mail", "other", 1)
		w.after(0)
		w.Expect("other0", wire.Delivered)
		w.after(time.Hour)
		w.Expect("full0", wire.Delivered)
	})
}

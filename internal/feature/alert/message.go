package alert

import (
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxDescribed is how many subjects a message's text describes, so that it fits a chat's limits.
	maxDescribed = 3
	// maxListed is how many subjects a message's JSON lists.
	maxListed = 100
)

// message words firings that are all firing or all cleared.
func (s *Service) message(w *watch, due []firing) wire.AlertMessage {
	v := w.voice()
	m := s.envelope(w, wire.AlertFiring)
	// The list is for programs, and is in English whatever the language of the text.
	for _, f := range due[:min(len(due), maxListed)] {
		m.Firings = append(m.Firings, s.show(w, f, i18n.English))
	}
	about := v.Subject(due[0].Subject)
	if len(due) == 1 {
		m.URL = m.Firings[0].Link
	} else {
		about = v.Say("alert|%s and %d more", about, len(due)-1)
	}
	if due[0].isCleared() {
		m.State = wire.AlertCleared
		m.Title = v.Say("[Cleared] %s: %s", w.label(), about)
	} else {
		m.Title = v.Say("[Firing] %s: %s", w.label(), about)
	}
	m.Body = s.body(w, due, m)
	return m
}

// body is the text of a message that has its state, its URL and its list of firings.
func (s *Service) body(w *watch, due []firing, m wire.AlertMessage) string {
	v := w.voice()
	var lines []string
	for _, f := range due[:min(len(due), maxDescribed)] {
		shown := s.show(w, f, v.Language)
		if f.isCleared() {
			lasted := v.Span(time.Duration(f.ClearedAt-f.Since) * time.Millisecond)
			lines = append(lines, v.Say("Cleared after %s. It was: %s", lasted, v.Describe(shown)))
			continue
		}
		lines = append(lines, v.Describe(shown), v.Say("alert|Since: %s", v.when(shown.Since)))
		if shown.Link != m.URL {
			lines = append(lines, v.Say("alert|See: %s", shown.Link))
		}
		if shown.Command != "" {
			lines = append(lines, v.Say("alert|Next: %s", shown.Command))
		}
	}
	if len(due) > maxDescribed {
		lines = append(lines, v.Say("alert|And %d more.", len(due)-maxDescribed))
	}
	if w.Owner != "" {
		lines = append(lines, v.Say("Owner: %s", w.Owner))
	}
	if m.State == wire.AlertFiring {
		lines = append(lines, v.Say("Runbook: %s", m.Firings[0].Runbook), w.repetition(v))
	}
	return strings.Join(lines, "\n")
}

func (w *watch) repetition(v Voice) string {
	every := v.Span(time.Duration(w.repeat) * time.Millisecond)
	if w.Metric == wire.MetricStoreDown {
		return v.Say("This repeats every %s until the store is back.", every)
	}
	// English only: it is a command.
	acknowledge := command(w.Namespace, "alert ack "+w.Name)
	return v.Say("This repeats every %s until: %s", every, acknowledge)
}

func (s *Service) testMessage(w *watch) wire.AlertMessage {
	v := w.voice()
	m := s.envelope(w, wire.AlertTest)
	m.Title = v.Say("alert|[Test] %s", w.label())
	m.Body = v.Say("Nothing is wrong. Duly's alerts reach you by this route.")
	return m
}

// envelope is a message without its words. Its URL leads to the overview.
func (s *Service) envelope(w *watch, state string) wire.AlertMessage {
	return wire.AlertMessage{
		Message: wire.Message{
			To:        w.To,
			Addresses: w.contact.Addresses,
			Language:  string(w.voice().Language),
			URL:       s.link(w.Namespace, "/", nil),
		},
		Alert:     w.Name,
		Namespace: w.Namespace,
		State:     state,
		Firings:   []wire.Firing{},
	}
}

// label begins with the product's name, which a chat robot's keyword rule can then require.
func (w *watch) label() string {
	if w.Namespace == wire.DefaultNamespace {
		return "Duly " + w.Name
	}
	return "Duly " + w.Namespace + "/" + w.Name
}

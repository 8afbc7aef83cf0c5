package reminder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxMessages bounds what a policy sends one person for one reminder, repeats included.
	maxMessages = 100
	maxOffset   = 10 * 366 * day
	day         = 24 * time.Hour
)

// policy is one version of a policy, with its defaults filled in.
type policy struct {
	*catalog.Definition
	Spec
	// unusable is why this node cannot read it.
	unusable          error
	steps             []policyStep
	quiet             quietHours
	unreadFor, window time.Duration
}

// policyStep is a StepSpec, read.
type policyStep struct {
	name, via string
	// offset is from the due time: up to 0 for a step before it.
	offset, every time.Duration
	overdue       bool
	times         int
	at            *timeOfDay
	escalate      bool
	title, body   *expr.Template
}

func compilePolicy(d *catalog.Definition) *policy {
	p := &policy{Definition: d}
	if p.unusable = strictjson.Decode(d.Document, &p.Spec); p.unusable != nil {
		return p
	}
	var r field.Reader
	var err error
	if p.QuietHours != "" {
		p.quiet, err = parseQuietHours(p.QuietHours)
		r.Check("quiet_hours", err)
	}
	r.Check("priority", field.OneOf(p.Priority, wire.High, wire.Normal, wire.Low))
	if p.Fallback != nil {
		if p.unreadFor = r.Duration("fallback.unread_for", p.Fallback.UnreadFor, time.Millisecond); p.Fallback.Via == "" {
			r.Fail("fallback.via", "is required; name the target of the other channel")
		}
	}
	if p.Digest != nil {
		if p.window = r.Duration("digest.window", p.Digest.Window, time.Millisecond); p.Digest.Window == "" || p.window > day {
			r.Fail("digest.window", "must be given, and be a day at most; try 5m")
		}
	}
	p.readSteps(&r)
	p.unusable = r.Err()
	return p
}

// readSteps puts the end of a snooze at 0, and the policy's own from 1.
func (p *policy) readSteps(r *field.Reader) {
	common := policyStep{name: "after a snooze", via: cmp.Or(p.Via, inbox.Name), times: 1,
		title: r.Template("title", p.Title, templateVariables), body: r.Template("body", p.Body, templateVariables)}
	p.steps = []policyStep{common}
	messages := 0
	for i, spec := range p.Steps[:min(len(p.Steps), maxMessages+1)] {
		prefix := fmt.Sprintf("steps[%d].", i)
		s := readStep(r, prefix, spec, common)
		if s.at != nil && p.quiet.contains(*s.at) {
			r.Fail(prefix+"at", "lies in the quiet hours, %s; change one of the two", p.QuietHours)
		}
		if same := slices.IndexFunc(p.steps[1:], s.sameTime); same >= 0 && r.Err() == nil {
			r.Fail(strings.TrimSuffix(prefix, "."), "has the time of steps[%d]; a step has one channel, so give the other as the fallback", same)
		}
		p.steps, messages = append(p.steps, s), messages+s.times
	}
	if messages < 1 || messages > maxMessages {
		r.Fail("steps", "must send from 1 to %d messages, repeats included; one step is like {before: 1d}", maxMessages)
	}
}

func readStep(r *field.Reader, prefix string, spec StepSpec, common policyStep) policyStep {
	s := policyStep{
		name: "before " + string(spec.Before), via: cmp.Or(spec.Via, common.via), overdue: spec.Overdue != "", escalate: spec.Escalate,
		offset: r.Duration(prefix+"overdue", spec.Overdue, 0) - r.Duration(prefix+"before", spec.Before, 0),
		every:  r.Duration(prefix+"every", spec.Every, time.Millisecond), times: max(1, r.Count(prefix+"times", spec.Times, maxMessages)),
		title: cmp.Or(r.Template(prefix+"title", spec.Title, templateVariables), common.title),
		body:  cmp.Or(r.Template(prefix+"body", spec.Body, templateVariables), common.body),
	}
	if s.overdue {
		s.name = "overdue " + string(spec.Overdue)
	}
	if spec.At != "" {
		at, err := parseTimeOfDay(spec.At)
		r.Check(prefix+"at", err)
		s.at, s.name = &at, s.name+" at "+spec.At
	}
	switch {
	case s.overdue == (spec.Before != ""):
		r.Fail(prefix+"before", "give either before or overdue, such as 1d")
	case !s.overdue && (spec.Every != "" || spec.Times != nil):
		r.Fail(prefix+"every", "only an overdue step repeats; write each step before the due time on its own")
	case spec.Every != "" && spec.Times == nil:
		r.Fail(prefix+"times", "is required with every; say how often it is sent in all")
	case spec.Every == "" && s.times > 1:
		r.Fail(prefix+"every", "is required with times; say how far apart the repeats are")
	case s.at != nil && s.every%day != 0:
		r.Fail(prefix+"every", "must be whole days in a step that has a time of day; change it, or remove at")
	case s.offset.Abs() > maxOffset || s.every > maxOffset/time.Duration(s.times):
		r.Fail(strings.TrimSuffix(prefix, "."), "lies more than ten years from the due time; check its units")
	}
	return s
}

func (s policyStep) sameTime(other policyStep) bool {
	return s.offset == other.offset && s.overdue == other.overdue && (s.at == other.at || (s.at != nil && other.at != nil && *s.at == *other.at))
}

// step returns the one with a number, or that of a snooze if this node cannot tell.
func (p *policy) step(number int) policyStep {
	if number < len(p.steps) {
		return p.steps[number]
	}
	return policyStep{}
}

func (p *policy) tracks() bool { return p.Tracking == nil || *p.Tracking }

// needsZone reports whether its times depend on the recipient's clock.
func (p *policy) needsZone() bool {
	return p.QuietHours != "" || p.Calendar != "" || slices.ContainsFunc(p.steps, func(s policyStep) bool { return s.at != nil })
}

package reminder

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxMessages bounds what a policy sends one person for one reminder, repeats included.
	maxMessages = 100
	maxOffset   = 10 * 366 * day
	day         = 24 * time.Hour
)

// policy is one version of a policy, parsed and with its defaults filled in.
type policy struct {
	*catalog.Definition
	Spec
	// unusable says why this node cannot read it, or is nil.
	unusable error
	// steps has the message at the end of a snooze at 0, and the policy's own steps from 1.
	steps []policyStep
	quiet quietHours
	// unreadFor is that of the fallback, and window that of the digest. Each is 0 if there is none.
	unreadFor, window time.Duration
}

// policyStep is a parsed StepSpec.
type policyStep struct {
	// name is what the funnel calls it.
	name i18n.Text
	via  string
	// offset is from the due time. It is negative or 0 for a step before that.
	offset  time.Duration
	overdue bool
	// It is sent this many times in all, every so often.
	times int
	every time.Duration
	// at is nil if it has no time of day.
	at          *timeOfDay
	escalate    bool
	title, body *expr.Template
}

// compilePolicy parses a policy's definition. What is wrong with it goes in unusable.
func compilePolicy(d *catalog.Definition) *policy {
	p := &policy{Definition: d}
	if err := strictjson.Decode(d.Document, &p.Spec); err != nil {
		p.unusable = err
		return p
	}
	var r field.Reader
	if p.QuietHours != "" {
		quiet, err := parseQuietHours(p.QuietHours)
		r.Check("quiet_hours", err)
		p.quiet = quiet
	}
	r.Check("priority", field.OneOf(p.Priority, wire.High, wire.Normal, wire.Low))
	if p.Fallback != nil {
		p.unreadFor = r.Duration("fallback.unread_for", p.Fallback.UnreadFor, time.Millisecond)
		if p.Fallback.Via == "" {
			r.Fail("fallback.via", "is required; name the target of the other channel")
		}
	}
	if p.Digest != nil {
		p.window = r.Duration("digest.window", p.Digest.Window, time.Millisecond)
		if p.Digest.Window == "" || p.window > day {
			r.Fail("digest.window", "must be given, and be a day at most; try 5m")
		}
	}
	p.readSteps(&r)
	p.unusable = r.Err()
	return p
}

func (p *policy) readSteps(r *field.Reader) {
	// The end of a snooze has the policy's own settings, which are also the defaults of every other step.
	defaults := policyStep{
		name:  i18n.Say("after a snooze"),
		via:   cmp.Or(p.Via, inbox.Name),
		times: 1,
		title: r.Template("title", p.Title, templateVariables),
		body:  r.Template("body", p.Body, templateVariables),
	}
	p.steps = []policyStep{defaults}
	messages := 0
	// One step over the limit is enough to refuse the policy.
	specs := p.Steps[:min(len(p.Steps), maxMessages+1)]
	for i, spec := range specs {
		path := fmt.Sprintf("steps[%d]", i)
		s := readStep(r, path, spec, defaults)
		checkStep(r, path, spec, s)
		if s.at != nil && p.quiet.contains(*s.at) {
			r.Fail(path+".at", "lies in the quiet hours, %s; change one of the two", p.QuietHours)
		}
		if same := slices.IndexFunc(p.steps[1:], s.sameTime); same >= 0 && r.Err() == nil {
			r.Fail(path, "has the time of steps[%d]; a step has one channel, so give the other as the fallback", same)
		}
		p.steps = append(p.steps, s)
		messages += s.times
	}
	if messages < 1 || messages > maxMessages {
		r.Fail("steps", "must send from 1 to %d messages, repeats included; one step is like {before: 1d}", maxMessages)
	}
}

func readStep(r *field.Reader, path string, spec StepSpec, defaults policyStep) policyStep {
	after := r.Duration(path+".overdue", spec.Overdue, 0)
	before := r.Duration(path+".before", spec.Before, 0)
	s := policyStep{
		name:     stepName(spec),
		via:      cmp.Or(spec.Via, defaults.via),
		offset:   after - before,
		overdue:  spec.Overdue != "",
		every:    r.Duration(path+".every", spec.Every, time.Millisecond),
		times:    max(1, r.Count(path+".times", spec.Times, maxMessages)),
		escalate: spec.Escalate,
		title:    cmp.Or(r.Template(path+".title", spec.Title, templateVariables), defaults.title),
		body:     cmp.Or(r.Template(path+".body", spec.Body, templateVariables), defaults.body),
	}
	if spec.At != "" {
		at, err := parseTimeOfDay(spec.At)
		r.Check(path+".at", err)
		s.at = &at
	}
	return s
}

func stepName(spec StepSpec) i18n.Text {
	switch {
	case spec.Overdue != "" && spec.At != "":
		return i18n.Say("step|overdue %s at %s", spec.Overdue, spec.At)
	case spec.Overdue != "":
		return i18n.Say("step|overdue %s", spec.Overdue)
	case spec.At != "":
		return i18n.Say("step|before %s at %s", spec.Before, spec.At)
	}
	return i18n.Say("step|before %s", spec.Before)
}

// checkStep notes the first way in which a step's fields do not go together.
func checkStep(r *field.Reader, path string, spec StepSpec, s policyStep) {
	hasBefore := spec.Before != ""
	switch {
	case hasBefore == s.overdue:
		r.Fail(path+".before", "give either before or overdue, such as 1d")
	case hasBefore && (spec.Every != "" || spec.Times != nil):
		r.Fail(path+".every", "only an overdue step repeats; write each step before the due time on its own")
	case spec.Every != "" && spec.Times == nil:
		r.Fail(path+".times", "is required with every; say how often it is sent in all")
	case spec.Every == "" && s.times > 1:
		r.Fail(path+".every", "is required with times; say how far apart the repeats are")
	case s.at != nil && s.every%day != 0:
		r.Fail(path+".every", "must be whole days in a step that has a time of day; change it, or remove at")
	case s.offset.Abs() > maxOffset || s.every > maxOffset/time.Duration(s.times):
		r.Fail(path, "lies more than ten years from the due time; check its units")
	}
}

func (s policyStep) sameTime(other policyStep) bool { return s.timing(0) == other.timing(0) }

func (s policyStep) isAtDueTime() bool { return !s.overdue && s.offset == 0 && s.at == nil }

// step returns the step with a number. It returns an empty step if this node cannot read the policy.
func (p *policy) step(number int) policyStep {
	if number < len(p.steps) {
		return p.steps[number]
	}
	return policyStep{}
}

// tracks reports whether reads and clicks are recorded.
func (p *policy) tracks() bool { return p.Tracking == nil || *p.Tracking }

// needsZone reports whether its times depend on the recipient's clock.
func (p *policy) needsZone() bool {
	return p.QuietHours != "" || p.Calendar != "" || slices.ContainsFunc(p.steps, func(s policyStep) bool { return s.at != nil })
}

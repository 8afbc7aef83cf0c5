package reminder

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

const (
	// maxSteps bounds one reminder's messages, over all its recipients.
	maxSteps = 2000
	// fallbackLead is how long before the due time a fallback without unread_for takes the place of a message that is still waiting.
	fallbackLead = 30 * time.Minute
)

// plan holds all of a reminder's steps under one version of its policy.
type plan struct {
	*policy
	recipients []recipientPlan
	// messages counts the steps of all recipients.
	messages int
	// shape is a hash that differs between plans that would send anything differently. It is stored.
	shape int64
}

// recipientPlan holds one person's steps.
type recipientPlan struct {
	recipient
	hours     allowedHours
	steps     []plannedStep
	addresses map[string]string
}

// planFor plans a reminder's steps for each of its people, whatever the time is now. It writes nothing.
func (w *work) planFor(p *policy, dueAt int64, c *content, known contacts) (*plan, error) {
	if p.unusable != nil {
		return nil, problem.Field("policy", "cannot be used by this node: %s", p.unusable)
	}
	days, err := w.calendars.Find(p.Namespace, p.Calendar)
	if err != nil {
		// A failure of the store is not the caller's fault.
		if err := w.tx.Flush(); err != nil {
			return nil, err
		}
		return nil, problem.Field("policy", "its calendar cannot be used: %s", err)
	}
	planned := &plan{policy: p}
	for i, to := range c.everyone() {
		zone, err := zoneFor(p, c, to, known)
		if err != nil {
			return nil, problem.Field(c.fieldOf(i), "%s", err)
		}
		hours := allowedHours{zone, p.quiet, days}
		onlyEscalated := i >= len(c.To)
		steps := p.planSteps(dueAt, hours, onlyEscalated)
		planned.messages += len(steps)
		if planned.messages > maxSteps {
			return nil, problem.Field("to", "would get more than %d messages in all; set a reminder for each group", maxSteps)
		}
		planned.recipients = append(planned.recipients, recipientPlan{to, hours, steps, known.of(to).Addresses})
	}
	planned.shape = planned.hash()
	return planned, nil
}

// hash works out the plan's shape. It is compared with stored ones, so what goes into it must not change.
func (p *plan) hash() int64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, p.ID, p.Version)
	for _, to := range p.recipients {
		_, _ = fmt.Fprintf(hash, " %q %s %s", to.Name, p.digestGroup(to.recipient), to.hours.zone)
		for _, step := range to.steps {
			_, _ = fmt.Fprint(hash, " ", step.at)
		}
	}
	return int64(hash.Sum64())
}

// zoneFor returns the zone in which a person's steps are planned: their own, or else the reminder's.
func zoneFor(p *policy, c *content, to recipient, known contacts) (*time.Location, error) {
	contact := known.of(to)
	if contact == nil {
		return nil, i18n.Errorf("there is no contact %s; define it, or describe the person here as an object", problem.Quote(to.Name))
	}
	name := cmp.Or(contact.Zone, c.Zone)
	if name == "" && p.needsZone() {
		return nil, i18n.Errorf("%s has no zone, and the policy has times of day, quiet hours or a calendar; "+
			"give the contact or the reminder a zone", problem.Quote(to.Name))
	}
	return timeparse.Zone(cmp.Or(name, "UTC"))
}

// hoursOf returns the allowed hours for decisions after planning. Those keep to the quiet hours, but do not wait for a working day.
func (p *policy) hoursOf(step *taskStep) allowedHours {
	zone, err := timeparse.Zone(step.Zone)
	if err != nil {
		zone = time.UTC
	}
	return allowedHours{zone: zone, quiet: p.quiet}
}

// makeTasks adds the tasks of a reminder's newest plan, and records them in its histories. A new reminder needs no histories.
func (w *work) makeTasks(r *reminder, p *plan) error {
	lines, err := w.linesOf(w.tx, p.policy)
	if err != nil {
		return err
	}
	var number int64
	for _, to := range p.recipients {
		past := r.Histories[to.Name]
		fitted := fit(slices.Clone(to.steps), r.dueAt, w.tx.Now(), to.hours, past, r.People[to.Name].SnoozedUntil)
		for _, planned := range fitted {
			if check := w.dryRunChecks[r.id]; check != nil {
				noteLate(check, to, planned, w.tx.Now())
			}
			step := p.taskStep(r, to, planned, lines)
			step.Number = number
			number++
			terms := task.Terms{Group: p.digestGroup(to.recipient), Origin: planned.originalAt, Data: dataFor(step)}
			sendAt, expiresAt := p.sendWindow(planned, r.dueAt, to.hours)
			ending := task.Ending{End: planned.end, Reason: planned.reason}
			if err := w.addTask(r, p.policy, terms, p.steps[planned.number].via, sendAt, expiresAt, ending); err != nil {
				return err
			}
		}
		if r.Histories != nil {
			past.notePlanned(fitted, r.dueAt)
			r.Histories[to.Name] = past
		}
	}
	return nil
}

// taskStep returns what a planned step's task keeps, without its Number.
func (p *plan) taskStep(r *reminder, to recipientPlan, planned plannedStep, lines *funnelLines) *taskStep {
	step := &taskStep{
		Reminder: r.seq,
		ID:       r.id,
		Plan:     r.plan,
		Step:     planned.number,
		Version:  p.Version,
		At:       planned.at,
		Until:    planned.expiresAt,
		To:       to.Name,
		Zone:     to.hours.zone.String(),
	}
	if p.steps[planned.number].times > 1 {
		step.Repeat = planned.slot - p.firstSlot(planned.number) + 1
	}
	if line := lines.ofStep[planned.number]; line != planned.number {
		step.Line = line
	}
	return step
}

// sendWindow returns when a step's first message is due, and when it expires.
// The message waits for a digest's window. It expires early enough for a fallback to replace it before the due time.
// Each of those two takes at most half of the time that is left.
func (p *policy) sendWindow(s plannedStep, due int64, hours allowedHours) (sendAt, expiresAt int64) {
	sendAt = s.at
	expiresAt = s.expiresAt
	if !s.isToBeSent() {
		return sendAt, expiresAt
	}
	afterWindow := s.at + min(p.window.Milliseconds(), (s.expiresAt-s.at)/2)
	if afterWindow > s.at && hours.nextAllowed(afterWindow) == afterWindow {
		sendAt = afterWindow
	}
	isLastWarning := s.at <= due && s.expiresAt >= due
	if p.Fallback != nil && isLastWarning {
		lead := cmp.Or(p.unreadFor, fallbackLead)
		expiresAt -= min(lead.Milliseconds(), (s.expiresAt-sendAt)/2)
	}
	return sendAt, expiresAt
}

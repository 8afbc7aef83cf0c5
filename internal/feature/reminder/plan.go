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

// plan is a reminder's ladders under one version of its policy.
type plan struct {
	*policy
	recipients []recipientPlan
	messages   int
	// shape differs between plans that would send anything differently.
	shape int64
}

// recipientPlan is one person's ladder.
type recipientPlan struct {
	recipient
	hours     allowedHours
	steps     []plannedStep
	addresses map[string]string
}

func (w *work) planFor(p *policy, dueAt int64, c *content, known contacts) (*plan, error) {
	if p.unusable != nil {
		return nil, problem.Field("policy", "cannot be used by this node: %s", p.unusable)
	}
	days, err := w.calendars.Find(p.Namespace, p.Calendar)
	if err != nil {
		return nil, problem.Join(w.tx.Flush(), problem.Field("policy", "its calendar cannot be used: %s", err))
	}
	planned := &plan{policy: p}
	shape := fnv.New64a()
	_, _ = fmt.Fprint(shape, p.ID, p.Version)
	for i, to := range c.everyone() {
		onlyEscalated := i >= len(c.To)
		zone, err := zoneFor(p, c, to, known)
		if err != nil && onlyEscalated {
			return nil, problem.Field(fmt.Sprintf("escalate_to[%d]", i-len(c.To)), "%s", err)
		} else if err != nil {
			return nil, problem.Field(fmt.Sprintf("to[%d]", i), "%s", err)
		}
		h := allowedHours{zone, p.quiet, days}
		steps := p.planSteps(dueAt, h, onlyEscalated)
		if planned.messages += len(steps); planned.messages > maxSteps {
			return nil, problem.Field("to", "would get more than %d messages in all; set a reminder for each group", maxSteps)
		}
		planned.recipients = append(planned.recipients, recipientPlan{to, h, steps, known.of(to).Addresses})
		_, _ = fmt.Fprintf(shape, " %q %s %s", to.Name, p.digestGroup(to), zone)
		for _, r := range steps {
			_, _ = fmt.Fprint(shape, " ", r.at)
		}
	}
	planned.shape = int64(shape.Sum64())
	return planned, nil
}

func zoneFor(p *policy, c *content, to recipient, known contacts) (*time.Location, error) {
	contact := known.of(to)
	if contact == nil {
		return nil, fmt.Errorf("there is no contact %s; define it, or describe the person here as an object", problem.Quote(to.Name))
	}
	name := cmp.Or(contact.Zone, c.Zone)
	if name == "" && p.needsZone() {
		return nil, fmt.Errorf("%s has no zone, and the policy has times of day, quiet hours or a calendar; give the contact or the reminder a zone", problem.Quote(to.Name))
	}
	return timeparse.Zone(cmp.Or(name, "UTC"))
}

// hoursOf gives the hours for what is decided after planning, which keeps to quiet hours but waits for no working day.
func (p *policy) hoursOf(r *taskStep) allowedHours {
	zone, err := timeparse.Zone(r.Zone)
	if err != nil {
		zone = time.UTC
	}
	return allowedHours{zone: zone, quiet: p.quiet}
}

// makeTasks gathers the tasks of a reminder's newest plan, and notes them in its histories. A new reminder has none, and needs none.
func (w *work) makeTasks(r *reminder, p *plan) error {
	funnel, err := w.linesOf(w.tx, p.policy)
	if err != nil {
		return err
	}
	var number int64
	for _, c := range p.recipients {
		past := r.Histories[c.Name]
		fitted := fit(slices.Clone(c.steps), r.dueAt, w.tx.Now(), c.hours, past, r.People[c.Name].SnoozedUntil)
		for _, planned := range fitted {
			if item := w.dryRunChecks[r.id]; item != nil {
				noteLate(item, c, planned, w.tx.Now())
			}
			step := &taskStep{
				Reminder: r.seq, ID: r.id, Plan: r.plan, Number: number, Step: planned.number, Version: p.Version,
				At: planned.at, Until: planned.expiresAt, To: c.Name, Zone: c.hours.zone.String(),
			}
			terms := task.Terms{Group: p.digestGroup(c.recipient), Origin: planned.originalAt, Data: dataFor(step)}
			if p.steps[planned.number].times > 1 {
				step.Repeat = planned.slot - p.firstSlot(planned.number) + 1
			}
			if line := funnel.ofStep[planned.number]; line != planned.number {
				step.Line = line
			}
			number++
			sendAt, expiresAt := p.sendWindow(planned, r.dueAt, c.hours)
			ending := task.Ending{End: planned.end, Reason: i18n.TODO(planned.reason)}
			if err := w.addTask(r, p.policy, terms, p.steps[planned.number].via, sendAt, expiresAt, ending); err != nil {
				return err
			}
		}
		if r.Histories != nil {
			past.notePlanned(fitted, r.dueAt)
			r.Histories[c.Name] = past
		}
	}
	return nil
}

// sendWindow returns when a rung's first message is due, and when it expires. It waits for a digest's window, and gives up
// early enough for a fallback to take its place before the due time; neither takes more than half of the time that there is.
func (p *policy) sendWindow(r plannedStep, due int64, h allowedHours) (sendAt, expiresAt int64) {
	if sendAt, expiresAt = r.at, r.expiresAt; r.end != "" {
		return sendAt, expiresAt
	}
	if waited := r.at + min(p.window.Milliseconds(), (r.expiresAt-r.at)/2); waited > r.at && h.nextAllowed(waited) == waited {
		sendAt = waited
	}
	if p.Fallback != nil && r.at <= due && r.expiresAt >= due {
		expiresAt -= min(cmp.Or(p.unreadFor, fallbackLead).Milliseconds(), (r.expiresAt-sendAt)/2)
	}
	return sendAt, expiresAt
}

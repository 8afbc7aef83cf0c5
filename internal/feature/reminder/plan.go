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
	// handOverBy is how long before the due time a fallback without unread_for takes the place of a message that is still waiting.
	handOverBy = 30 * time.Minute
)

// plan is a reminder's ladders under one version of its policy.
type plan struct {
	*policy
	climbers []climber
	messages int
	// shape differs between plans that would send anything differently.
	shape int64
}

// climber is one person's ladder.
type climber struct {
	recipient
	hours
	rungs     []rung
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
		h := hours{zone, p.quiet, days}
		rungs := p.ladder(dueAt, h, onlyEscalated)
		if planned.messages += len(rungs); planned.messages > maxSteps {
			return nil, problem.Field("to", "would get more than %d messages in all; set a reminder for each group", maxSteps)
		}
		planned.climbers = append(planned.climbers, climber{to, h, rungs, known.of(to).Addresses})
		_, _ = fmt.Fprintf(shape, " %q %s %s", to.Name, p.group(to), zone)
		for _, r := range rungs {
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
func (p *policy) hoursOf(r *Rung) hours {
	zone, err := timeparse.Zone(r.Zone)
	if err != nil {
		zone = time.UTC
	}
	return hours{zone: zone, quiet: p.quiet}
}

// enact gathers the tasks of a reminder's newest plan, and notes them in its histories. A new reminder has none, and needs none.
func (w *work) enact(r *reminder, p *plan) error {
	funnel, err := w.linesOf(w.tx, p.policy)
	if err != nil {
		return err
	}
	var number int64
	for _, c := range p.climbers {
		past := r.Histories[c.Name]
		fitted := fit(slices.Clone(c.rungs), r.dueAt, w.tx.Now(), c.hours, past, r.People[c.Name].SnoozedUntil)
		for _, step := range fitted {
			if item := w.rehearsed[r.id]; item != nil {
				noteLate(item, c, step, w.tx.Now())
			}
			rung := &Rung{
				Reminder: r.seq, ID: r.id, Plan: r.plan, Number: number, Step: step.step, Version: p.Version,
				At: step.at, Until: step.until, To: c.Name, Zone: c.zone.String(),
			}
			terms := task.Terms{Group: p.group(c.recipient), Origin: step.origin, Data: dataFor(rung)}
			if p.steps[step.step].times > 1 {
				rung.Repeat = step.slot - p.firstSlot(step.step) + 1
			}
			if line := funnel.ofStep[step.step]; line != step.step {
				rung.Line = line
			}
			number++
			sendAt, expiresAt := p.span(step, r.dueAt, c.hours)
			ending := task.Ending{End: step.end, Reason: i18n.TODO(step.reason)}
			if err := w.add(r, p.policy, terms, p.steps[step.step].via, sendAt, expiresAt, ending); err != nil {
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

// span returns when a rung's first message is due, and when it expires. It waits for a digest's window, and gives up
// early enough for a fallback to take its place before the due time; neither takes more than half of the time that there is.
func (p *policy) span(r rung, due int64, h hours) (sendAt, expiresAt int64) {
	if sendAt, expiresAt = r.at, r.until; r.end != "" {
		return sendAt, expiresAt
	}
	if waited := r.at + min(p.window.Milliseconds(), (r.until-r.at)/2); waited > r.at && h.later(waited) == waited {
		sendAt = waited
	}
	if p.Fallback != nil && r.at <= due && r.until >= due {
		expiresAt -= min(cmp.Or(p.unreadFor, handOverBy).Milliseconds(), (r.until-sendAt)/2)
	}
	return sendAt, expiresAt
}

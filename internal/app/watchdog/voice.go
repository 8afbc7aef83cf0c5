package watchdog

import (
	"cmp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// maxListed keeps a message short enough for a chat.
const maxListed = 10

// Voice puts a watchdog's messages into words. It quotes a fault's details as the check gave them.
type Voice struct {
	Language i18n.Language
	// Zone is that of the times. Nil is UTC.
	Zone *time.Location
	// URL is the server's, without credentials, and Name the watchdog's.
	URL, Name string
	// Status is the command that shows how the watched namespace stands. Empty is that of the default one.
	Status string
}

func (v Voice) say(phrase i18n.Phrase, args ...any) string { return v.Language.Say(phrase, args...) }

func (v Voice) headline(f wire.HealthFault) string {
	switch f.Kind {
	case faultGone:
		return v.say("watchdog|the server does not answer")
	case faultFailing:
		return v.say("watchdog|the server answers with an error")
	case faultRefused:
		return v.say("the watchdog is refused, and cannot see")
	case faultStranger:
		return v.say("the answer is not Duly's report of health")
	case wire.FaultStore:
		return v.say("watchdog|the store does not answer")
	case wire.FaultStuck:
		return v.say("the %s duty is stuck", f.Name)
	case wire.FaultUnbegun:
		return v.say("a run of %s never began", f.Name)
	case wire.FaultUntold:
		return v.say("the alert %s reaches nobody", f.Name)
	}
	return strings.TrimSpace(string(f.Kind) + " " + f.Name) // a newer server may have other kinds
}

// Line describes one fault.
func (v Voice) Line(f wire.HealthFault) string { return v.say("%s: %s", v.headline(f), f.Message) }

// Time shows an instant with its zone.
func (v Voice) Time(t time.Time) string {
	zone := cmp.Or(v.Zone, time.UTC)
	return t.In(zone).Format(time.DateTime) + " " + zone.String()
}

// Well is the line for a check that found nothing.
func (v Voice) Well() string { return v.say("All is well at %s.", v.URL) }

func (v Voice) message(title string, lines ...string) wire.Message {
	lines = append(lines, v.say("From the watchdog %s.", v.Name))
	return wire.Message{Title: title, Body: strings.Join(lines, "\n"), URL: v.URL, Language: string(v.Language)}
}

func lasted(since, now time.Time) wire.Duration {
	return wire.DurationOf(max(now.Sub(since).Round(time.Second), time.Second))
}

// Alarm tells of faults, of which there is at least one.
func (v Voice) Alarm(since, now time.Time, faults []wire.HealthFault) wire.Message {
	var lines []string
	if now.After(since) {
		lines = append(lines, v.say("Duly at %s has not been well for %s, since %s.", v.URL, lasted(since, now), v.Time(since)))
	} else {
		lines = append(lines, v.say("Duly at %s was not well at %s.", v.URL, v.Time(now)))
	}
	for _, f := range faults[:min(len(faults), maxListed)] {
		lines = append(lines, "- "+v.Line(f))
	}
	if len(faults) > maxListed {
		lines = append(lines, v.say("- and %d more", len(faults)-maxListed))
	}
	return v.message(v.say("Duly is not well: %s", v.headline(faults[0])), lines...)
}

// recovery names the faults too, since their alarm may never have got through.
func (v Voice) recovery(since, now time.Time, faults []wire.HealthFault) wire.Message {
	lines := []string{v.say("Duly at %s was not well for %s, from %s to %s.", v.URL, lasted(since, now), v.Time(since), v.Time(now))}
	for _, f := range faults {
		lines = append(lines, v.say("- cleared: %s", v.headline(f)))
	}
	// English only: it is a command.
	status := cmp.Or(v.Status, "duly status")
	lines = append(lines, v.say("See what was missed with: %s", status))
	return v.message(v.say("Duly is well again"), lines...)
}

// Test is a message that only tries the way to a person.
func (v Voice) Test(now time.Time) wire.Message {
	body := v.say("This is how you will hear of trouble with Duly at %s. Sent at %s.", v.URL, v.Time(now))
	return v.message(v.say("Duly watchdog test"), body)
}

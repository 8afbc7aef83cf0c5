package alert

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// These are in milliseconds.
const (
	// quietPeriod is the time without misses after which a new miss is news, even to someone who acknowledged the earlier ones.
	quietPeriod = int64(10 * time.Minute / time.Millisecond)
	// claimFor is how long a node has to try both routes. If it dies meanwhile, another then sends the message.
	claimFor = int64((2*routeTimeout + 5*time.Second) / time.Millisecond)
	// retryAfter is the wait after a message that no route accepted.
	retryAfter = int64(15 * time.Second / time.Millisecond)
	// giveUpAfter is how long the news that something has cleared is worth trying to send.
	giveUpAfter = int64(day / time.Millisecond)
)

// figures are wire.Figures as they are stored. Detail hides the field of that name, so that it is in no language until it is shown.
type figures struct {
	wire.Figures
	Detail i18n.Text `json:"detail,omitzero"`
}

// fewMisses is the least by which an acknowledged count must grow to be news.
const fewMisses = 10

// firing is one subject that is past an alert's threshold. It is stored as JSON. Instants are Unix milliseconds, and 0 for not yet.
type firing struct {
	Subject wire.AlertSubject `json:"subject"`
	Figures figures           `json:"figures"`
	// Latest is when it last got worse, for a metric that counts events.
	Latest int64 `json:"latest,omitzero"`
	// It was first seen at SeenAt, and began to fire at Since.
	SeenAt    int64 `json:"seen_at"`
	Since     int64 `json:"since,omitzero"`
	ClearedAt int64 `json:"cleared_at,omitzero"`

	// No message about it is begun before RestUntil, since one is under way or has just failed.
	RestUntil int64  `json:"rest_until,omitzero"`
	ToldAt    int64  `json:"told_at,omitzero"`
	ToldVia   string `json:"told_via,omitzero"`
	// Untold is why no route accepted the last message.
	Untold i18n.Text `json:"untold,omitzero"`

	AcknowledgedAt int64  `json:"acknowledged_at,omitzero"`
	AcknowledgedBy string `json:"acknowledged_by,omitzero"`
	// AcknowledgedCount is how many misses there were then.
	AcknowledgedCount int64 `json:"acknowledged_count,omitzero"`
}

// isPending reports that it has been seen, but has not yet lasted long enough to fire.
func (f firing) isPending() bool { return f.Since == 0 }

func (f firing) isFiring() bool { return !f.isPending() && !f.isCleared() }

func (f firing) isCleared() bool { return f.ClearedAt != 0 }

func (f firing) isAcknowledged() bool { return f.AcknowledgedAt != 0 }

// beginsWith reports whether a reading makes it fire, for the first time or anew.
func (f firing) beginsWith(r *rule, found reading, now int64) bool {
	switch {
	case f.isCleared():
		return true
	case f.isPending():
		// A warning of expiry cannot wait, since the tasks may be gone by then.
		return now-f.SeenAt >= r.pendingFor || found.Expiring > 0
	}
	return f.hasNews(r, found)
}

// hasNews reports whether a reading says more than people have been told, or than someone has acknowledged.
func (f firing) hasNews(r *rule, found reading) bool {
	if found.latest-f.Latest > quietPeriod {
		return true
	}
	if !f.isAcknowledged() {
		return false
	}
	was := f.Figures
	doubled := missesOf(found.Figures) >= f.AcknowledgedCount+max(f.AcknowledgedCount, fewMisses)
	switch r.Metric {
	case wire.MetricMissed:
		return found.latest-f.AcknowledgedAt >= r.repeat || doubled
	case wire.MetricBacklog:
		return was.Expiring == 0 && found.Expiring > 0
	case wire.MetricRunOverdue:
		newlyOverdue := was.Overdue == 0 && found.Overdue > 0
		newlyPassedOver := was.Expired == 0 && found.Expired > 0
		newlyInTrouble := was.Detail.IsZero() && !found.detail.IsZero()
		return newlyOverdue || newlyPassedOver || newlyInTrouble
	case wire.MetricScanStale:
		newlyStale := was.Value == 0 && found.Value > 0
		return newlyStale || doubled
	}
	return false
}

func missesOf(f wire.Figures) int64 { return f.Unconfirmed + f.Dead + f.Expired + f.FailedItems }

// board holds one alert's firings. Its methods take each through its life: pending, firing, told, acknowledged, cleared, gone.
type board map[wire.AlertSubject]firing

// where returns the firings that wanted picks, newest first.
func (b board) where(wanted func(firing) bool) []firing {
	var found []firing
	for _, f := range b {
		if wanted(f) {
			found = append(found, f)
		}
	}
	slices.SortFunc(found, func(a, b firing) int {
		return cmp.Or(cmp.Compare(b.Since, a.Since), cmp.Compare(a.Subject.Name, b.Subject.Name))
	})
	return found
}

// firing returns those that are firing now, newest first.
func (b board) firing() []firing { return b.where(firing.isFiring) }

// advance takes in an evaluation, and returns what has begun to fire and what has cleared.
func (b board) advance(r *rule, readings []reading, now int64) (changed []firing) {
	stillFound := map[wire.AlertSubject]bool{}
	for _, found := range readings {
		stillFound[found.subject] = true
		f, known := b[found.subject]
		if !known {
			f = firing{Subject: found.subject, SeenAt: now}
		}
		begins := f.beginsWith(r, found, now)
		f.Figures = figures{Figures: found.Figures, Detail: found.detail}
		f.Latest = found.latest
		if begins {
			// What was told and acknowledged of it before no longer counts.
			f = firing{Subject: f.Subject, Figures: f.Figures, Latest: f.Latest, SeenAt: f.SeenAt, Since: now, RestUntil: f.RestUntil}
			changed = append(changed, f)
		}
		b[f.Subject] = f
	}
	for _, f := range b.where(func(f firing) bool { return !stillFound[f.Subject] }) {
		if f.isFiring() {
			f.ClearedAt = now
			b[f.Subject] = f
			changed = append(changed, f)
		}
		// A cleared firing stays only for as long as its message is to be sent.
		if f.isPending() || len(r.Routes()) == 0 || now-f.ClearedAt > giveUpAfter {
			delete(b, f.Subject)
		}
	}
	return changed
}

// claim returns the firings of the next message, if one is due. They are all firing, or all cleared.
// One alert has one message under way at a time, so that "cleared" cannot overtake "firing".
func (b board) claim(r *rule, now int64) []firing {
	resting := b.where(func(f firing) bool { return f.RestUntil > now })
	if len(r.Routes()) == 0 || len(resting) > 0 {
		return nil
	}
	due := b.nextMessage(r, now)
	for _, f := range due {
		f.RestUntil = now + claimFor
		b[f.Subject] = f
	}
	return due
}

// nextMessage puts new firings first, then what has cleared, and then repeats.
func (b board) nextMessage(r *rule, now int64) []firing {
	unacknowledged := slices.DeleteFunc(b.firing(), firing.isAcknowledged)
	if slices.ContainsFunc(unacknowledged, func(f firing) bool { return f.ToldAt == 0 }) {
		return unacknowledged
	}
	if cleared := b.where(firing.isCleared); len(cleared) > 0 {
		return cleared
	}
	if slices.ContainsFunc(unacknowledged, func(f firing) bool { return now-f.ToldAt >= r.repeat }) {
		return unacknowledged
	}
	return nil
}

// settle records how a message went. via is the route that accepted it; if that is empty, failure says why none did.
func (b board) settle(sent []firing, via string, failure i18n.Text, now int64) {
	for _, asSent := range sent {
		f, known := b[asSent.Subject]
		if !known {
			continue
		}
		f.RestUntil = 0
		f.Untold = i18n.Text{}
		switch {
		case via == "":
			f.RestUntil = now + retryAfter
			f.Untold = failure
		case f.Since != asSent.Since:
			// It has begun anew, which this message did not say.
		case asSent.isCleared():
			delete(b, f.Subject)
			continue
		default:
			f.ToldAt = now
			f.ToldVia = via
		}
		b[f.Subject] = f
	}
}

// acknowledge takes the firings about a subject of a name, or all for no name. It returns them, and those that were not acknowledged yet.
func (b board) acknowledge(name, by string, now int64) (all, fresh []firing) {
	for _, f := range b.firing() {
		if name != "" && name != f.Subject.Name {
			continue
		}
		if !f.isAcknowledged() {
			f.AcknowledgedAt = now
			f.AcknowledgedBy = by
			f.AcknowledgedCount = missesOf(f.Figures.Figures)
			b[f.Subject] = f
			fresh = append(fresh, f)
		}
		all = append(all, f)
	}
	return all, fresh
}

// rewind moves the instants back when the clock has gone back by so much, so that no wait grows longer.
func (b board) rewind(by int64) {
	for _, f := range b {
		for _, at := range []*int64{&f.SeenAt, &f.RestUntil, &f.ToldAt, &f.Latest} {
			if *at != 0 {
				*at -= by
			}
		}
		b[f.Subject] = f
	}
}

package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxInboxes is how many are counted, and inboxesNamed how many of those a firing names.
	maxInboxes   = 1000
	inboxesNamed = 3
)

// unreadInboxes gives one reading for them all, since they have one remedy.
func (v *survey) unreadInboxes(r *rule) ([]reading, error) {
	patience := time.Duration(r.threshold) * time.Millisecond
	unopened, err := inbox.FindUnopened(v.tx, v.namespace, patience, maxInboxes+len(r.Except))
	if err != nil {
		return nil, err
	}
	unopened = slices.DeleteFunc(unopened, func(found inbox.Unopened) bool { return slices.Contains(r.Except, found.Name) })
	if len(unopened) == 0 {
		return nil, nil
	}
	var names []string
	for _, found := range unopened[:min(len(unopened), inboxesNamed)] {
		names = append(names, found.Name)
	}
	return []reading{{
		subject: subject(wire.KindTarget, inbox.Name),
		Figures: wire.Figures{Value: float64(min(len(unopened), maxInboxes)), Earliest: wire.UnixMilli(unopened[0].Since)},
		detail:  i18n.Verbatim(strings.Join(names, ", ")),
	}}, nil
}

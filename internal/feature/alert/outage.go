package alert

import (
	"maps"
	"sync"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// outage holds the boards of the store_down alerts. They are in memory, since the store is away when they matter.
// So each node sends its own messages about an outage.
type outage struct {
	sync.Mutex
	boards map[int64]board
}

// evaluateOutage evaluates the store_down alerts, given the outcome of the last use of the store.
func (s *Service) evaluateOutage(storeErr error) {
	s.outage.Lock()
	defer s.outage.Unlock()
	var readings []reading
	if storeErr != nil {
		readings = []reading{{
			subject: wire.AlertSubject{Kind: subjectNode, Name: s.Node},
			Figures: wire.Figures{Value: 1},
			detail:  target.PrintableText(i18n.Of(storeErr)),
		}}
	}
	now := s.DB.Now()
	boards := map[int64]board{} // made anew, to drop the boards of alerts that have gone
	for _, w := range *s.known.Load() {
		if w.Metric != wire.MetricStoreDown {
			continue
		}
		b := board{}
		maps.Copy(b, s.outage.boards[w.ID])
		changed := b.advance(w.rule, w.withoutExcepted(readings), now)
		due := b.claim(w.rule, now)
		boards[w.ID] = b
		s.announce(w, changed, due, s.settleInMemory)
	}
	s.outage.boards = boards
}

// settleInMemory is a settler.
func (s *Service) settleInMemory(w *watch, settle func(b board, now int64)) {
	s.outage.Lock()
	defer s.outage.Unlock()
	settle(s.outage.boards[w.ID], s.DB.Now())
}

func (o *outage) firing(alert int64) []firing {
	o.Lock()
	defer o.Unlock()
	return o.boards[alert].firing()
}

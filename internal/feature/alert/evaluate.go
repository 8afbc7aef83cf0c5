package alert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// answerWithin is how long the store has for a cheap step. If it takes longer, it counts as down.
const answerWithin = 10 * time.Second

// evaluation is what the alerts have found, by their ids. One that could not be read has no entry, and stays as it was.
type evaluation map[int64][]reading

// Evaluate looks at every alert unless another node just has, and starts the messages that are due.
func (s *Service) Evaluate(ctx context.Context) error {
	last, due, storeErr := s.checkDue(ctx)
	var surveyErr error
	if storeErr == nil && due {
		var found evaluation
		found, surveyErr = s.survey(ctx)
		storeErr = s.commit(ctx, last, found)
	}
	// An error that comes from shutting down is no outage.
	if ctx.Err() == nil {
		s.evaluateOutage(storeErr)
	}
	return errors.Join(storeErr, surveyErr)
}

// checkDue returns the mark of the last evaluation, and whether it is time for the next.
// It also reads the alerts' definitions anew, and records any step of the database's clock.
func (s *Service) checkDue(ctx context.Context) (last store.Mark, due bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	var now int64
	before := s.Elapsed()
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		last, err = store.MarkAlerts.Read(tx)
		if err != nil {
			return err
		}
		now = tx.Now()
		return s.refresh(tx)
	})
	if err != nil {
		return last, false, err
	}
	step := s.clock.observe(now, last.At, before, s.Elapsed())
	if step != nil {
		if err := s.recordClockStep(ctx, *step); err != nil {
			return last, false, err
		}
	}
	// A call may come a little early, and should not then wait a whole interval more.
	interval := s.Every.Milliseconds() * 4 / 5
	clockWentBack := now < last.At
	return last, clockWentBack || now-last.At >= interval, nil
}

func (s *Service) recordClockStep(ctx context.Context, step store.Mark) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		// English only: it is the key of a row.
		store.MarkClockStep.Write(tx, step)
		tx.OnCommit(s.clock.recorded)
		return nil
	})
}

// survey gives each namespace a transaction, so that a fault in one leaves the others watched.
func (s *Service) survey(ctx context.Context) (evaluation, error) {
	byNamespace := map[string][]*watch{}
	for _, w := range *s.known.Load() {
		if metrics[w.Metric].read != nil {
			byNamespace[w.Namespace] = append(byNamespace[w.Namespace], w)
		}
	}
	found := evaluation{}
	var faults []error
	for namespace, watches := range byNamespace {
		err := s.DB.Read(ctx, func(tx *store.Tx) error {
			targets, err := s.Targets.Current(tx)
			if err != nil {
				return err
			}
			v := s.newSurvey(tx, namespace, targets)
			for _, w := range watches {
				readings, err := v.read(w.rule)
				if err != nil {
					// English only: this goes to the log.
					faults = append(faults, fmt.Errorf("the alert %s of %s: %w", w.Name, namespace, err))
					continue
				}
				found[w.ID] = readings
			}
			return nil
		})
		faults = append(faults, err)
	}
	return found, errors.Join(faults...)
}

// commit stores an evaluation, unless another node has stored one since the mark last. Its messages start once it has committed.
func (s *Service) commit(ctx context.Context, last store.Mark, found evaluation) error {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	watches := *s.known.Load()
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		tx.Lock(store.LockAlerts)
		current, err := store.MarkAlerts.Read(tx)
		if err != nil {
			return err
		}
		if current != last {
			return nil // what the other node found is at least as new
		}
		store.MarkAlerts.Write(tx, store.Mark{At: tx.Now(), Value: last.Value + 1, By: s.Node})
		rules, err := s.rules.Current(tx)
		if err != nil {
			return err
		}
		boards, err := loadBoards(tx, `namespace > ''`)
		if err != nil {
			return err
		}
		for _, w := range watches {
			readings, wasRead := found[w.ID]
			latest := rules.ByID(w.ID)
			unchanged := latest.enabled() && latest.SameVersion(w.Definition)
			if !wasRead || !unchanged {
				continue
			}
			err := boards[w.ID].change(tx, w.Definition, func(b board) {
				b.rewind(max(0, last.At-tx.Now()))
				changed := b.advance(w.rule, readings, tx.Now())
				due := b.claim(w.rule, tx.Now())
				tx.OnCommit(func() { s.announce(w, changed, due, s.settleInStore) })
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// settleInStore is a settler. If it fails, the claim runs out, and the message is sent again.
func (s *Service) settleInStore(w *watch, settle func(b board, now int64)) {
	ctx, cancel := context.WithTimeout(context.Background(), answerWithin)
	defer cancel()
	err := s.DB.Write(ctx, func(tx *store.Tx) error {
		return changeBoard(tx, w.Definition, func(b board) { settle(b, tx.Now()) })
	})
	if err != nil {
		s.Log.Warn("an alert's message could not be put on record, and may be sent again",
			"namespace", w.Namespace, "alert", w.Name, "error", err)
	}
}

package scan

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A record is restricted if it may quote an item of a scan that has readers. The API hides its content from most callers.

// IsRestricted reports whether a scan has readers.
func (s *Service) IsRestricted(ctx context.Context, namespace, name string) (bool, error) {
	sc, err := s.find(ctx, namespace, name)
	if err != nil {
		return false, err
	}
	return sc.hasReaders(), nil
}

// RestrictedReminders says of each of these reminders that exists whether a scan with readers has set it.
// It returns nil in a namespace that has no such scan.
func (s *Service) RestrictedReminders(ctx context.Context, namespace string, ids []string) (map[string]bool, error) {
	return s.readRestricted(ctx, namespace, ids, s.restrictedReminders)
}

// RestrictedTasks says of each of these tasks that exists whether its record may quote an item of a scan with readers.
// It returns nil in a namespace that has no such scan.
func (s *Service) RestrictedTasks(ctx context.Context, namespace string, ids []string) (map[string]bool, error) {
	return s.readRestricted(ctx, namespace, ids, s.restrictedTasks)
}

// IsRestrictedOrGone reads an answer of RestrictedTasks or RestrictedReminders.
func IsRestrictedOrGone(restricted map[string]bool, id string) bool {
	isRestricted, exists := restricted[id]
	return isRestricted || (!exists && restricted != nil)
}

type restrictedQuery func(tx *store.Tx, namespace string, ids []string) (map[string]bool, error)

// readRestricted runs a query only if some scan of the namespace has readers.
func (s *Service) readRestricted(ctx context.Context, namespace string, ids []string, query restrictedQuery) (map[string]bool, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var restricted map[string]bool
	err := s.DB.Read(ctx, func(tx *store.Tx) error {
		anyHasReaders, err := s.AnyIn(tx, namespace)
		if err != nil || !anyHasReaders {
			return err
		}
		restricted, err = query(tx, namespace, ids)
		return err
	})
	return restricted, err
}

func (s *Service) restrictedReminders(tx *store.Tx, namespace string, ids []string) (map[string]bool, error) {
	all, err := s.scans.Current(tx)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	scanIDs, err := reminder.ScansOf(tx, namespace, ids)
	if err != nil {
		return nil, err
	}
	restricted := make(map[string]bool, len(scanIDs))
	for id, scanID := range scanIDs {
		restricted[id] = all.ByID(scanID).hasReaders()
	}
	return restricted, nil
}

// restrictedTasks counts a task as restricted if its parent or its reminder has been pruned, since nothing can then tell.
func (s *Service) restrictedTasks(tx *store.Tx, namespace string, ids []string) (map[string]bool, error) {
	all, err := s.scans.Current(tx)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	tasks, err := task.LoadByIDs(tx, namespace, ids)
	if err != nil {
		return nil, err
	}
	var steps []*task.Record
	var parentIDs []string
	for _, t := range tasks {
		if t.OwnerKind == wire.KindPolicy {
			steps = append(steps, t)
		} else if parent := t.Parent(); parent != "" {
			parentIDs = append(parentIDs, parent)
		}
	}
	remindersInStep, err := reminder.InMessages(tx, steps)
	if err != nil {
		return nil, err
	}
	var reminderIDs []string
	for _, step := range steps {
		reminderIDs = append(reminderIDs, remindersInStep[step.ID]...)
	}
	reminders, err := s.restrictedReminders(tx, namespace, reminderIDs)
	if err != nil {
		return nil, err
	}
	parents, err := s.restrictedTasks(tx, namespace, parentIDs)
	if err != nil {
		return nil, err
	}
	restricted := make(map[string]bool, len(tasks))
	for _, t := range tasks {
		scanID, _ := scanOf(t)
		byParent := t.Parent() != "" && IsRestrictedOrGone(parents, t.Parent())
		byReminder := slices.ContainsFunc(remindersInStep[t.ID], func(id string) bool { return IsRestrictedOrGone(reminders, id) })
		restricted[t.ID] = all.ByID(scanID).hasReaders() || byParent || byReminder
	}
	return restricted, nil
}

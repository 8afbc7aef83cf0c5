package scan

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// deletedScan is why nothing more is sent for a scan that had readers, who can no longer be checked.
const deletedScan = "the scan has been deleted"

var errReadersUnread = errors.New("no run has read its readers yet; run the scan")

// lacksReaders is true of an item that no run has judged since its scan was given readers.
func (r remembered) lacksReaders() bool {
	return r.seq != 0 && r.Presence == source.Present && !r.ReadersRead && len(r.Readers) == 0 && !r.Finished
}

// unacted is what is remembered of an item that could not be acted on. Its readers are up to date, since what waits is checked against them.
func (v *verdict) unacted() recall {
	kept := v.was.recall
	kept.Readers, kept.ReadersRead = v.next.Readers, v.next.ReadersRead
	return kept
}

// restricts is true of a scan that has readers, or had when it was deleted.
func (s *scan) restricts() bool { return s != nil && s.Readers != "" }

// AnyIn implements reminder.Readers.
func (s *Service) AnyIn(tx *store.Tx, namespace string) (bool, error) {
	all, err := s.scans.Current(tx)
	if err != nil {
		return false, err
	}
	for _, sc := range all.In(namespace) {
		if sc.restricts() {
			return true, nil
		}
	}
	return false, nil
}

// Barred implements reminder.Readers. Where the source cannot say who may read an item now, it goes by what the last run saw.
func (s *Service) Barred(ctx context.Context, about reminder.Item, to string) (why i18n.Text, err error) {
	var sc *scan
	var known map[string]remembered
	if err := s.DB.Read(ctx, func(tx *store.Tx) error {
		all, err := s.scans.Current(tx)
		if err != nil {
			return err
		}
		if sc = all.ByID(about.Scan); sc.restricts() {
			known, err = recallItems(tx, sc.ID, []string{about.Key})
		}
		return err
	}); err != nil || !sc.restricts() {
		return i18n.Text{}, err
	}
	if sc.Deleted {
		return i18n.TODO(deletedScan), nil
	}
	opened, err := s.open(ctx, sc)
	if err != nil {
		return i18n.Text{}, err
	}
	defer opened.close()
	o, err := opened.outlook(ctx, moment{now: s.DB.Now(), date: opened.presentDate(), shards: 1})
	if err != nil {
		return i18n.Text{}, err
	}
	last := known[about.Key]
	item, err := opened.lookUp(ctx, o, about.Key)
	switch cannotFind := errors.Is(err, source.ErrCannotFind); {
	case cannotFind && last.lacksReaders():
		return i18n.Text{}, errReadersUnread
	case cannotFind:
	case err != nil:
		return i18n.Text{}, err
	// Once a run has found it hidden, its reminder can only be the notice of that.
	case item.Err == nil && (item.Presence == source.Deleted || (item.Presence == source.Hidden && last.Presence == source.Hidden)):
	default:
		words, err := opened.objectionTo(ctx, o, item, to, false)
		return i18n.TODO(words), err
	}
	return i18n.TODO(opened.barred(to, last.Readers)), nil
}

// recipientIn returns the ID of the one person in a payload's to, or nothing.
// A task that was made before its scan had readers, or has been edited, names its recipient only there.
func (s *session) recipientIn(payload []byte) string {
	var named struct {
		To jsontext.Value `json:"to"`
	}
	if json.Unmarshal(payload, &named) != nil || named.To == nil {
		return ""
	}
	if list, err := s.contacts.ReadData(named.To); err == nil && len(list) == 1 {
		return people.ID(list[0])
	}
	return ""
}

// IsRestricted reports whether a scan has readers.
func (s *Service) IsRestricted(ctx context.Context, namespace, name string) (bool, error) {
	found, err := s.find(ctx, namespace, name)
	return err == nil && found.restricts(), err
}

// RestrictedReminders picks those of these reminders that a scan with readers has set.
func (s *Service) RestrictedReminders(ctx context.Context, namespace string, ids []string) (map[string]bool, error) {
	return s.pick(ctx, namespace, ids, func(tx *store.Tx) (map[string]bool, error) { return s.restrictedReminders(tx, namespace, ids) })
}

// RestrictedTasks says of each of these tasks that exists whether its record may quote an item of a scan with readers.
// It returns nil in a namespace that has no such scan.
func (s *Service) RestrictedTasks(ctx context.Context, namespace string, ids []string) (map[string]bool, error) {
	return s.pick(ctx, namespace, ids, func(tx *store.Tx) (map[string]bool, error) { return s.restrictedTasks(tx, namespace, ids) })
}

func (s *Service) pick(ctx context.Context, namespace string, ids []string, find func(*store.Tx) (map[string]bool, error)) (found map[string]bool, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		some, err := s.AnyIn(tx, namespace)
		if some {
			found, err = find(tx)
		}
		return err
	})
	return found, err
}

func (s *Service) restrictedReminders(tx *store.Tx, namespace string, ids []string) (map[string]bool, error) {
	all, err := s.scans.Current(tx)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	scans, err := reminder.ScansOf(tx, namespace, ids)
	restricted := make(map[string]bool, len(scans))
	for id, scan := range scans {
		restricted[id] = all.ByID(scan).restricts()
	}
	return restricted, err
}

// restrictedTasks takes a task for restricted if what it came from has been pruned, since nothing then tells.
func (s *Service) restrictedTasks(tx *store.Tx, namespace string, ids []string) (map[string]bool, error) {
	all, err := s.scans.Current(tx)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	tasks, err := task.Named(tx, namespace, ids)
	if err != nil {
		return nil, err
	}
	var steps []*task.Record
	var parentIDs, reminderIDs []string
	for _, t := range tasks {
		if t.OwnerKind == wire.KindPolicy {
			steps = append(steps, t)
		} else if parent := t.Parent(); parent != "" {
			parentIDs = append(parentIDs, parent)
		}
	}
	spokenOf, err := reminder.InMessages(tx, steps)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		reminderIDs = append(reminderIDs, spokenOf[step.ID]...)
	}
	reminders, err := s.restrictedReminders(tx, namespace, reminderIDs)
	if err != nil {
		return nil, err
	}
	parents, err := s.restrictedTasks(tx, namespace, parentIDs)
	restricted := make(map[string]bool, len(tasks))
	for _, t := range tasks {
		scan, _ := finderOf(t)
		is := all.ByID(scan).restricts() || (t.Parent() != "" && IsRestrictedOrGone(parents, t.Parent()))
		for _, id := range spokenOf[t.ID] {
			is = is || IsRestrictedOrGone(reminders, id)
		}
		restricted[t.ID] = is
	}
	return restricted, err
}

// IsRestrictedOrGone reads an answer of RestrictedTasks or RestrictedReminders.
func IsRestrictedOrGone(restricted map[string]bool, id string) bool {
	is, exists := restricted[id]
	return is || (!exists && restricted != nil)
}

package scan

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
)

var errReadersUnread = i18n.Errorf("no run has read its readers yet; run the scan")

// lacksReaders is true for an item that no run has judged since its scan was given readers.
func (r itemRow) lacksReaders() bool {
	return r.seq != 0 && r.Presence == source.Present && !r.ReadersRead && len(r.Readers) == 0 && !r.Finished
}

// hasReaders is true for a scan that has readers, or had them when it was deleted. The scan may be nil.
func (s *scan) hasReaders() bool { return s != nil && s.Readers != "" }

// AnyIn implements reminder.Readers.
func (s *Service) AnyIn(tx *store.Tx, namespace string) (bool, error) {
	all, err := s.scans.Current(tx)
	if err != nil {
		return false, err
	}
	for _, sc := range all.In(namespace) {
		if sc.hasReaders() {
			return true, nil
		}
	}
	return false, nil
}

// WhyBarred implements reminder.Readers.
func (s *Service) WhyBarred(ctx context.Context, about reminder.Item, to string) (why i18n.Text, err error) {
	var sc *scan
	var items map[string]itemRow
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		all, err := s.scans.Current(tx)
		if err != nil {
			return err
		}
		sc = all.ByID(about.Scan)
		if !sc.hasReaders() {
			return nil
		}
		items, err = loadItems(tx, sc.ID, []string{about.Key})
		return err
	})
	if err != nil || !sc.hasReaders() {
		return i18n.Text{}, err
	}
	if sc.Deleted {
		return scanDeleted.text(), nil
	}
	opened, err := s.open(ctx, sc)
	if err != nil {
		return i18n.Text{}, err
	}
	defer opened.close()
	result, err := opened.objectionToReminder(ctx, about.Key, items[about.Key], to)
	return result.text(), err
}

// objectionToReminder asks the source who may read an item now. If the source cannot say, it goes by what the last run saw.
func (s *session) objectionToReminder(ctx context.Context, key string, last itemRow, to string) (objection, error) {
	env, err := s.environmentAt(ctx, moment{now: s.service.DB.Now(), date: s.today(), shards: 1})
	if err != nil {
		return noObjection, err
	}
	item, err := s.lookUp(ctx, env, key)
	if errors.Is(err, source.ErrCannotFind) {
		if last.lacksReaders() {
			return noObjection, errReadersUnread
		}
		return s.objectionToRecipient(to, last.Readers), nil
	}
	if err != nil {
		return noObjection, err
	}
	// Once a run has found the item hidden, its reminder can only be the notice of that.
	knownToBeHidden := item.Presence == source.Hidden && last.Presence == source.Hidden
	if item.Err == nil && (item.Presence == source.Deleted || knownToBeHidden) {
		return s.objectionToRecipient(to, last.Readers), nil
	}
	return s.objectionTo(ctx, env, item, to, false)
}

// recipientIn returns the ID of the one person in a payload's member "to", or "".
// A task that was made before its scan had readers, or that has been edited, names its recipient only there.
func (s *session) recipientIn(payload []byte) string {
	var named struct {
		To jsontext.Value `json:"to"`
	}
	if err := json.Unmarshal(payload, &named); err != nil || named.To == nil {
		return ""
	}
	list, err := s.contacts.ReadData(named.To)
	if err != nil || len(list) != 1 {
		return ""
	}
	return people.ID(list[0])
}

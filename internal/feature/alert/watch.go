package alert

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// watch is a rule with its defaults filled in, and all else that sending its messages needs. Sending then needs no store.
type watch struct {
	*rule
	// targets are its routes, in order.
	targets []*target.Target
	// contact is empty unless the recipient is a defined one.
	contact wire.Contact
	locale  locale.Locale
}

func (w *watch) voice() Voice {
	contactZone, _ := timeparse.Zone(w.contact.Zone) // it is checked when saved, and may be left out
	return Voice{
		Language: w.locale.LanguageOr(cmp.Or(w.Language, w.contact.Language)),
		Zone:     cmp.Or(w.zone, contactZone, w.locale.Zone, time.UTC),
	}
}

// missingAddress says why a route would refuse every message for lack of an address, or is empty.
func (w *watch) missingAddress(route *target.Target) i18n.Text {
	if route.Vendor == nil || route.Vendor.Needs == nil {
		return i18n.Text{}
	}
	if w.To == "" {
		return i18n.Say("%s needs a recipient, and none is named", route.Name)
	}
	needs := route.Vendor.Needs
	if len(needs.Kinds) == 0 {
		return i18n.Text{} // a name is enough
	}
	var address string
	if w.contact.Addresses == nil {
		address = w.To // it names no contact, so it is taken for an address
	}
	for _, kind := range needs.Kinds {
		address = cmp.Or(address, w.contact.Addresses[kind])
	}
	if address != "" && needs.Usable(address) {
		return i18n.Text{}
	}
	return i18n.Say("%s has no %s address for %s", route.Name, needs.Kinds[0], problem.Quote(w.To))
}

// refresh reads every alert that is on, in all namespaces.
func (s *Service) refresh(tx *store.Tx) error {
	watches, err := s.watches(tx, (*rule).enabled)
	if err != nil {
		return err
	}
	s.known.Store(&watches)
	return nil
}

// watches returns the alerts that wanted picks, by namespace and name.
func (s *Service) watches(tx *store.Tx, wanted func(*rule) bool) ([]*watch, error) {
	rules, err := s.rules.Current(tx)
	if err != nil {
		return nil, err
	}
	targets, err := s.Targets.Current(tx)
	if err != nil {
		return nil, err
	}
	contacts := contactCache{}
	var watches []*watch
	for _, id := range rules.IDs() {
		r := rules.ByID(id)
		if r.Deleted || r.unusable != nil || !wanted(r) {
			continue
		}
		w := &watch{rule: r.withDefaults(rules), locale: rules.Locale(r.Namespace)}
		for _, name := range w.Routes() {
			w.targets = append(w.targets, targets.In(w.Namespace)[name])
		}
		w.contact, err = contacts.read(tx, contactKey{namespace: w.Namespace, name: w.To})
		if err != nil {
			return nil, err
		}
		watches = append(watches, w)
	}
	slices.SortFunc(watches, func(a, b *watch) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return watches, nil
}

type contactKey struct{ namespace, name string }

// contactCache saves reading a contact for each alert, since most alerts share their recipient.
type contactCache map[contactKey]wire.Contact

// read returns an empty contact if none has the name.
func (c contactCache) read(tx *store.Tx, key contactKey) (wire.Contact, error) {
	contact, cached := c[key]
	if cached || key.name == "" {
		return contact, nil
	}
	found, err := reminder.ReadContact(tx, key.namespace, key.name)
	if err != nil {
		return contact, err
	}
	if found != nil {
		contact = *found
	}
	c[key] = contact
	return contact, nil
}

func (s *Service) watchesIn(tx *store.Tx, namespace string) ([]*watch, error) {
	return s.watches(tx, func(r *rule) bool { return r.Namespace == namespace && r.enabled() })
}

func (s *Service) watchNamed(tx *store.Tx, namespace, name string) (*watch, error) {
	found, err := s.watches(tx, func(r *rule) bool { return r.Namespace == namespace && r.Name == name })
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, catalog.Missing(catalog.Key{Kind: wire.KindAlert, Name: name})
	}
	return found[0], nil
}

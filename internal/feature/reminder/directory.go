package reminder

import (
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// directories keeps the spellings of each namespace's contacts until the catalog changes.
type directories struct {
	names *catalog.Cache[listedContact]

	mu          sync.Mutex
	madeFrom    *catalog.Snapshot[listedContact]
	byNamespace map[string]*people.Directory
}

type listedContact struct {
	deleted   bool
	addresses map[string]string
}

func listContact(d *catalog.Definition) *listedContact {
	var contact wire.Contact
	_ = json.Unmarshal(d.Document, &contact) // it was checked when it was saved, and a deleted one needs no addresses
	return &listedContact{d.Deleted, contact.Addresses}
}

func newDirectories() *directories {
	return &directories{names: catalog.NewCache(wire.KindContact, listContact)}
}

// Directory returns the names and addresses of a namespace's contacts. It must not be changed.
func (s *Service) Directory(tx *store.Tx, namespace string) (*people.Directory, error) {
	d := s.directories
	snapshot, err := d.names.Current(tx)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.madeFrom != snapshot {
		d.madeFrom, d.byNamespace = snapshot, map[string]*people.Directory{}
	}
	if known := d.byNamespace[namespace]; known != nil {
		return known, nil
	}
	directory := new(people.Directory)
	for name, contact := range snapshot.In(namespace) {
		if !contact.deleted {
			directory.AddContact(name, contact.addresses)
		}
	}
	d.byNamespace[namespace] = directory
	return directory, nil
}

// findPeople returns the contacts that the settings name. A name that is no contact's exactly is read as another spelling of one,
// or as an address. Requests whose names are all exact cost one query together.
func (w *work) findPeople(upserts []*upsert) (contacts, error) {
	known, err := findContacts(w.tx, w.actor.Namespace, definedNamesOf(upserts))
	if err != nil {
		return nil, err
	}
	var inexact []*upsert
	for _, s := range upserts {
		if !known.hasAll(s.definedNames(nil)) || (s.row != nil && s.row.Handovers != nil) {
			inexact = append(inexact, s)
		}
	}
	if len(inexact) == 0 {
		return known, nil
	}
	directory, err := w.Directory(w.tx, w.actor.Namespace)
	if err != nil {
		return nil, err
	}
	for _, s := range inexact {
		s.resolve(directory)
	}
	return findContacts(w.tx, w.actor.Namespace, definedNamesOf(upserts))
}

func definedNamesOf(upserts []*upsert) (names []string) {
	for _, s := range upserts {
		names = s.definedNames(names)
	}
	return names
}

// resolve keeps a handover while the request still has the deleted contact.
// It leaves the caller's request as it is, since the transaction may be run again.
func (s *upsert) resolve(directory *people.Directory) {
	to, _ := directory.Resolve(onWire(s.To))
	escalateTo, _ := directory.Resolve(onWire(s.EscalateTo))
	if s.row != nil {
		to, escalateTo = Departures{s.row.Handovers, directory}.Replace(to, escalateTo)
	}
	resolved := *s.request
	s.request = &resolved
	s.refusal = resolved.setPeople(to, escalateTo)
	if s.refusal == nil {
		s.refusal = resolved.encode()
	}
}

func onWire(list []recipient) (shown []wire.Recipient) {
	for _, to := range list {
		shown = append(shown, wire.Recipient(to))
	}
	return shown
}

package reminder

import (
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// directories caches the names and addresses of each namespace's contacts, until the catalog changes.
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

// Directory returns the names and addresses of a namespace's contacts. The caller must not change it.
func (s *Service) Directory(tx *store.Tx, namespace string) (*people.Directory, error) {
	cache := s.directories
	snapshot, err := cache.names.Current(tx)
	if err != nil {
		return nil, err
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.madeFrom != snapshot {
		cache.madeFrom = snapshot
		cache.byNamespace = map[string]*people.Directory{}
	}
	if known := cache.byNamespace[namespace]; known != nil {
		return known, nil
	}
	directory := new(people.Directory)
	for name, contact := range snapshot.In(namespace) {
		if !contact.deleted {
			directory.AddContact(name, contact.addresses)
		}
	}
	cache.byNamespace[namespace] = directory
	return directory, nil
}

// findPeople returns the contacts that the upserts name. A name that matches no contact exactly is read as another spelling of one,
// or as an address. If all names are exact, this costs one query.
func (w *work) findPeople(upserts []*upsert) (contacts, error) {
	known, err := findContacts(w.tx, w.actor.Namespace, definedNamesOf(upserts))
	if err != nil {
		return nil, err
	}
	var unresolved []*upsert
	for _, u := range upserts {
		hasHandovers := u.row != nil && u.row.Handovers != nil
		if hasHandovers || !known.hasAll(u.definedNames(nil)) {
			unresolved = append(unresolved, u)
		}
	}
	if len(unresolved) == 0 {
		return known, nil
	}
	directory, err := w.Directory(w.tx, w.actor.Namespace)
	if err != nil {
		return nil, err
	}
	for _, u := range unresolved {
		u.resolve(directory)
	}
	return findContacts(w.tx, w.actor.Namespace, definedNamesOf(upserts))
}

func definedNamesOf(upserts []*upsert) (names []string) {
	for _, u := range upserts {
		names = u.definedNames(names)
	}
	return names
}

// resolve gives the upsert's people their contacts' exact names, and replaces deleted contacts with their heirs.
// It changes a copy of the caller's request, since the transaction may be run again.
func (u *upsert) resolve(directory *people.Directory) {
	to, _ := directory.Resolve(onWire(u.To))
	escalateTo, _ := directory.Resolve(onWire(u.EscalateTo))
	if u.row != nil {
		to, escalateTo = Departures{u.row.Handovers, directory}.Replace(to, escalateTo)
	}
	resolved := *u.request
	u.request = &resolved
	u.refusal = resolved.setPeople(to, escalateTo)
	if u.refusal == nil {
		u.refusal = resolved.encode()
	}
}

func onWire(list []recipient) (shown []wire.Recipient) {
	for _, to := range list {
		shown = append(shown, wire.Recipient(to))
	}
	return shown
}

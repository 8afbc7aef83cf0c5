package auth

import (
	"context"
	"regexp"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const maxNamespaceBytes = 63

// validNamespace allows no two hyphens together. In the name of a secret's variable a hyphen becomes an underscore,
// and two underscores end the namespace.
var validNamespace = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// CreateNamespace makes a namespace, unless it exists. One that exists must have any language or zone that is given.
func (s *Service) CreateNamespace(ctx context.Context, actor audit.Actor, given wire.NewNamespace) (wire.Namespace, bool, error) {
	name := given.Name
	if len(name) > maxNamespaceBytes || !validNamespace.MatchString(name) {
		return wire.Namespace{}, false, problem.Field("name",
			"must be up to %d lower-case letters and digits, with single hyphens between them", maxNamespaceBytes)
	}
	wanted, err := checkLocale(given.Language, given.Zone)
	if err != nil {
		return wire.Namespace{}, false, err
	}
	var namespace wire.Namespace
	var created bool
	err = s.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) (err error) {
		tx.Lock(store.LockCatalog)
		created, err = s.insertNamespace(tx, actor, name, wanted)
		if err != nil {
			return err
		}
		namespace, err = readNamespace(tx, name)
		return err
	})
	if err != nil {
		return wire.Namespace{}, false, err
	}
	otherLanguage := given.Language != "" && namespace.Language != string(wanted.Language)
	otherZone := given.Zone != "" && namespace.Zone != wanted.ZoneName()
	if otherLanguage || otherZone {
		return wire.Namespace{}, false, problem.Conflict(
			"the namespace %s exists, with another language or zone; change those with: duly namespace set --namespace %s",
			problem.Quote(name), name)
	}
	return namespace, created, nil
}

// insertNamespace does nothing if the namespace exists.
func (s *Service) insertNamespace(tx *store.Tx, actor audit.Actor, name string, defaults locale.Locale) (created bool, err error) {
	inserted, err := tx.Affect(`INSERT INTO namespaces (name, created_at) VALUES ($1, $2) {on conflict ignore}`, name, tx.Now())
	if err != nil || inserted == 0 {
		return false, err
	}
	audit.Record(tx, actor, audit.Entry{Action: "create", Kind: "Namespace", Name: name})
	locale.Save(tx, name, defaults)
	return true, s.furnish(tx, name)
}

// Namespace returns one that exists.
func (s *Service) Namespace(ctx context.Context, name string) (namespace wire.Namespace, err error) {
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		namespace, err = readNamespace(tx, name)
		return err
	})
	return namespace, err
}

// EditNamespace sets the default language or zone of the actor's namespace.
func (s *Service) EditNamespace(ctx context.Context, actor audit.Actor, edit wire.NamespaceEdit) (namespace wire.Namespace, err error) {
	if edit.Language == nil && edit.Zone == nil {
		return namespace, problem.Field("language", "or zone is required; give what is to change")
	}
	err = s.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) error {
		tx.Lock(store.LockCatalog)
		before, err := readNamespace(tx, actor.Namespace)
		if err != nil {
			return err
		}
		language, zone := before.Language, before.Zone
		if edit.Language != nil {
			language = *edit.Language
		}
		if edit.Zone != nil {
			zone = *edit.Zone
		}
		wanted, err := checkLocale(language, zone)
		if err != nil {
			return err
		}
		namespace = before
		namespace.Language = string(wanted.Language)
		namespace.Zone = wanted.ZoneName()
		var changed []string
		if namespace.Language != before.Language {
			changed = append(changed, "language")
		}
		if namespace.Zone != before.Zone {
			changed = append(changed, "zone")
		}
		if len(changed) == 0 {
			return nil
		}
		locale.Save(tx, actor.Namespace, wanted)
		audit.Record(tx, actor, audit.Entry{Action: "update", Kind: "Namespace", Name: actor.Namespace, Detail: audit.Changed(changed)})
		return nil
	})
	return namespace, err
}

// checkLocale reads a language and a zone, either of which may be empty.
func checkLocale(languageTag, zoneName string) (locale.Locale, error) {
	var r field.Reader
	checked := locale.Locale{Zone: r.Zone("zone", zoneName)}
	if languageTag != "" {
		language, known := i18n.Parse(languageTag)
		if !known {
			r.Fail("language", "must be en or zh")
		}
		checked.Language = language
	}
	return checked, r.Err()
}

const namespaceColumns = `name, language, zone, created_at`

func scanNamespace(row store.Row) (wire.Namespace, error) {
	var namespace wire.Namespace
	var createdAt int64
	err := row.Scan(&namespace.Name, &namespace.Language, &namespace.Zone, &createdAt)
	namespace.CreatedAt = wire.UnixMilli(createdAt)
	return namespace, err
}

func readNamespace(tx *store.Tx, name string) (namespace wire.Namespace, err error) {
	err = tx.Query(`SELECT `+namespaceColumns+` FROM namespaces WHERE name = $1`, store.Args{name}, func(row store.Row) (err error) {
		namespace, err = scanNamespace(row)
		return err
	})
	return namespace, err
}

func (s *Service) furnish(tx *store.Tx, namespace string) error {
	if s.ProvideDefaults == nil {
		return nil
	}
	return s.ProvideDefaults(tx, namespace)
}

// Namespaces lists them by name.
func (s *Service) Namespaces(ctx context.Context, page wire.Page) (wire.List[wire.Namespace], error) {
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.Namespace]{}, err
	}
	var found []wire.Namespace
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		return tx.Query(`SELECT `+namespaceColumns+` FROM namespaces WHERE name > $1 ORDER BY name LIMIT $2`, store.Args{after, size + 1},
			func(row store.Row) error {
				namespace, err := scanNamespace(row)
				if err != nil {
					return err
				}
				found = append(found, namespace)
				return nil
			})
	})
	if err != nil {
		return wire.List[wire.Namespace]{}, err
	}
	return store.NewList(found, size, func(i int) string { return found[i].Name }), nil
}

// checkNamespace refuses one that does not exist.
func (s *Service) checkNamespace(ctx context.Context, name string) error {
	if era, known := s.namespaces.Load(name); known && era == s.db.Era() {
		return nil
	}
	missing := problem.NotFound("%s: there is no namespace %s; make it with: duly namespace create NAME",
		wire.NamespaceHeader, problem.Quote(name))
	if !validNamespace.MatchString(name) {
		return missing
	}
	return s.db.Read(ctx, func(tx *store.Tx) error {
		found, err := tx.Get(`SELECT 1 FROM namespaces WHERE name = $1`, store.Args{name}, new(int64))
		if err != nil {
			return err
		}
		if !found {
			return missing
		}
		s.namespaces.Store(name, tx.Era())
		return nil
	})
}

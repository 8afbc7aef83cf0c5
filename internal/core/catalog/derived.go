package catalog

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Derived is the name of a definition that Duly makes for this one, such as a scan's own target.
// It has a colon, which no user's name can have. Lists leave it out.
func (k Key) Derived() string { return strings.ToLower(string(k.Kind)) + ":" + k.Name }

// IsDerived reports whether Key.Derived made a name.
func IsDerived(name string) bool { return strings.Contains(name, ":") }

// DerivedFrom is the reverse of Key.Derived. It gives the zero Key for any other name.
func DerivedFrom(name string) Key {
	prefix, own, derived := strings.Cut(name, ":")
	if !derived {
		return Key{}
	}
	for _, kind := range wire.Kinds() {
		if strings.EqualFold(string(kind), prefix) {
			return Key{Kind: kind, Name: own}
		}
	}
	return Key{}
}

// Derive saves a derived definition, or with a nil document deletes it. It is for Kind.Applied, and checks nothing.
func Derive(tx *store.Tx, namespace string, key Key, document []byte) error {
	last, err := Find(tx, namespace, key)
	if err != nil {
		return err
	}
	w := &writer{tx: tx}
	if document == nil {
		return w.markDeleted(last)
	}
	next := &Definition{Namespace: namespace, Key: key, Version: 1, Document: document, SavedAt: tx.Now(), SavedBy: builtInAuthor}
	if last != nil {
		next.Version = last.Version + 1
	}
	return w.insertVersion(next)
}

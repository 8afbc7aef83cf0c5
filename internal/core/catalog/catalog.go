// Package catalog keeps named, versioned definitions. To it they are opaque documents; a Kind knows what they mean.
package catalog

import (
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Kind is what the catalog needs to know about one kind of definition.
type Kind interface {
	// Check validates a document, and returns it in a form that is equal for equal content.
	// Where it has a masked secret, that of previous is kept; previous is nil for a new definition.
	Check(namespace string, document, previous []byte) (checked []byte, references []Reference, err error)
	// Show returns a checked document with its secrets masked.
	Show(document []byte) ([]byte, error)
	// Applied does what follows from a change, in its transaction, or refuses it. One of the two may be nil.
	Applied(tx *store.Tx, before, after *Definition) error
	// Schema describes a document, with the given properties beside its own.
	Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema
}

// Reporter is a Kind whose definitions are read back with a status beside their own fields.
type Reporter interface {
	Status(tx *store.Tx, d *Definition) (any, error)
}

// HasBuiltIns is a Kind that has built-in definitions. Their names can be used before anything is saved under them.
type HasBuiltIns interface {
	// BuiltIn returns the document that such a name stands for, or nil.
	BuiltIn(name string) []byte
}

// Key names a definition within a namespace.
type Key struct {
	Kind wire.Kind
	Name string
}

func (k Key) String() string { return string(k.Kind) + " " + problem.Quote(k.Name) }

// Text is String with the kind in the reader's language. A phrase should be given this, and not the key itself.
func (k Key) Text() i18n.Text { return i18n.Say("%s %s", i18n.Value(k.Kind), problem.Quote(k.Name)) }

// Reference is a field that names another definition.
type Reference struct {
	Field string
	Key
	// Suits may be nil. It can refuse the checked document of the other definition.
	// A Kind that has such references is a Dependant.
	Suits func(document []byte) error
}

// Definition is one version of a document.
type Definition struct {
	// ID is the same for every version, and after the definition has been deleted and made again.
	ID        int64
	Namespace string
	Key
	Version  int64
	Deleted  bool
	Document []byte
	SavedAt  int64
	// SavedBy is a signature, which audit.Signer reads.
	SavedBy string
	// Pause is nil unless the definition is paused now. It belongs to no version, and outlasts a deletion.
	Pause *wire.Pause
	// switches counts its pauses and resumes.
	switches int64
	// savedPaused says that release 1.0.0 saved this version with `paused`.
	savedPaused bool
	// lost has the secrets that this node could not decrypt.
	lost seals
}

// Generation rises with each version, each pause and each resume.
func (d *Definition) Generation() int64 { return d.Version + d.switches }

// exists reports whether the definition, which may be nil, has not been deleted.
func (d *Definition) exists() bool { return d != nil && !d.Deleted }

// document returns nil for a nil definition.
func (d *Definition) document() []byte {
	if d == nil {
		return nil
	}
	return d.Document
}

// builtInAuthor is who saves the definitions that no person has written.
const builtInAuthor = "Duly"

// Catalog holds the definitions of every namespace.
type Catalog struct {
	db    *store.DB
	kinds map[wire.Kind]Kind
}

// New returns a catalog of these kinds.
func New(db *store.DB, kinds map[wire.Kind]Kind) *Catalog { return &Catalog{db: db, kinds: kinds} }

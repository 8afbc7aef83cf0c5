package target

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Kind reads targets' documents.
type Kind struct {
	// Types gives empty settings for each type's name.
	Types map[string]func() Settings
	// Derived is Types for the targets that Duly makes for itself. No user may save one.
	Derived map[string]func() Settings
	// Off says why this node may not use some of the Types. It still reads their documents, and leaves their tasks to other nodes.
	Off   map[string]error
	Vault secret.Vault
	// Contacts, unless it is nil, finds a defined contact, or gives nil.
	Contacts func(ctx context.Context, namespace, name string) (*wire.Contact, error)
	// Databases are those that guards ask.
	Databases source.Databases
}

// Referrer is Settings that name other definitions.
type Referrer interface{ References() []catalog.Reference }

// Unsigned is the Settings of a group chat whose vendor, unlike others, has no signing secret.
type Unsigned interface{ TakesNoSignature() }

type typeField struct {
	Type string `json:"type"`
}

// document is a target as it is written: its type, that type's settings, and the rest.
type document struct {
	typeField
	Spec
	settings Settings
}

// secretParts are the parts of a document that may hold secrets.
type secretParts struct {
	Settings Settings
	Guard    *GuardSpec `json:"guard"`
}

func (d *document) secrets() *secretParts { return &secretParts{d.settings, d.Guard} }

func (d *document) encode() ([]byte, error) { return strictjson.Merge(d.typeField, d.settings, d.Spec) }

func (k Kind) read(data []byte) (*document, error) {
	var parts struct {
		document
		Rest jsontext.Value `json:",embed"`
	}
	if err := strictjson.Decode(data, &parts); err != nil {
		return nil, err
	}
	d := &parts.document
	if derived := k.Derived[d.Type]; derived != nil {
		d.settings = derived()
		return d, nil
	}
	if k.Types[d.Type] == nil {
		return nil, k.unknownType()
	}
	d.settings = k.Types[d.Type]()
	if len(parts.Rest) == 0 {
		return d, nil
	}
	if err := strictjson.Decode(parts.Rest, d.settings); err != nil {
		return d, d.explainUnknownField(err)
	}
	return d, nil
}

// explainUnknownField improves an error about a field that the target's type does not have. Other errors pass.
func (d *document) explainUnknownField(err error) error {
	p, isProblem := problem.As(err)
	if !isProblem || len(p.Faults) != 1 {
		return err
	}
	name := p.Faults[0].Field
	if nested := strings.ContainsAny(name, ".["); nested {
		return err
	}
	if _, unsigned := d.settings.(Unsigned); unsigned && name == "secret" {
		return problem.Field("secret", "has no use, since a %s webhook takes no signature and its key is part of url; "+
			"leave it out, and write the key in url as ${secret.NAME}", d.Type)
	}
	ownFields := strictjson.Fields(reflect.TypeOf(d.settings).Elem())
	if slices.Contains(ownFields, name) {
		return err
	}
	// The user may have meant one of the fields that all types have, so those are offered too.
	return problem.Field(name, "is not a known field; use %s", problem.Choices(append(ownFields, commonFields(d.settings)...)))
}

// commonFields names those fields of Spec that a type takes.
func commonFields(settings Settings) []string {
	fields := strictjson.Fields(reflect.TypeFor[Spec]())
	if _, completes := settings.(Completer); completes {
		return fields
	}
	return slices.DeleteFunc(fields, func(field string) bool { return field == "completion" })
}

func (k Kind) unknownType() error {
	return problem.Field("type", "must be %s", problem.Choices(slices.Sorted(maps.Keys(k.Types))))
}

// TypeOf returns the type of a checked document.
func (k Kind) TypeOf(data []byte) string {
	if d, _ := k.read(data); d != nil {
		return d.Type
	}
	return ""
}

// Check is part of catalog.Kind.
func (k Kind) Check(namespace string, data, previous []byte) ([]byte, []catalog.Reference, error) {
	d, err := k.read(data)
	if err != nil {
		return nil, nil, err
	}
	if k.Types[d.Type] == nil { // read also takes the derived types, which no user may save
		return nil, nil, k.unknownType()
	}
	before, err := k.read(previous)
	if err != nil {
		before = &document{} // there are no earlier secrets to keep
	}
	if err := secret.Unmask(d.secrets(), before.secrets()); err != nil {
		return nil, nil, err
	}
	checked, err := d.encode()
	if err != nil {
		return nil, nil, err
	}
	_, policyErr := d.policy()
	unusedErr := d.checkUnused()
	connection, connectErr := k.connect(namespace, d)
	if connectErr == nil {
		connection.Close()
	}
	return checked, d.references(), problem.Join(connectErr, policyErr, unusedErr)
}

func (d *document) references() []catalog.Reference {
	references := make([]catalog.Reference, len(d.Then))
	for i, then := range d.Then {
		references[i] = catalog.Reference{
			Field: fmt.Sprintf("then[%d].target", i),
			Key:   catalog.Key{Kind: wire.KindTarget, Name: then.Target},
		}
	}
	if referrer, ok := d.settings.(Referrer); ok {
		references = append(references, referrer.References()...)
	}
	return append(references, d.Guard.References()...)
}

// DependsOn implements catalog.Dependant.
func (Kind) DependsOn() wire.Kind { return wire.KindSource }

// Fits implements catalog.Dependant.
func (k Kind) Fits(_ *store.Tx, definition, referent *catalog.Definition) error {
	d, err := k.read(definition.Document)
	if err != nil {
		return nil // a newer node wrote it, so this one cannot judge it
	}
	return catalog.CheckReferences(d.references(), referent)
}

// Show is part of catalog.Kind.
func (k Kind) Show(data []byte) ([]byte, error) {
	d, err := k.read(data)
	if err != nil {
		return nil, err
	}
	secret.Mask(d.secrets())
	return d.encode()
}

// Switched implements catalog.Pausable. It has nothing to do, since dispatch follows the target's generation.
func (Kind) Switched(*store.Tx, *catalog.Definition, *wire.Pause) error { return nil }

// Schema is part of catalog.Kind.
func (k Kind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	described := catalog.TypesSchema[Spec](registry, header, k.Types)
	for _, ofType := range described.OneOf {
		if _, completes := k.Types[ofType.Title]().(Completer); !completes {
			delete(ofType.Properties, "completion")
		}
	}
	return described
}

// NewDirectory returns an empty cache of targets.
func (k Kind) NewDirectory() *Directory { return catalog.NewCache(wire.KindTarget, k.Compile) }

// Compile reads one version of a target.
func (k Kind) Compile(definition *catalog.Definition) *Target {
	t := &Target{Definition: definition}
	t.Unusable = k.fillIn(t)
	t.Paused = definition.Pause != nil
	return t
}

// fillIn sets a target's type and policy from its document. It returns why this node cannot use the target, if it cannot.
func (k Kind) fillIn(t *Target) error {
	d, err := k.read(t.Document)
	if err != nil {
		return err
	}
	t.Type = d.Type
	t.Policy, err = d.policy()
	if err != nil {
		return err
	}
	if err := k.Off[d.Type]; err != nil {
		return err
	}
	return t.LostSecret()
}

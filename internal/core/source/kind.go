package source

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
)

// Kind is the catalog's kind for sources.
type Kind struct {
	// Types gives empty settings for each type's name.
	Types map[string]func() Settings
	Vault secret.Vault
	// Host has what is the same for all sources. Open fills in Known and Zone.
	Host Host
}

// common is the part of a document that every type has.
type common struct {
	Type string `json:"type"`
	Zone string `json:"zone,omitzero" doc:"The IANA zone of times that carry none, and of :now."`
}

type document struct {
	common
	settings Settings
}

func (d *document) encode() ([]byte, error) { return strictjson.Merge(d.common, d.settings) }

func (k *Kind) read(data []byte) (*document, error) {
	var parts struct {
		document
		Rest jsontext.Value `json:",embed"`
	}
	if err := strictjson.Decode(data, &parts); err != nil {
		return nil, err
	}
	d := &parts.document
	if k.Types[d.Type] == nil {
		return nil, problem.Field("type", "must be %s", problem.Choices(slices.Sorted(maps.Keys(k.Types))))
	}
	d.settings = k.Types[d.Type]()
	if len(parts.Rest) == 0 {
		return d, nil
	}
	return d, strictjson.Decode(parts.Rest, d.settings)
}

// UnusedChecker is Settings in which one setting can leave another without effect.
type UnusedChecker interface {
	// CheckUnused is called when a source is saved, before its secrets are resolved.
	CheckUnused() error
}

// Check is part of catalog.Kind.
func (k *Kind) Check(namespace string, data, previous []byte) ([]byte, []catalog.Reference, error) {
	d, err := k.read(data)
	if err != nil {
		return nil, nil, err
	}
	var before Settings
	if old, err := k.read(previous); err == nil {
		before = old.settings
	}
	if err := secret.Unmask(d.settings, before); err != nil {
		return nil, nil, err
	}
	if checker, ok := d.settings.(UnusedChecker); ok {
		if err := checker.CheckUnused(); err != nil {
			return nil, nil, err
		}
	}
	checked, err := d.encode()
	if err != nil {
		return nil, nil, err
	}
	opened, err := k.Open(&catalog.Definition{Namespace: namespace, Document: checked})
	if err != nil {
		return checked, nil, err
	}
	opened.Close()
	return checked, nil, nil
}

// Show is part of catalog.Kind.
func (k *Kind) Show(data []byte) ([]byte, error) {
	d, err := k.read(data)
	if err != nil {
		return nil, err
	}
	secret.Mask(d.settings)
	return d.encode()
}

// Applied has nothing to do: whoever uses a source reads its current version.
func (*Kind) Applied(*store.Tx, *catalog.Definition, *catalog.Definition) error { return nil }

// Schema is part of catalog.Kind.
func (k *Kind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	return catalog.TypesSchema[common](registry, header, k.Types)
}

// Opened is one version of a source, with its secrets as they were when it was opened.
type Opened struct {
	Source
	Host
}

// Open resolves a source's secrets as they are now.
func (k *Kind) Open(definition *catalog.Definition) (*Opened, error) {
	d, err := k.read(definition.Document)
	if err != nil {
		return nil, err
	}
	if err := definition.LostSecret(); err != nil {
		return nil, err
	}
	host := k.Host
	host.Known = new(secret.Scrubber)
	var r field.Reader
	host.Zone = r.Zone("zone", d.Zone)
	if err := r.Err(); err != nil {
		return nil, err
	}
	if err := k.Vault.Resolve(definition.Namespace, d.settings, host.Known); err != nil {
		return nil, err
	}
	source, err := d.settings.Open(host)
	if err != nil {
		return nil, err
	}
	return &Opened{Source: source, Host: host}, nil
}

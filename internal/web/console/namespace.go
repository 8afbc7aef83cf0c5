package console

import (
	"cmp"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

// languageChoices name each language in itself.
var languageChoices = []option{{string(i18n.English), "English"}, {string(i18n.Chinese), "简体中文"}}

type namespacePage struct {
	wire.Namespace
	Languages []option
	Zones     []string
}

func showNamespace(v *visit) error {
	namespace, err := v.api.Namespace(v.ctx)
	if err != nil {
		return err
	}
	v.suggest("default_language", namespace.Language)
	v.suggest("default_zone", namespace.Zone)
	return v.show("namespace-defaults", v.T("Language and time zone"), namespacePage{namespace, languageChoices, commonZones})
}

func editNamespace(v *visit) error {
	_, err := v.api.EditNamespace(v.ctx, wire.NamespaceEdit{Language: new(v.Value("default_language")), Zone: new(v.Value("default_zone"))})
	return v.done(err, v.Link("access/namespace"), v.T("Saved."))
}

// Defaults is the namespace, read once for a page. If it cannot be read, it has no language and no zone.
func (v *visit) Defaults() wire.Namespace {
	if v.defaults == nil {
		namespace, _ := v.api.Namespace(v.ctx)
		v.defaults = &namespace
	}
	return *v.defaults
}

// suggestedZone is what a form offers for something that outlasts the visit.
func (v *visit) suggestedZone() string { return cmp.Or(v.Defaults().Zone, v.Zone.String()) }

// Speaks names the language of a contact who has this one, or none.
func (v *visit) Speaks(tag string) string {
	defaults := locale.Locale{Language: i18n.Language(v.Defaults().Language)}
	if defaults.LanguageOr(tag) == i18n.Chinese {
		return languageChoices[1].Label
	}
	return languageChoices[0].Label
}

// newContactsLanguage is what a contact who is made here without a language is given. It is empty if the namespace's will do.
func (v *visit) newContactsLanguage() string {
	if v.Language != i18n.Chinese || v.Defaults().Language == string(i18n.Chinese) {
		return ""
	}
	return string(i18n.Chinese)
}

// withLanguage gives a new contact's document newContactsLanguage, unless it names one.
func (v *visit) withLanguage(document json.RawMessage) (json.RawMessage, error) {
	language := v.newContactsLanguage()
	_, named := fieldsOf[map[string]json.RawMessage](document)["language"]
	if language == "" || named {
		return document, nil
	}
	return strictjson.Merge(jsontext.Value(document), wire.Contact{Language: language})
}

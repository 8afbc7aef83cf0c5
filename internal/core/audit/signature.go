package audit

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// signatureMark separates a name from what it acted as. No name can hold a control character.
const signatureMark = "\x1f"

// Signature is what a record keeps of who did something. Signer reads it.
func (a Actor) Signature() string { return Sign(a.Name, a.As) }

// Label names the actor in a sentence.
func (a Actor) Label() i18n.Text { return Label(a.Name, a.As) }

// Label is wire.Acting.Label in any language.
func Label(name string, as wire.Acting) i18n.Text {
	if as.Kind == "" {
		return i18n.Verbatim(name)
	}
	acting := i18n.Value(as.Kind)
	if as.Maker != "" {
		acting = i18n.Say("actor|%s from %s", acting, i18n.Value(as.Maker))
	}
	return i18n.Say("%s (%s)", name, i18n.Join("%s %s", acting, i18n.Verbatim(as.Token)))
}

// Sign is the reverse of Signer.
func Sign(name string, as wire.Acting) string {
	if as.Kind == "" {
		return name
	}
	return name + signatureMark + encodeActing(as)
}

// Signer reads a signature. A bare name is Duly's own, or was recorded by 1.0.0.
func Signer(signature string) (name string, as wire.Acting) {
	name, encoded, _ := strings.Cut(signature, signatureMark)
	return name, decodeActing(encoded)
}

// SignerLabel names a signer in a sentence.
func SignerLabel(signature string) i18n.Text { return Label(Signer(signature)) }

// encodeActing puts the kind first and the token next, so that a query can filter by a prefix.
func encodeActing(as wire.Acting) string {
	if as.Kind == "" {
		return ""
	}
	return string(as.Kind) + ":" + as.Token + ":" + string(as.Maker)
}

func decodeActing(encoded string) wire.Acting {
	kind, rest, _ := strings.Cut(encoded, ":")
	token, maker, _ := strings.Cut(rest, ":")
	return wire.Acting{Kind: wire.ActorKind(kind), Token: token, Maker: wire.ActorKind(maker)}
}

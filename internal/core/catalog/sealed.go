package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/wire"
)

// KindsWithSecrets are those whose documents have fields of the types in the package secret.
var KindsWithSecrets = []wire.Kind{wire.KindTarget, wire.KindSource, wire.KindModel, wire.KindPolicy}

// seals holds the encrypted strings of a stored document, by their places. The document has masks in those places,
// and keeps the seals in a member $sealed, which no kind accepts from a user. So a lost key loses nothing but the secrets.
type seals map[jsontext.Pointer]keyring.Sealed

// texts holds strings of a document as they are written, quotes included, so that opening gives back the same bytes.
type texts map[jsontext.Pointer]string

// owner binds a sealed value to its definition.
func owner(namespace string, key Key) string {
	return namespace + "/" + string(key.Kind) + "/" + key.Name
}

// cutSeals separates a stored document from its member $sealed.
func cutSeals(stored []byte) (document []byte, sealed seals, err error) {
	if !bytes.Contains(stored, []byte(`"$sealed"`)) {
		return stored, nil, nil
	}
	var parts struct {
		Seals seals          `json:"$sealed"`
		Rest  jsontext.Value `json:",embed"`
	}
	if err := json.Unmarshal(stored, &parts); err != nil {
		return nil, nil, err
	}
	if parts.Seals == nil {
		return stored, nil, nil
	}
	return parts.Rest, parts.Seals, nil
}

// addSeals returns the stored form of a document. masks has what is shown in each sealed place.
func addSeals(document []byte, sealed seals, masks texts) ([]byte, error) {
	if len(sealed) == 0 {
		return document, nil
	}
	document, err := rewriteTexts(document, func(place jsontext.Pointer, text string) string {
		if _, isSealed := sealed[place]; isSealed {
			return masks[place]
		}
		return text
	})
	if err != nil {
		return nil, err
	}
	member, err := json.Marshal(sealed, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	// The member is added by hand, since an encoder would not keep the document's bytes.
	unclosed := document[:bytes.LastIndexByte(document, '}')]
	return fmt.Appendf(unclosed, `,"$sealed":%s}`, member), nil
}

// unseal returns a stored document as it was saved. What the keys cannot open stays masked, and is in lost.
func unseal(keys keyring.Ring, namespace string, key Key, stored []byte) (document []byte, lost seals, err error) {
	document, lost, err = cutSeals(stored)
	if err != nil {
		return nil, nil, err
	}
	if len(lost) == 0 {
		return document, nil, nil
	}
	document, err = rewriteTexts(document, func(place jsontext.Pointer, text string) string {
		if opened, ok := keys.Open(lost[place], owner(namespace, key)); ok {
			delete(lost, place)
			return string(opened)
		}
		return text
	})
	return document, lost, err
}

// rewriteTexts replaces each string value of a document with what fn makes of it, and leaves every other byte alone.
func rewriteTexts(document []byte, fn func(place jsontext.Pointer, text string) string) ([]byte, error) {
	in := jsontext.NewDecoder(bytes.NewReader(document))
	var out []byte
	var copied int64 // how much of the document is in out
	for {
		if !isAtText(in) {
			_, err := in.ReadToken()
			if errors.Is(err, io.EOF) {
				return append(out, document[copied:]...), nil
			}
			if err != nil {
				return nil, err
			}
			continue
		}
		text, err := in.ReadValue()
		if err != nil {
			return nil, err
		}
		end := in.InputOffset()
		start := end - int64(len(text))
		out = append(out, document[copied:start]...)
		out = append(out, fn(in.StackPointer(), string(text))...)
		copied = end
	}
}

// isAtText reports whether a string comes next that is a value, and not a member's name.
func isAtText(in *jsontext.Decoder) bool {
	parent, tokensRead := in.StackIndex(in.StackDepth())
	isName := parent == '{' && tokensRead%2 == 0
	return !isName && in.PeekKind() == '"'
}

func textsOf(document []byte) (texts, error) {
	all := texts{}
	_, err := rewriteTexts(document, func(place jsontext.Pointer, text string) string {
		all[place] = text
		return text
	})
	return all, err
}

// findSecrets returns the strings of a checked document that hold secrets, and what is shown for them.
// They are those that its kind masks, so whatever is hidden from readers is encrypted too.
func findSecrets(kind Kind, document []byte) (secrets, masks texts, err error) {
	shown, err := kind.Show(document)
	if err != nil {
		return nil, nil, err
	}
	masks, err = textsOf(shown)
	if err != nil {
		return nil, nil, err
	}
	secrets, err = textsOf(document)
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(secrets, func(place jsontext.Pointer, text string) bool {
		return masks[place] == text || !strings.Contains(masks[place], wire.Masked)
	})
	return secrets, masks, nil
}

// fieldAt writes a place as errors name it: /headers/X-Key as headers.X-Key, and /secret/1 as secret[1].
func fieldAt(place jsontext.Pointer) (field string) {
	for token := range place.Tokens() {
		if strings.Trim(token, "0123456789") == "" {
			field += "[" + token + "]"
		} else {
			field += "." + token
		}
	}
	return strings.TrimPrefix(field, ".")
}

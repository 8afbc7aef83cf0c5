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

// seals holds the encrypted strings of a stored document, by their places. The document itself has them masked,
// and these beside its fields under $sealed, which no kind accepts from a user. So a lost key loses nothing but the secrets.
type seals map[jsontext.Pointer]keyring.Sealed

// texts holds strings of a document as they are written, quotes included, so that opening gives back the same bytes.
type texts map[jsontext.Pointer]string

// owner binds a sealed value to its definition.
func owner(namespace string, key Key) string {
	return namespace + "/" + string(key.Kind) + "/" + key.Name
}

func cutSeals(stored []byte) (document []byte, _ seals, _ error) {
	if !bytes.Contains(stored, []byte(`"$sealed"`)) {
		return stored, nil, nil
	}
	var parts struct {
		Seals seals          `json:"$sealed"`
		Rest  jsontext.Value `json:",embed"`
	}
	if err := json.Unmarshal(stored, &parts); err != nil || parts.Seals == nil {
		return stored, nil, err
	}
	return parts.Rest, parts.Seals, nil
}

// addSeals returns the stored form of a document. masks has what is shown in each sealed place.
func addSeals(document []byte, sealed seals, masks texts) ([]byte, error) {
	if len(sealed) == 0 {
		return document, nil
	}
	document, err := rewriteTexts(document, func(place jsontext.Pointer, text string) string {
		if _, is := sealed[place]; is {
			return masks[place]
		}
		return text
	})
	if err != nil {
		return nil, err
	}
	// An encoder would not keep the document's bytes.
	member, err := json.Marshal(sealed, json.Deterministic(true))
	return fmt.Appendf(document[:bytes.LastIndexByte(document, '}')], `,"$sealed":%s}`, member), err
}

// unseal returns a stored document as it was saved. What the keys cannot open stays masked, and is in lost.
func unseal(keys keyring.Ring, namespace string, key Key, stored []byte) (document []byte, lost seals, err error) {
	document, lost, err = cutSeals(stored)
	if len(lost) == 0 {
		return document, nil, err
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
	var copied int64
	for {
		within, count := in.StackIndex(in.StackDepth())
		if isName := within == '{' && count%2 == 0; isName || in.PeekKind() != '"' {
			if _, err := in.ReadToken(); errors.Is(err, io.EOF) {
				return append(out, document[copied:]...), nil
			} else if err != nil {
				return nil, err
			}
			continue
		}
		text, err := in.ReadValue()
		if err != nil {
			return nil, err
		}
		out = append(out, document[copied:in.InputOffset()-int64(len(text))]...)
		out, copied = append(out, fn(in.StackPointer(), string(text))...), in.InputOffset()
	}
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
	if masks, err = textsOf(shown); err != nil {
		return nil, nil, err
	}
	secrets, err = textsOf(document)
	maps.DeleteFunc(secrets, func(place jsontext.Pointer, text string) bool {
		return masks[place] == text || !strings.Contains(masks[place], wire.Masked)
	})
	return secrets, masks, err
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

package catalog

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const maxDocumentBytes = 1 << 20

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,99}$`)

// draft is a document that is about to be saved.
type draft struct {
	Key
	document []byte
	field    string // where it stands in the request
	// amended says that it is the current document with a switch turned, so it needs no check. A target can then
	// be paused even though its secret has gone missing.
	amended bool
	// keep names fields that stay as they are if the document leaves them out.
	keep []string
}

// readDraft parts a document from its header. implied is what the request's path says, if anything.
func (c *Catalog) readDraft(data []byte, implied Key) (draft, error) {
	if len(data) > maxDocumentBytes {
		return draft{}, problem.New(http.StatusRequestEntityTooLarge, "a definition may be %d KiB at most; make it smaller", maxDocumentBytes>>10)
	}
	read := struct {
		wire.Header
		Status jsontext.Value `json:"status"` // ignored, like most of the header
		Rest   jsontext.Value `json:",embed"`
	}{Header: wire.Header{Kind: implied.Kind, Name: implied.Name}}
	if err := strictjson.Decode(data, &read); err != nil {
		return draft{}, err
	}
	switch {
	case c.kinds[read.Kind] == nil:
		return draft{}, problem.Field("kind", "must be %s", problem.Choices(slices.Sorted(maps.Keys(c.kinds))))
	case implied.Kind != "" && read.Kind != implied.Kind:
		return draft{}, problem.Field("kind", "differs from the kind in the path; leave it out")
	case implied.Name != "" && read.Name != implied.Name:
		return draft{}, problem.Field("name", "differs from the name in the path; leave it out")
	case !validName.MatchString(read.Name):
		return draft{}, problem.Field("name", "must be 1 to 100 letters, digits, dots, hyphens or underscores, and start with a letter or a digit")
	case len(read.Rest) == 0:
		read.Rest = jsontext.Value("{}")
	}
	return draft{Key: Key{read.Kind, read.Name}, document: read.Rest}, nil
}

// withKept returns the document with those fields of previous that it keeps.
func (d draft) withKept(previous []byte) ([]byte, error) {
	if previous == nil || d.keep == nil {
		return d.document, nil
	}
	var old, given map[string]jsontext.Value
	if err := problem.Join(json.Unmarshal(previous, &old), json.Unmarshal(d.document, &given)); err != nil {
		return nil, err
	}
	maps.DeleteFunc(old, func(name string, _ jsontext.Value) bool { return given[name] != nil || !slices.Contains(d.keep, name) })
	return strictjson.Merge(jsontext.Value(d.document), old)
}

// changedFields names the top-level fields in which two checked documents differ.
func changedFields(before, after []byte) ([]string, error) {
	var old, current map[string]jsontext.Value
	if err := problem.Join(json.Unmarshal(before, &old), json.Unmarshal(after, &current)); err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return bytes.Equal(old[name], current[name]) }), nil
}

// IsName reports whether a definition may be called so.
func IsName(name string) bool { return validName.MatchString(name) }

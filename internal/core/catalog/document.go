package catalog

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const maxDocumentBytes = 1 << 20

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,99}$`)

// draft is a document that is about to be saved.
type draft struct {
	Key
	document []byte
	// field is where it stands in the request, such as documents[2].
	field  string
	origin origin
	// file is the base name of the file that it was read from. It is empty if that has none, or is not known.
	file string
	// atStart says that it is from --config, and modifiedAt is then when its file was last written.
	atStart    bool
	modifiedAt int64
	// force makes the document win over whatever has been changed since.
	force  bool
	paused pausedValue
	// shownPause is the pause that the document shows, if it was read from the store during one.
	shownPause wire.Pause
	// copyOf is the version that the document was read from, or 0. copySavedAt is when that was saved, as the document gives it.
	copyOf      int64
	copySavedAt wire.Time
}

// byHand reports whether someone read the definition and then wrote this draft. Other drafts may be repeated without a look.
func (d draft) byHand() bool { return d.origin == noOrigin || d.origin == fromCopy }

// readDraft separates a document from its header. inPath has the kind and the name in the request's path, if it has them.
func (c *Catalog) readDraft(data []byte, inPath Key) (draft, error) {
	if len(data) > maxDocumentBytes {
		return draft{}, problem.New(http.StatusRequestEntityTooLarge,
			"a definition may be %d KiB at most; make it smaller", maxDocumentBytes>>10)
	}
	given := struct {
		wire.Header
		Status jsontext.Value `json:"status"` // ignored, like most of the header
		Rest   jsontext.Value `json:",embed"`
	}{Header: wire.Header{Kind: inPath.Kind, Name: inPath.Name}}
	if err := strictjson.Decode(data, &given); err != nil {
		return draft{}, err
	}
	key := Key{Kind: given.Kind, Name: given.Name}
	if err := c.checkKey(key, inPath); err != nil {
		return draft{}, err
	}
	if len(given.Rest) == 0 {
		given.Rest = jsontext.Value("{}")
	}
	d := draft{Key: key, document: given.Rest, copyOf: given.Version, copySavedAt: given.UpdatedAt}

	if _, isPausable := c.kinds[d.Kind].(Pausable); !isPausable {
		if given.Pause != nil {
			return draft{}, problem.Field("pause", "has no use, since %s cannot be paused; remove it", plural(d.Kind))
		}
		return d, nil
	}
	var err error
	d.document, d.paused, err = cutPaused(d.document)
	if err != nil {
		return draft{}, err
	}
	if given.Pause != nil {
		d.shownPause = *given.Pause
	}
	return d, checkReason("pause.reason", d.shownPause.Reason)
}

func (c *Catalog) checkKey(key, inPath Key) error {
	switch {
	case c.kinds[key.Kind] == nil:
		return problem.Field("kind", "must be %s", problem.Choices(slices.Sorted(maps.Keys(c.kinds))))
	case inPath.Kind != "" && key.Kind != inPath.Kind:
		return problem.Field("kind", "differs from the kind in the path; leave it out")
	case inPath.Name != "" && key.Name != inPath.Name:
		return problem.Field("name", "differs from the name in the path; leave it out")
	case key.Kind == wire.KindContact && !people.IsName(key.Name):
		return problem.Field("name",
			"must be 1 to 100 letters, digits, single spaces or the marks . _ - ' · ( ), and start with a letter or a digit")
	case key.Kind != wire.KindContact && !validName.MatchString(key.Name):
		return problem.Field("name", "must be 1 to 100 letters, digits, dots, hyphens or underscores, and start with a letter or a digit")
	}
	return nil
}

// plural names all the definitions of a kind, as in "targets".
func plural(kind wire.Kind) i18n.Text { return i18n.Value(kind.Collection()) }

// changedFields names the top-level fields in which two checked documents differ.
func changedFields(before, after []byte) ([]string, error) {
	var membersBefore, membersAfter map[string]jsontext.Value
	if err := json.Unmarshal(before, &membersBefore); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(after, &membersAfter); err != nil {
		return nil, err
	}
	isSame := func(name string) bool { return bytes.Equal(membersBefore[name], membersAfter[name]) }
	return slices.DeleteFunc(namesIn(membersBefore, membersAfter), isSame), nil
}

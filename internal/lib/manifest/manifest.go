// Package manifest reads definition files, in YAML or JSON, into JSON documents, and writes documents back as YAML.
//
// Its errors name a file and a line, and never show a value, which may be a secret.
package manifest

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// maxBytes bounds a set, both as it is read and as JSON. A server takes no larger request.
const maxBytes = wire.MaxBatchBytes

const tooManyBytes = "the definitions come to more than %d MiB; apply fewer at a time"

// Set is the documents of one or more files, each with the place that it came from.
type Set struct {
	documents []document
	encoding  string
	readBytes int
	jsonBytes int
}

type document struct {
	file string
	// info is nil for a stream.
	info os.FileInfo
	json json.RawMessage
	// lines says where the JSON came from, in order of offset. The YAML itself would take a hundred times the memory.
	lines []lineMark
}

// Load reads a file, or the *.yaml, *.yml and *.json files in and below a folder, in order of their names.
func Load(path string) (*Set, error) { return LoadEncoded(path, "") }

// LoadEncoded is Load with the encoding of the files that have no byte-order mark.
func LoadEncoded(path, encoding string) (*Set, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	set := &Set{encoding: encoding}
	if info.IsDir() {
		err = set.addFolder(path, []os.FileInfo{info})
	} else {
		err = set.addFile(path)
	}
	if err != nil {
		return nil, err
	}
	return set.unlessEmpty(path)
}

// Read reads one stream of documents. Errors call it by the given name.
func Read(name string, r io.Reader) (*Set, error) { return ReadEncoded(name, r, "") }

// ReadEncoded is Read with the encoding of a stream that has no byte-order mark.
func ReadEncoded(name string, r io.Reader, encoding string) (*Set, error) {
	set := &Set{encoding: encoding}
	if err := set.add(name, nil, r); err != nil {
		return nil, err
	}
	return set.unlessEmpty(name)
}

// Append adds the documents of another set after those of s.
func (s *Set) Append(other *Set) { s.documents = append(s.documents, other.documents...) }

// Documents returns each document as a JSON object, with its keys in the file's order.
func (s *Set) Documents() []json.RawMessage {
	documents := make([]json.RawMessage, len(s.documents))
	for i, d := range s.documents {
		documents[i] = d.json
	}
	return documents
}

// Files returns the base name of each document's file, or nil if none has one. That of a stream is empty.
func (s *Set) Files() []string {
	if !slices.ContainsFunc(s.documents, func(d document) bool { return d.info != nil }) {
		return nil
	}
	names := make([]string, len(s.documents))
	for i, d := range s.documents {
		if d.info != nil {
			names[i] = strings.ToValidUTF8(filepath.Base(d.file), "?")
		}
	}
	return names
}

// Modified returns when each document's file was last written. That of a stream is zero.
func (s *Set) Modified() []time.Time {
	times := make([]time.Time, len(s.documents))
	for i, d := range s.documents {
		if d.info != nil {
			times[i] = d.info.ModTime()
		}
	}
	return times
}

func (s *Set) unlessEmpty(name string) (*Set, error) {
	if len(s.documents) == 0 {
		return nil, i18n.Errorf("%s: holds no definitions; "+
			"write each as YAML or JSON with a kind and a name, in a .yaml, .yml or .json file", name)
	}
	return s, nil
}

// addFolder follows links and skips hidden entries. A Kubernetes ConfigMap is mounted as links into a hidden folder.
func (s *Set) addFolder(dir string, ancestors []os.FileInfo) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			if !slices.ContainsFunc(ancestors, func(a os.FileInfo) bool { return os.SameFile(a, info) }) {
				err = s.addFolder(path, append(ancestors, info))
			}
			if err != nil {
				return err
			}
		} else if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
			if err := s.addFile(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Set) addFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return s.add(path, info, file)
}

func (s *Set) add(file string, info os.FileInfo, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxBytes-s.readBytes+1)))
	if err != nil {
		return i18n.Errorf("%s: %w", file, err)
	}
	s.readBytes += len(data)
	if s.readBytes > maxBytes {
		return i18n.Errorf("%s: %s", file, i18n.Say(tooManyBytes, maxBytes>>20))
	}
	c := newConverter(len(data))
	err = parse(data, s.encoding, func(root *yaml.Node) error {
		d, err := c.document(root)
		if err != nil {
			return err
		}
		d.file, d.info = file, info
		s.jsonBytes += len(d.json)
		s.documents = append(s.documents, d)
		return s.checkSize(root.Line)
	})
	if err != nil {
		return i18n.Errorf("place|%s:%w", file, err)
	}
	return nil
}

func (s *Set) checkSize(line int) error {
	if s.jsonBytes > maxBytes {
		return errorAt(line, tooManyBytes, maxBytes>>20)
	}
	if len(s.documents) > wire.MaxApplyDocuments {
		return errorAt(line, "there are more than %d definitions; apply fewer at a time", wire.MaxApplyDocuments)
	}
	return nil
}

// errorAt starts an error with its line. The file's name is put before that later, to give "file:line: " in every language.
func errorAt(line int, phrase i18n.Phrase, args ...any) error {
	return i18n.Errorf("place|%d: %s", max(line, 1), i18n.Say(phrase, args...))
}

package backup

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errNotABackup = errors.New("this is not a backup of Duly; give a file that duly backup wrote")

func damaged(cause error) error {
	return fmt.Errorf("the backup is cut short or damaged (%w); copy it again in binary mode, or use another", cause)
}

// reader reads a backup, zipped or not.
type reader struct {
	header
	in *jsontext.Decoder
}

func newReader(file io.Reader) (*reader, error) {
	content, err := unzipIfZipped(file)
	if err != nil {
		return nil, damaged(err)
	}
	// The header is short, so a large file of another kind is refused without being read.
	lines := bufio.NewReader(content)
	first, err := lines.ReadSlice('\n')
	if err != nil {
		return nil, errNotABackup
	}
	const byteOrderMark = "\ufeff"
	var h header
	err = json.Unmarshal(bytes.TrimPrefix(first, []byte(byteOrderMark)), &h)
	if err != nil || h.Format < 1 {
		return nil, errNotABackup
	}
	return &reader{header: h, in: jsontext.NewDecoder(lines)}, nil
}

func unzipIfZipped(file io.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	buffered := bufio.NewReaderSize(file, 64<<10)
	start, _ := buffered.Peek(len(gzipMagic)) // a file that is too short is refused later
	if string(start) != gzipMagic {
		return buffered, nil
	}
	return gzip.NewReader(buffered)
}

// each calls table at the start of each table, and row with the decoder at each of its rows.
// It returns no error only if the file is whole.
func (r *reader) each(table func(section) error, row func(*jsontext.Decoder) error) (Summary, error) {
	summary := Summary{TakenAt: r.TakenAt}
	for {
		var s section
		if err := json.UnmarshalDecode(r.in, &s); err != nil {
			return summary, damaged(err)
		}
		if s.Rows != nil {
			// Reading on to the end is what checks gzip's checksum.
			_, err := r.in.ReadToken()
			if !errors.Is(err, io.EOF) || *s.Rows != summary.Rows {
				return summary, damaged(errors.New("its last line does not match the rest"))
			}
			return summary, nil
		}
		if err := table(s); err != nil {
			return summary, err
		}
		for r.in.PeekKind() == '[' {
			if err := row(r.in); err != nil {
				return summary, err
			}
			summary.Rows++
			if s.Table == "tasks" {
				summary.Tasks++
			}
		}
	}
}

// Verify reads a backup to its end, and describes it.
func Verify(file io.Reader) (Summary, error) {
	r, err := newReader(file)
	if err != nil {
		return Summary{}, err
	}
	skipTable := func(section) error { return nil }
	skipRow := func(in *jsontext.Decoder) error {
		if err := in.SkipValue(); err != nil {
			return damaged(err)
		}
		return nil
	}
	return r.each(skipTable, skipRow)
}

// Looks reports whether a file starts as a backup does.
func Looks(file io.Reader) bool {
	_, err := newReader(file)
	return err == nil
}

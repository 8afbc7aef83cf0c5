package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// maxMerges bounds a sheet's merged ranges, which are held in memory.
const maxMerges = 2_000_000

var (
	errTooManyMerges = i18n.Errorf("it has more than the limit of %d merged ranges; split it", maxMerges)

	mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*\bref\s*=\s*["']([A-Z]+)(\d{1,7}):([A-Z]+)(\d{1,7})["']`)
)

// merge is a range of merged cells. Rows and columns count from 1.
type merge struct{ top, bottom, left, right int32 }

// merges lists a sheet's merged ranges from the top. They stand after its rows, so this takes a pass of its own,
// which looks only at the start of each tag: decoding the XML would double the time of the whole reading.
func (w *workbook) merges(ctx context.Context, part string) ([]merge, error) {
	content, err := w.open(part)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var merges []merge
	tags := bufio.NewReaderSize(content, 64<<10)
	for ctx.Err() == nil {
		tag, err := tags.ReadSlice('<')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if m := mergeTag.FindStringSubmatch(string(tag)); m != nil {
			merges = append(merges, merge{int32(number(m[2])), int32(number(m[4])), int32(columnNumber(m[1])), int32(columnNumber(m[3]))})
		}
		if len(merges) > maxMerges {
			return nil, errTooManyMerges
		}
	}
	slices.SortFunc(merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return merges, ctx.Err()
}

// merger gives each row the values of the cells that are merged down into it.
type merger struct {
	waiting []merge
	// carried holds, for each column, the cell that was last merged down it.
	carried []carriedCell
}

type carriedCell struct {
	cell
	bottom int
}

// fill is called for each row in turn.
func (m *merger) fill(r *record) {
	for len(m.waiting) > 0 && int(m.waiting[0].top) <= r.line {
		m.begin(m.waiting[0], r)
		m.waiting = m.waiting[1:]
	}
	for place, carried := range m.carried {
		if carried.bottom >= r.line && carried.text != "" {
			r.cells = grown(r.cells, place+1)
			r.cells[place] = carried.cell
			m.carried[place].copied = true // in the rows below
		}
	}
}

func (m *merger) begin(merged merge, r *record) {
	place := int(merged.left) - 1
	if int(merged.top) < r.line || place >= len(r.cells) { // its first cell is empty
		return
	}
	first := r.cells[place]
	first.across = min(int(merged.right), MaxColumns) - int(merged.left)
	m.carried = grown(m.carried, place+1)
	m.carried[place] = carriedCell{first, int(merged.bottom)}
}

// grown returns a list that has at least the length.
func grown[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

package console

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/duly-scheduler/duly/wire"
)

// difference is two versions side by side, as YAML.
type difference struct {
	From, To wire.Header
	// Same is set if they read alike, as they do when only a secret differs.
	Same bool
	// Hunks leave out what is far from any change.
	Hunks [][]sideBySide
}

type sideBySide struct {
	Changed  bool
	Old, New *markedLine
}

// markedLine is a line, cut round the part that differs.
type markedLine struct{ Before, Marked, After string }

const linesAround = 12

func (v *visit) compareVersions(kind wire.Kind, from, to int64) (*difference, error) {
	var headers [2]wire.Header
	var texts [2]string
	for i, version := range []int64{from, to} {
		d, err := v.api.DefinitionAt(v.ctx, kind, v.name(), version)
		if err == nil {
			texts[i], err = definitionYAML(d.Document)
		}
		if err != nil {
			return nil, err
		}
		headers[i] = d.Header
	}
	hunks, err := hunksOf(texts[0], texts[1])
	return &difference{From: headers[0], To: headers[1], Same: texts[0] == texts[1], Hunks: hunks}, err
}

func hunksOf(before, after string) (hunks [][]sideBySide, err error) {
	if before == after {
		var lines []udiff.Line
		for line := range strings.Lines(before) {
			lines = append(lines, udiff.Line{Kind: udiff.Equal, Content: line})
		}
		return [][]sideBySide{pairLines(lines)}, nil
	}
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), linesAround)
	for _, hunk := range unified.Hunks {
		hunks = append(hunks, pairLines(hunk.Lines))
	}
	return hunks, err
}

// pairLines puts each added line beside the first removed one that is still alone.
func pairLines(lines []udiff.Line) (rows []sideBySide) {
	alone := 0
	for _, line := range lines {
		text := &markedLine{Before: strings.TrimSuffix(line.Content, "\n")}
		switch {
		case line.Kind == udiff.Delete:
			rows = append(rows, sideBySide{Changed: true, Old: text})
		case line.Kind == udiff.Equal:
			rows = append(rows, sideBySide{Old: text, New: text})
			alone = len(rows)
		case alone < len(rows):
			rows[alone].Old, rows[alone].New = markChange([]rune(rows[alone].Old.Before), []rune(text.Before))
			alone++
		default:
			rows = append(rows, sideBySide{Changed: true, New: text})
			alone++
		}
	}
	return rows
}

// markChange marks what two lines do not share at their beginnings and their ends.
func markChange(a, b []rune) (before, after *markedLine) {
	var head, tail int
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	cut := func(line []rune) *markedLine {
		return &markedLine{string(line[:head]), string(line[head : len(line)-tail]), string(line[len(line)-tail:])}
	}
	return cut(a), cut(b)
}

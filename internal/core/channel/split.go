package channel

import (
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// A link of more than longLinkBytes is not repeated in each part. It goes in a last part of its own.
	longLinkBytes = 512
	// leastPiece is the fewest characters that are worth a part. A message that leaves less room is not split.
	leastPiece = 8
)

// headingLimit is how much of a title each part repeats. A longer title also opens the first part's body, in full.
var headingLimit = Limit{Max: 120, Size: Characters}

// Splitter reports whether a channel carries a message whole in one send. It implements target.Splitter.
type Splitter func(Message) bool

// Splitter is that of a channel which sends a message as Fit writes it.
func (l Limit) Splitter() Splitter {
	return func(m Message) bool { return l.size(m.text()) <= l.Max }
}

// Fits implements target.Splitter. It is also true for a message that would be refused whatever its length.
func (fits Splitter) Fits(given wire.Message) bool {
	m, failure := tidy(given)
	return failure != nil || fits(m)
}

// Split returns the payloads of a message's parts. A message that fits, or that cannot be split, is returned as it is.
func (fits Splitter) Split(payload []byte) [][]byte {
	whole := [][]byte{payload}
	m, failure := decode(payload)
	if failure != nil || fits(m) {
		return whole
	}
	// The number of parts takes up room in each, so it is guessed first: 9, then 99, and so on.
	for most := 9; ; most = most*10 + 9 {
		parts := fits.divide(m, most)
		if len(parts) == 0 {
			return whole
		}
		if len(parts) > most {
			continue
		}
		payloads := make([][]byte, len(parts))
		for i, part := range parts {
			payloads[i] = Encode(part.numbered(i+1, len(parts)).Message)
		}
		return payloads
	}
}

// divide returns parts that will fit once they have numbers up to most, or nil if there is no room for any.
func (fits Splitter) divide(m Message, most int) (parts []Message) {
	rest := plain(m.Body)
	if Characters(m.Title) > headingLimit.Max {
		rest = plain(m.Title + "\n" + m.Body)
		m.Title = headingLimit.Cut(m.Title)
	}
	m.Body = ""
	part := m
	linkGoesLast := len(m.Link) > longLinkBytes
	if linkGoesLast {
		part.Link = ""
		part.URL = ""
	}
	pieceFits := func(piece string) bool {
		part.Body = piece
		return fits(part.numbered(most, most))
	}
	for rest != "" {
		length := longestStart(rest, pieceFits)
		if length < len(rest) {
			if Characters(rest[:length]) < leastPiece {
				return nil
			}
			length = breakWithin(rest, length)
		}
		part.Body = strings.TrimSpace(rest[:length])
		parts = append(parts, part)
		rest = strings.TrimSpace(rest[length:])
	}
	if !linkGoesLast {
		return parts
	}
	if !fits(m.numbered(most, most)) {
		return nil
	}
	return append(parts, m)
}

func (m Message) numbered(part, parts int) Message {
	language, _ := i18n.Parse(m.Language)
	m.Title = strings.TrimSpace(m.Title + language.PartMark(part, parts))
	m.Part = part
	m.Parts = parts
	return m
}

// longestStart returns the length in bytes of the longest start of a text that fits. It splits no character.
func longestStart(text string, fits func(string) bool) int {
	roundDown := func(length int) int {
		for length > 0 && length < len(text) && !utf8.RuneStart(text[length]) {
			length--
		}
		return min(length, len(text))
	}
	// Doubling keeps the search from measuring all of a long text for each part.
	bound := 1 << 10
	for bound < len(text) && fits(text[:roundDown(bound)]) {
		bound *= 2
	}
	bound = min(bound, len(text))
	oneMoreIsTooLong := func(length int) bool { return !fits(text[:roundDown(length+1)]) }
	return roundDown(sort.Search(bound, oneMoreIsTooLong))
}

// lineStart matches the end of a line that is not followed by an indented one, which would belong to it.
var lineStart = regexp.MustCompile(`\n[^ \t]`)

// breakWithin picks where a part ends, within the first length bytes of a longer text. It prefers the end of a line,
// and then of a word, in the second half of those bytes. Failing that, it breaks before a URL, or between any two characters.
func breakWithin(text string, length int) int {
	half := length / 2
	// lineStart must see the line break and the character after it, so it gets two bytes more.
	lineEnds := lineStart.FindAllStringIndex(text[half:min(length+2, len(text))], -1)
	if len(lineEnds) > 0 {
		last := lineEnds[len(lineEnds)-1]
		return half + last[0]
	}
	secondHalf := text[half : length+1]
	for _, gap := range []string{"\n", " "} {
		if at := strings.LastIndex(secondHalf, gap); at >= 0 {
			return half + at
		}
	}
	if url := lastURL.FindStringIndex(text[:length]); url != nil && url[0] > 0 {
		return url[0]
	}
	for end := length; end > half; {
		next, _ := utf8.DecodeRuneInString(text[end:])
		previous, size := utf8.DecodeLastRuneInString(text[:end])
		if previous != joiner && !modifies(next) {
			return end
		}
		end -= size
	}
	return length
}

package command

import (
	"fmt"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/secret"
)

const (
	maxResultBytes = 64 << 10
	maxOutputBytes = 16 << 10
)

// capture keeps the start and the end of one stream, in bounded memory.
type capture struct {
	secrets *secret.Scrubber
	// margin is the most that may be left of a secret that was cut. So much is dropped on each side of a gap.
	margin     int
	head, tail []byte
	total      int64
}

func (c *capture) Write(data []byte) (int, error) {
	keep := maxResultBytes + c.margin
	fits := min(len(data), keep-len(c.head))
	c.head = append(c.head, data[:fits]...)
	c.tail = append(c.tail, data[fits:]...)
	if len(c.tail) > 2*keep {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-keep:]...)
	}
	c.total += int64(len(data))
	return len(data), nil
}

// scrubbed returns the stream's start and end, which are safe to cut anywhere. Without a gap, each is all of it.
func (c *capture) scrubbed() (start, end string, gap bool) {
	if c.total == int64(len(c.head)+len(c.tail)) {
		all := c.secrets.Scrub(string(c.head) + string(c.tail))
		return all, all, false
	}
	start = c.secrets.Scrub(string(c.head))
	end = c.secrets.Scrub(string(c.tail))
	return first(start, len(start)-c.margin), last(end, len(end)-c.margin), true
}

// text returns the stream, without its middle if it is longer than size.
func (c *capture) text(size int) string {
	start, end, gap := c.scrubbed()
	if !gap && len(start) <= size {
		return start
	}
	// English only: this marker is stored within the program's own output, which has no language.
	return fmt.Sprintf("%s\n--- the middle of %d bytes is left out ---\n%s", first(start, size/2), c.total, last(end, size/2))
}

func (c *capture) end(size int) string {
	_, end, _ := c.scrubbed()
	return strings.ToValidUTF8(last(end, size), "")
}

// transcript gives one stream after the other. Mixed as they came, one could split a secret in the other.
func transcript(stdout, stderr *capture) string {
	// Each may use what the other leaves of its half.
	errs := stderr.text(maxOutputBytes - int(min(stdout.total, maxOutputBytes/2)))
	out := stdout.text(maxOutputBytes - min(len(errs), maxOutputBytes/2))
	if out == "" || errs == "" {
		return out + errs
	}
	// English only: this marker is stored within the program's own output, which has no language.
	return strings.TrimSuffix(out, "\n") + "\n--- standard error ---\n" + errs
}

func first(text string, n int) string { return text[:min(max(n, 0), len(text))] }

func last(text string, n int) string { return text[len(text)-min(max(n, 0), len(text)):] }

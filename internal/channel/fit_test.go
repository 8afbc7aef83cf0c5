package channel

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/wire"
)

const link = "https://a.io/1"

func message(title, body, link string) Message {
	return Message{Message: wire.Message{Title: title, Body: body, Link: link}}
}

func TestFit(t *testing.T) {
	escape := strings.NewReplacer("&", "&amp;").Replace
	for _, c := range []struct {
		title, body, link string
		max               int
		want              string
	}{
		{"T", "B", link, 18, "T\nB\n" + link},
		{"", "a\r\nb\rc\x00", "", 9, "a\nb\nc"},
		{"T", "Open " + link + ". Now", link, 99, "T\nOpen " + link + ". Now"},
		{"T", "见" + link + "。", link, 99, "T\n见" + link + "。"},
		{"T", link + "2", link, 99, "T\n" + link + "2\n" + link},
		{"T", link + " and so on", link, 21, "T\n" + link + " and…"},
		{"T", "see " + link + " and so on and on", link, 19, "T\ns…\n" + link},
		{"T", "see https://b.io/other", "", 18, "T\nsee …"},
		{"a&&&", "", "", 10, "a&amp;…"},
		{"ab👩‍👩‍👧cd", "", "", 6, "ab…"},
		{"ab👍🏽cd", "", "", 4, "ab…"},
	} {
		got, failure := message(c.title, c.body, c.link).Fit(Limit{Max: c.max, Size: Characters, Escape: escape})
		if got != c.want || failure != nil {
			t.Errorf("%+v: got %q, %v", c, got, failure)
		}
	}
}

func TestEveryLimitIsKept(t *testing.T) {
	m := message("合同<到期>", strings.Repeat("\"续签\"\n🎉 "+link+"0 ", 3)+link+" é", link)
	for _, size := range []func(string) int{Bytes, JSONBytes, Characters} {
		for most := range 200 {
			got, failure := m.Fit(Limit{Max: most, Size: size, Escape: Widen})
			if failure != nil && failure.TaskOnly && most < size("…\n"+link) {
				continue
			}
			if size(got) > most || !utf8.ValidString(got) || !holds(got, link) || strings.Contains(got, "<") {
				t.Fatalf("within %d: got %q, %v", most, got, failure)
			}
		}
	}
}

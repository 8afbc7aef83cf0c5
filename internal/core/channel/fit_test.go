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
	} {
		got, failure := message(c.title, c.body, c.link).Fit(Limit{Max: c.max, Size: Characters})
		if got != c.want || failure != nil {
			t.Errorf("%+v: got %q, %v", c, got, failure)
		}
	}
	if got, failure := message("T", "B", link).Fit(Limit{Max: 17, Size: Characters}); failure == nil {
		t.Errorf("a text over the limit gives %q", got)
	}
}

func TestCut(t *testing.T) {
	escape := strings.NewReplacer("&", "&amp;").Replace
	for _, c := range []struct {
		text string
		max  int
		want string
	}{
		{"see https://b.io/other", 18, "see …"},
		{"a&&&", 10, "a&amp;…"},
		{"ab👩‍👩‍👧cd", 6, "ab…"},
		{"ab👍🏽cd", 4, "ab…"},
	} {
		if got := (Limit{Max: c.max, Size: Characters, Escape: escape}).Cut(c.text); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// split returns the parts as a sender would read them.
func split(t *testing.T, l Limit, m Message) (parts []Message) {
	t.Helper()
	for _, payload := range l.Splitter().Split(Encode(m.Message)) {
		part, failure := decode(payload)
		if failure != nil {
			t.Fatalf("%s: %s", payload, failure.Detail)
		}
		parts = append(parts, part)
	}
	return parts
}

func TestWhereAMessageIsSplit(t *testing.T) {
	// The title and its mark take 8 of the 28 characters.
	limit := Limit{Max: 28, Size: Characters}
	for body, want := range map[string]string{
		"short":                                  "T|short",
		"- first row\n- second\n  more\n- third": "T (1/3)|- first row T (2/3)|- second\n  more T (3/3)|- third",
		"one two three four five six seven":      "T (1/2)|one two three four T (2/2)|five six seven",
		"请看看这个合同的页面吧https://b.io/other":          "T (1/2)|请看看这个合同的页面吧 T (2/2)|https://b.io/other",
		"一二三四五六七八九十一二三四五六七八👩‍👩‍👧一二三四五": "T (1/2)|一二三四五六七八九十一二三四五六七八 T (2/2)|👩‍👩‍👧一二三四五",
	} {
		var got []string
		for _, part := range split(t, limit, message("T", body, "")) {
			got = append(got, part.Title+"|"+part.Body)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", body, got, want)
		}
	}
}

func TestEveryLimitIsKeptAndNothingIsLost(t *testing.T) {
	m := message("合同<到期>", strings.Repeat("\"续签\"\n🎉 "+link+"0 ", 30)+link+" é", link)
	unspaced := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, size := range []func(string) int{Bytes, JSONBytes, Characters} {
		for most := 80; most < 300; most++ {
			limit := Limit{Max: most, Size: size, Escape: Widen}
			var told string
			for _, part := range split(t, limit, m) {
				got, failure := part.Fit(limit)
				if failure != nil || size(got) > most || !utf8.ValidString(got) || !hasLink(got, link) || strings.Contains(got, "<") {
					t.Fatalf("within %d: got %q, %v", most, got, failure)
				}
				told += part.Body
			}
			// A part that ends in the link has it once.
			if want := unspaced(m.Body); unspaced(told) != want && unspaced(told) != strings.Replace(want, link+"é", "é", 1) {
				t.Fatalf("within %d: the parts say %q", most, told)
			}
		}
	}
}

func TestALongTitleIsToldInFull(t *testing.T) {
	title := strings.Repeat("合同", 500)
	var told string
	for _, part := range split(t, Limit{Max: 2048, Size: Bytes}, message(title, "", link)) {
		told += part.Body
	}
	if told != title {
		t.Errorf("the parts say %q", told)
	}
}

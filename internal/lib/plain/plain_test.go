package plain

import "testing"

func TestIsLine(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "a b": true, "提醒": true, "提醒a": false, "a\nb": false, "a\x00": false, "a\u0085": false, "a\xff": false,
	} {
		if got := IsLine(text, 6); got != want {
			t.Errorf("IsLine(%q, 6) = %t", text, got)
		}
	}
}

func TestStorable(t *testing.T) {
	for text, want := range map[string]string{"提醒\n": "提醒\n", "a\x00b": "a\ufffdb", "a\xe6\x8f": "a\ufffd"} {
		if got := Storable(text); got != want {
			t.Errorf("Storable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestShorten(t *testing.T) {
	for text, want := range map[string]string{"abcd": "abcd", "abcde": "abcd…", "提醒": "提…"} {
		if got := Shorten(text, 4); got != want {
			t.Errorf("Shorten(%q, 4) = %q, want %q", text, got, want)
		}
	}
}

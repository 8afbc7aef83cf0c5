package linktoken

import (
	"strings"
	"testing"
)

func TestTokensAreFoundAndHidden(t *testing.T) {
	for _, n := range []Numbers{{1, 1, 4, 500000}, {300, 1, 6, 500000}, {1 << 40, 200, 4000, 500000}} {
		token := n.Token([]byte("a signature!"))
		if sealed, ok := Read(Seal(token)); !ok || sealed != n || Seal(token) == token || len(Seal(token)) != len(token) {
			t.Errorf("%s is sealed as %s", token, Seal(token))
		}
		for _, form := range []string{
			"@", "see https://d.example/r/@.", `"https:\/\/d.example\/r\/@"`, "u=d.example%2Fr%2F@&x", "/r/@and_more", "@ @",
		} {
			text := strings.ReplaceAll(form, "@", token)
			if got := Replace(text, func(string, Numbers) string { return "@" }); got != form {
				t.Errorf("%s becomes %s", text, got)
			}
			if got := Mask(text, []string{token}); got != strings.ReplaceAll(form, "@", "********") {
				t.Errorf("%s is masked as %s", text, got)
			}
		}
		if got := Mask("/r/"+token[:len(token)-2]+"…", []string{token}); got != "/r/********…" {
			t.Errorf("one that was cut short is masked as %s", got)
		}
	}
	for _, text := range []string{"", strings.Repeat("_", 100), "%2F" + strings.Repeat("_", 24)} {
		if got := Replace(text, func(string, Numbers) string { return "@" }); got != text {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

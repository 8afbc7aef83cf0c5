package sheet

import "testing"

func TestNoPieceOfACellBeginsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"a;=1+1": "a;'=1+1", "a; @x\n-b": "a;' @x\n'-b", "=1;'=2": "'=1;''=2", `a;"=1"`: `a;'"=1"`, "a;b-c": "a;b-c",
		"it's; 'so'": "it's; 'so'",
	} {
		if got := shield(text); got != want || unshield(got) != text {
			t.Errorf("%q is written as %q, want %q, and read as %q", text, got, want, unshield(got))
		}
	}
}

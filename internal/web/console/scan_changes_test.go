package console

import (
	"fmt"
	"testing"
)

func TestADifferenceIsTakenApartByField(t *testing.T) {
	for diff, want := range map[string]string{
		"": "",
		"title: 退款 14 天 → 退款 30 天\nowner:  → ada": "title|-退款 [14] 天|+退款 [30] 天;owner|+ada[];",
		"a: x → y → z": "| a: x → y → z[];",
		"n: 11 → 111":  "n|-11[]|+11[1];",
		"--- text\n+++ text\n@@ -1,2 +1,2 @@\n a: b → c\n--- x\n+++ x\n@@ -9 +8,0 @@\n-end\n-z: 1 → 2": "" +
			"text| a: b → c[]|-[--] x|+[++] x|@⋯[]|-end[];-z|-[1]|+[2];",
		"--- text\n+++ text\n@@ -0,0 +1,9 @@\n+cut sh…": "text|+cut sh…[];",
	} {
		got := ""
		for _, change := range readChanges(diff) {
			got += change.Name
			for _, line := range change.Lines {
				got += fmt.Sprintf("|%s%s[%s]%s", line.Sign, line.Head, line.Core, line.Tail)
			}
			got += ";"
		}
		if got != want {
			t.Errorf("%q is read as %q, want %q", diff, got, want)
		}
	}
}

package expr

import (
	"fmt"
	"strings"
	"testing"
)

func partsOf(t *testing.T, source string) *Part {
	t.Helper()
	e, err := Compile(source, []string{"item"})
	if err != nil {
		t.Fatal(err)
	}
	return e.Parts()
}

func TestTheFalseClauses(t *testing.T) {
	for source, want := range map[string]string{
		`item.n == 1`: "",
		`item.n == 1 && item.word == 'closed' && item.half > 0`: `item.word == "closed" | item.word="open"`,
		`item.n > 1 and item.yes and item.half > item.n + 1`: `item.n > 1 | item.n=1; ` +
			`item.half > item.n + 1 | item.half=0.5 | item.n + 1=2`,
		`item.yes && (item.n == 2 || !item.yes)`:   `item.n == 2 | item.n=1; !item.yes | item.yes=true`,
		`(item.n == 2 || item.yes) && item.n == 3`: `item.n == 3 | item.n=1`,
		`item.none != nil && item.none > 1`:        `item.none != nil | item.none=null`,
		`item.word not in ["open", "new"]`:         `item.word not in ["open", "new"] | item.word="open"`,
		`any(item.list, # > 1)`:                    `any(item.list, # > 1) | item.list=[1]`,
		`let n = item.n; n > 1 && n < 5`:           `let n = item.n; n > 1 && n < 5 | item.n=1`,
		`item.at - duration("1h") > date("2027-03-02T00:00:00Z")`: `item.at - duration("1h") > date("2027-03-02T00:00:00Z") | ` +
			`item.at - duration("1h")="2027-03-01T08:00:00.000Z"`,
	} {
		var got []string
		for _, clause := range partsOf(t, source).False(conditionVars("item")) {
			text := clause.Source
			for _, operand := range clause.Operands {
				text += fmt.Sprintf(" | %s=%s", operand.Source, Show(operand.Value))
			}
			got = append(got, text)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s is false for %q, want %s", source, got, want)
		}
	}
}

func TestTheFieldsThatAreReached(t *testing.T) {
	for source, want := range map[string]string{
		`item.n == 2 && item.a`:             "[item.n]",
		`item.n == 1 && item.a == nil`:      "[item.n item.a]",
		`item.yes || item.a`:                "[item.yes]",
		`(!item.yes && item.a) || item.b.c`: "[item.yes item.b.c]",
	} {
		if got := fmt.Sprint(partsOf(t, source).Reached(conditionVars("item"))); got != want {
			t.Errorf("%s reaches %s, want %s", source, got, want)
		}
	}
}

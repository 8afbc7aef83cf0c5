package cli

import (
	"strings"
	"testing"
)

func TestAnApplyShowsWhereTheStoreDiffersFromTheFile(t *testing.T) {
	const deletion = `"deletion": {"by": "wu", "at": "2027-03-01T09:00:00Z"}`
	newImportServer(t, map[string]string{"POST /v1/apply": `{"items": [
		{"kind": "Scan", "name": "calls", "version": 2, "effect": "unchanged", "kept": ["rule"]},
		{"kind": "Target", "name": "shop", "version": 3, "effect": "updated", "fields": ["url"], "kept": ["rate"]},
		{"kind": "Target", "name": "same", "version": 1, "effect": "unchanged"},
		{"kind": "Policy", "name": "old", "version": 2, "effect": "created", ` + deletion + `},
		{"kind": "Contact", "name": "lin", "version": 1, "effect": "left deleted", ` + deletion + `}]}`})
	got := invoke("apply -f -", "name: a")
	const table = "KIND NAME VERSION EFFECT CHANGED KEPT, UNLIKE THE FILE Scan calls 2 kept rule Target shop 3 updated url rate " +
		"Target same 1 unchanged Policy old 2 brought back Contact lin 1 left deleted"
	if strings.Join(strings.Fields(got.stdout), " ") != table {
		t.Error(got.stdout)
	}
	for _, want := range []string{
		"Policy old was deleted by wu at ", "The file has brought it back.", "Contact lin was deleted by wu at ", "It stays deleted",
	} {
		if !strings.Contains(got.stderr, want) {
			t.Errorf("%q is not in %s", want, got.stderr)
		}
	}
	if got := invoke("apply -f - --json", "name: a"); strings.Count(got.stdout, `"unchanged"`) != 2 ||
		!strings.Contains(got.stdout, `"created"`) {
		t.Error(got.stdout)
	}
}

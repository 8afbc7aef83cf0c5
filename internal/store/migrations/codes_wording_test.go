package migrations

import (
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// This also keeps each released code in the catalog, with as many arguments as are stored for it.
func TestEachReleasedSentenceGetsItsCodeAndReadsAsBefore(t *testing.T) {
	fill := strings.NewReplacer("{}", "x%s", "{value}", "dead", "{text}", "its schedule was deleted", "{setting}", `"a, b to c"`)
	for _, group := range []struct {
		forms []form
		code  func(string) any
	}{
		{releasedReasons, codeReason},
		{slices.Concat(releasedEdits, releasedReasons), codeChange},
		{releasedAuditDetails, codeAuditDetail},
		{releasedParameterChanges, codeParameterChanges},
		{releasedAsides, func(words string) any { aside, _ := match(releasedAsides, words); return aside }},
		{releasedNotes, func(words string) any { note, _ := match(releasedNotes, words); return note }},
	} {
		for _, f := range group.forms {
			words := fill.Replace(f.english)
			stored, err := inColumn(group.code)(words)
			text := i18n.FromStored(stored)
			if err != nil || string(text.Code()) != f.code || text.String() != words || i18n.Chinese.Words(text) == words {
				t.Errorf("%q is stored as %s, which reads %q and %q; %v", words, stored, text, i18n.Chinese.Words(text), err)
			}
		}
	}
}

func TestOnlyTheNamedMembersOfAFindingChange(t *testing.T) {
	const (
		before = `{"facts": {"reason":"it has changed","n":1.10}, "reason" : "it has changed","error":"\u003cb\u003e"}`
		after  = `{"facts": {"reason":"it has changed","n":1.10}, "reason" : "{\"duly\":\"scan.content_changed\"}","error":"\u003cb\u003e"}`
	)
	if got, err := inMembers("reason", "error")(before); got != after || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

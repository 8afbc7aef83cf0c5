package reminder

import "testing"

func TestAGuardWithAQueryIsForAdmins(t *testing.T) {
	const (
		plain = `{"via":"a"}`
		url   = `{"via":"a","guard":{"url":"http://127.0.0.1/"}}`
		query = `{"via":"a","guard":{"source":"shop","query":"SELECT 1"}}`
	)
	for _, c := range []struct {
		before, after string
		reserved      bool
	}{
		{"", query, true},
		{url, query, true},
		{query, `{"via":"a","guard":{"source":"shop","query":"SELECT 2"}}`, true},
		{query, `{"via":"a","guard":{"source":"other","query":"SELECT 1"}}`, true},
		{query, `{"via":"b","guard":{"source":"shop","query":"SELECT 1"}}`, false},
		{plain, url, false},
		{query, plain, false},
		{query, "", false},
	} {
		if deed := (PolicyKind{}).Reserved([]byte(c.before), []byte(c.after)); (!deed.IsZero()) != c.reserved {
			t.Errorf("from %s to %s: %q", c.before, c.after, deed)
		}
	}
}

package migrations

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// form is one of release 1.0.0's sentences.
type form struct{ code, english string }

// coded is a text as lib/i18n stores it at this format. Each argument is a string or another coded.
type coded struct {
	Code string `json:"duly"`
	Args []any  `json:"args,omitempty"`
}

// placeholders gives the pattern of what each may stand for.
var placeholders = map[string]string{
	"{}":        `(.+?)`,
	"{text}":    `(.*)`,
	"{value}":   `(` + strings.Join(releasedValues, "|") + `)`,
	"{setting}": `("(?:[^"\\]|\\.)*"…?|[^ ,"]+)`,
}

var placeholder = regexp.MustCompile(`\{[a-z]*\}`)

// patterns holds each form's regular expression.
var patterns = sync.OnceValue(func() map[form]*regexp.Regexp {
	all := map[form]*regexp.Regexp{}
	forms := slices.Concat(releasedNotes, releasedAsides, releasedReasons, releasedEdits, releasedAuditDetails, releasedParameterChanges)
	for _, f := range forms {
		literals := placeholder.Split(f.english, -1)
		pattern := regexp.QuoteMeta(literals[0])
		for i, name := range placeholder.FindAllString(f.english, -1) {
			pattern += placeholders[name] + regexp.QuoteMeta(literals[i+1])
		}
		all[f] = regexp.MustCompile(`(?s)^` + pattern + `$`)
	}
	return all
})

// match gives words the code of the first form that they fit.
func match(forms []form, words string) (coded, bool) {
	for _, f := range forms {
		parts := patterns()[f].FindStringSubmatch(words)
		if parts == nil {
			continue
		}
		text := coded{Code: f.code}
		for i, name := range placeholder.FindAllString(f.english, -1) {
			text.Args = append(text.Args, argument(name, parts[i+1]))
		}
		return text, true
	}
	return coded{}, false
}

func argument(placeholder, words string) any {
	switch placeholder {
	case "{text}":
		return codeReason(words)
	case "{value}":
		return value(words)
	}
	return words
}

func value(name string) coded { return coded{Code: "value", Args: []any{name}} }

// joined puts texts together by a format that has no words.
func joined(format string, texts ...any) coded {
	return coded{Code: "format", Args: append([]any{format}, texts...)}
}

// codeReason returns a coded, or the words themselves if they are not Duly's. So do the functions after it.
func codeReason(words string) any {
	if at := strings.LastIndex(words, "; "); at >= 0 {
		if note, isNote := match(releasedNotes, words[at+len("; "):]); isNote {
			return joined("%s; %s", codeReason(words[:at]), note)
		}
	}
	if text, known := match(releasedReasons, words); known {
		return text
	}
	if at := strings.LastIndex(words, " ("); at >= 0 && strings.HasSuffix(words, ")") {
		if aside, isAside := match(releasedAsides, words[at+len(" ("):len(words)-len(")")]); isAside {
			return joined("%s (%s)", codeReason(words[:at]), aside)
		}
	}
	return words
}

func codeChange(words string) any {
	if at := strings.LastIndex(words, "; "); at >= 0 {
		if edit, isEdit := match(releasedEdits, words[at+len("; "):]); isEdit {
			return joined("%s; %s", codeChange(words[:at]), edit)
		}
	}
	if edit, isEdit := match(releasedEdits, words); isEdit {
		return edit
	}
	return codeReason(words)
}

// releasedRole is the detail of a new user or, with its id, of a new token.
var releasedRole = regexp.MustCompile(`^(viewer|producer|editor|operator|admin)(?: (\S+))?$`)

func codeAuditDetail(words string) any {
	if parts := releasedRole.FindStringSubmatch(words); parts != nil {
		if parts[2] == "" {
			return value(parts[1])
		}
		return joined("%s %s", value(parts[1]), parts[2])
	}
	if text, known := match(releasedAuditDetails, words); known {
		return text
	}
	return words
}

// codeParameterChanges takes a comma for the end of a change only where the words before it are a whole one.
func codeParameterChanges(words string) any {
	var all any
	pending := ""
	for piece := range strings.SplitSeq(words, ", ") {
		pending += piece
		change, isWhole := match(releasedParameterChanges, pending)
		if !isWhole {
			pending += ", "
			continue
		}
		pending = ""
		if all == nil {
			all = change
		} else {
			all = joined("parameter|%s, %s", all, change)
		}
	}
	if pending != "" {
		return codeAuditDetail(words)
	}
	return all
}

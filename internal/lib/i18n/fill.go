package i18n

import (
	"strconv"
	"strings"
	"sync"
)

// Fill is Say for words that are made for every send. The phrase's verbs must all be %s.
// It looks each phrase up once, and from then on allocates only its result.
func (l Language) Fill(phrase Phrase, args ...string) string {
	f := l.formOf(phrase, len(args))
	if len(f.blanks) == 0 {
		return f.start
	}
	size := len(f.start)
	for _, b := range f.blanks {
		size += len(args[b.arg]) + len(b.after)
	}
	var words strings.Builder
	words.Grow(size)
	words.WriteString(f.start)
	for _, b := range f.blanks {
		words.WriteString(args[b.arg])
		words.WriteString(b.after)
	}
	return words.String()
}

// form is a phrase in one language, with blanks for its arguments.
type form struct {
	start  string
	blanks []blank
}

// blank is the index of an argument, and the words that follow it.
type blank struct {
	arg   int
	after string
}

type formKey struct {
	chinese bool
	phrase  Phrase
	args    int
}

// forms maps a formKey to a *form. Phrases are constants, so it stays small.
var forms sync.Map

// formOf says the phrase with a marker for each argument, to find where the translation puts them.
func (l Language) formOf(phrase Phrase, args int) *form {
	key := formKey{l == Chinese, phrase, args}
	if known, found := forms.Load(key); found {
		return known.(*form)
	}
	const markerStart, markerEnd = "\x02", "\x03"
	markers := make([]any, args)
	for i := range markers {
		markers[i] = markerStart + strconv.Itoa(i) + markerEnd
	}
	pieces := strings.Split(l.Say(phrase, markers...), markerStart)
	f := &form{start: pieces[0]}
	for _, piece := range pieces[1:] {
		index, after, _ := strings.Cut(piece, markerEnd)
		arg, _ := strconv.Atoi(index) // It was written above.
		f.blanks = append(f.blanks, blank{arg, after})
	}
	forms.Store(key, f)
	return f
}

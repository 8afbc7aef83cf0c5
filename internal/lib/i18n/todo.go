package i18n

// TODO marks words that have yet to be made a phrase.
func TODO(words string) Text { return Verbatim(words) }

// TODO marks a place that has yet to choose between the stored form and a reader's words.
func (t Text) TODO() string { return t.String() }

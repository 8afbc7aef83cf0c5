package i18n

// TestMessage returns the message that tries a channel. If l is no language, it is in both.
func (l Language) TestMessage() (title, body string) {
	say := func(phrase Phrase) string {
		if l == English || l == Chinese {
			return l.Say(phrase)
		}
		return English.Say(phrase) + " " + Chinese.Say(phrase)
	}
	return "Duly " + say("message|test message"), say("message|This channel works.")
}

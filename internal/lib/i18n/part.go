package i18n

// PartMark follows the title of one of several messages that belong together, as in (2/3).
func (l Language) PartMark(part, parts int) string { return l.Say("message| (%d/%d)", part, parts) }

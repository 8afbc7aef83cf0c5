package i18n

import "strconv"

// PartMark follows the title of one of several messages that belong together, as in (2/3).
func (l Language) PartMark(part, parts int) string {
	return l.Fill("message| (%s/%s)", strconv.Itoa(part), strconv.Itoa(parts))
}

package userdb

import "strings"

// list reads a PostgreSQL array, such as {1,NULL} or {{"a b"},{c}}.
func (c *Column) list(text string) (any, error) {
	// Bounds may come first, as in [0:1]={1,2}.
	items, _, err := c.items(text[max(strings.IndexByte(text, '{'), 0):])
	return items, err
}

func (c *Column) items(text string) (items []any, rest string, err error) {
	items = []any{}
	rest = strings.TrimPrefix(text, "{")
	for rest != "" && rest[0] != '}' {
		var item any
		switch rest[0] {
		case '{':
			item, rest, err = c.items(rest)
		case '"':
			text, rest = unquote(rest)
			item, err = c.parse(text)
		default:
			end := strings.IndexAny(rest+"}", ",}")
			text, rest = rest[:end], rest[end:]
			if text != "NULL" {
				item, err = c.parse(text)
			}
		}
		if err != nil {
			return nil, "", err
		}
		items = append(items, item)
		rest = strings.TrimPrefix(rest, ",")
	}
	return items, strings.TrimPrefix(rest, "}"), nil
}

func unquote(text string) (inside, rest string) {
	var b strings.Builder
	i := 1
	for ; i < len(text)-1 && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String(), text[min(i+1, len(text)):]
}

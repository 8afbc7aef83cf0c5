package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// aliasAllowance is how many bytes aliases may add to a file.
const aliasAllowance = 4 << 20

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

// converter turns nodes into JSON. The library's own decoding would turn wall times into UTC,
// round large numbers, read 007 as 7 and lose the order of keys.
type converter struct {
	out   bytes.Buffer
	lines []lineMark
	// budget is spent on every node visited, so that a few nested aliases cannot ask for endless work.
	budget int
}

// member is one key of a mapping, with its value.
type member struct{ key, value *yaml.Node }

func newConverter(fileBytes int) *converter { return &converter{budget: 4*fileBytes + aliasAllowance} }

func (c *converter) document(root *yaml.Node) (document, error) {
	if strings.HasPrefix(root.Value, "//") {
		return document{}, errorAt(root.Line, "a comment starts with #, not //")
	}
	if root.Kind != yaml.MappingNode {
		return document{}, errorAt(root.Line, "a definition must be a mapping with a kind and a name; "+
			"put a line of --- between definitions")
	}
	c.out.Reset()
	c.lines = []lineMark{{0, root.Line}}
	if err := c.value(root, 1); err != nil {
		return document{}, err
	}
	return document{json: bytes.Clone(c.out.Bytes()), lines: c.lines}, nil
}

// markLine notes that what is written next comes from a node's line.
func (c *converter) markLine(n *yaml.Node) {
	if c.lines[len(c.lines)-1].line != n.Line {
		c.lines = append(c.lines, lineMark{c.out.Len(), n.Line})
	}
}

// visit follows an alias and holds the node to the limits.
func (c *converter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	c.budget -= 1 + len(n.Value)
	if c.budget < 0 || c.out.Len() > maxDocumentBytes+aliasAllowance {
		return nil, errorAt(line, "aliases expand to too much text; use fewer of them")
	}
	if n.Kind != yaml.ScalarNode && depth > wire.MaxJSONDepth {
		return nil, errorAt(line, "nested more than %d levels deep, or an alias holds itself; flatten it", wire.MaxJSONDepth)
	}
	if n.Style&yaml.TaggedStyle != 0 {
		switch n.Tag {
		case "!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!map", "!!seq":
		default:
			return nil, errorAt(line, "this tag is not supported; put text that starts with ! in quotes")
		}
	}
	return n, nil
}

func (c *converter) value(n *yaml.Node, depth int) error {
	n, err := c.visit(n, depth)
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.MappingNode:
		return c.object(n, depth)
	case yaml.SequenceNode:
		return c.array(n, depth)
	}
	quoted := n.Style != 0 && (n.Style&yaml.TaggedStyle == 0 || n.Tag == "!!str")
	if literal, ok := literalOf(n.Value); ok && !quoted {
		c.out.WriteString(literal)
		return nil
	}
	return c.text(n.Value)
}

// literalOf returns the JSON of an unquoted scalar that is not text. Only what JSON spells as a number is one.
func literalOf(plain string) (literal string, ok bool) {
	switch plain {
	case "", "~", "null", "Null", "NULL":
		return "null", true
	case "true", "True", "TRUE":
		return "true", true
	case "false", "False", "FALSE":
		return "false", true
	}
	return plain, jsonNumber.MatchString(plain)
}

func (c *converter) text(s string) error {
	quoted, err := wire.Marshal(s)
	c.out.Write(quoted)
	return err
}

func (c *converter) array(n *yaml.Node, depth int) error {
	c.out.WriteByte('[')
	for i, item := range n.Content {
		if i > 0 {
			c.out.WriteByte(',')
		}
		c.markLine(item)
		if err := c.value(item, depth+1); err != nil {
			return err
		}
	}
	return c.out.WriteByte(']')
}

func (c *converter) object(n *yaml.Node, depth int) error {
	members, err := c.members(n, depth)
	if err != nil {
		return err
	}
	c.out.WriteByte('{')
	for i, m := range members {
		if i > 0 {
			c.out.WriteByte(',')
		}
		c.markLine(m.key)
		if err := c.text(m.key.Value); err != nil {
			return err
		}
		c.out.WriteByte(':')
		if err := c.value(m.value, depth+1); err != nil {
			return err
		}
	}
	return c.out.WriteByte('}')
}

// members lists a mapping's keys in order. Those that << merges in stand in its place, unless the mapping has them itself.
func (c *converter) members(n *yaml.Node, depth int) ([]member, error) {
	own, lines, err := c.ownMembers(n, depth)
	if err != nil {
		return nil, err
	}
	var members []member
	for _, m := range own {
		if m.key.Value != "<<" || m.key.Style != 0 {
			members = append(members, m)
			continue
		}
		merged, err := c.merged(m.value, depth+1)
		if err != nil {
			return nil, err
		}
		for _, m := range merged {
			if _, taken := lines[m.key.Value]; !taken {
				lines[m.key.Value] = m.key.Line
				members = append(members, m)
			}
		}
	}
	return members, nil
}

// ownMembers returns the keys written in a mapping, and the line of each.
func (c *converter) ownMembers(n *yaml.Node, depth int) ([]member, map[string]int, error) {
	var own []member
	lines := map[string]int{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		line := n.Content[i].Line
		key, err := c.visit(n.Content[i], depth)
		if err != nil {
			return nil, nil, err
		}
		if key.Kind != yaml.ScalarNode {
			return nil, nil, errorAt(line, "a key must be text; put a value that starts with {{ in quotes")
		}
		if first, taken := lines[key.Value]; taken {
			return nil, nil, errorAt(line, "the key %s is already on line %d; remove one, or put a line of --- between definitions",
				problem.Quote(key.Value), first)
		}
		lines[key.Value] = line
		own = append(own, member{key, n.Content[i+1]})
	}
	return own, lines, nil
}

// merged returns the members of the mapping, or of the list of mappings, that a << key has as its value.
func (c *converter) merged(n *yaml.Node, depth int) ([]member, error) {
	source, err := c.visit(n, depth)
	if err != nil {
		return nil, err
	}
	switch source.Kind {
	case yaml.MappingNode:
		return c.members(source, depth)
	case yaml.SequenceNode:
		var all []member
		for _, item := range source.Content {
			members, err := c.merged(item, depth+1)
			if err != nil {
				return nil, err
			}
			all = append(all, members...)
			if len(all) > wire.MaxDocumentListItems {
				return nil, errorAt(n.Line, "<< merges more than %d keys; use fewer aliases", wire.MaxDocumentListItems)
			}
		}
		return all, nil
	}
	return nil, errorAt(n.Line, "<< takes a mapping or a list of mappings, such as *defaults")
}

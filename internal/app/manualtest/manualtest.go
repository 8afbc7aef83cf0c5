// Package manualtest reads the READMEs, CONTRIBUTING.md and docs/, for the tests that hold them against the code.
package manualtest

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// Manual is every page, by its path from the repository's root.
type Manual map[string]*Page

// Page is one Markdown file.
type Page struct {
	Part
	Path string
	// Sections are by anchor. Each takes in those below it.
	Sections map[string]*Part
}

// Part is what a page, a section or a table's cell holds.
type Part struct {
	Text string
	// Spans are the pieces of inline code.
	Spans []string
	// Links are those within the repository, as paths from its root with any anchor.
	Links  []string
	Blocks []Block
	Rows   []Row
}

// Block is fenced code.
type Block struct{ Language, Code string }

// Row is one of a table's, below its header.
type Row struct {
	Header []string
	Cells  []Part
}

// Root is the repository's folder.
func Root(t *testing.T) string {
	t.Helper()
	folder, err := os.Getwd()
	for ; err == nil && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	t.Fatal("no go.mod above the test", err)
	return ""
}

// Read reads the whole manual.
func Read(t *testing.T) Manual {
	t.Helper()
	root := os.DirFS(Root(t))
	manual := Manual{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, err := fs.Glob(root, pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, name := range names {
			source, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			manual[name] = Parse(name, source)
		}
	}
	return manual
}

// At returns the page or the section that a link leads to, or nil.
func (m Manual) At(link string) *Part {
	name, anchor, _ := strings.Cut(link, "#")
	switch page := m[name]; {
	case page == nil:
		return nil
	case anchor == "":
		return &page.Part
	default:
		return page.Sections[anchor]
	}
}

// Code is the spans and the blocks, one after another.
func (p *Part) Code() string {
	pieces := slices.Clone(p.Spans)
	for _, block := range p.Blocks {
		pieces = append(pieces, block.Code)
	}
	return strings.Join(pieces, "\n")
}

var word = regexp.MustCompile(`[\w-]+`)

// Names reports whether a word, such as a field or a flag, stands whole in the code.
func (p *Part) Names(name string) bool {
	return slices.Contains(word.FindAllString(p.Code(), -1), name)
}

// notInAnchor is what GitHub drops from a heading.
var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// Parse reads one page. Its name is its path from the repository's root.
func Parse(name string, source []byte) *Page {
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	r, page := reader{name, source}, &Page{Path: name, Sections: map[string]*Part{}}
	open := []*Part{&page.Part} // by the level of the heading
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok {
			section := new(Part)
			page.Sections[strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(r.part(node).Text), ""), " ", "-")] = section
			open = append(open[:min(heading.Level, len(open))], section)
		}
		for _, part := range open {
			r.add(part, node)
		}
	}
	return page
}

type reader struct {
	name   string
	source []byte
}

func (r reader) part(parent ast.Node) (part Part) {
	r.addChildren(&part, parent)
	return part
}

func (r reader) addChildren(part *Part, parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		r.add(part, node)
	}
}

func (r reader) cells(row ast.Node) (cells []Part) {
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		cells = append(cells, r.part(cell))
	}
	return cells
}

func (r reader) add(part *Part, node ast.Node) {
	switch node := node.(type) {
	case *ast.Text:
		part.Text += string(node.Value(r.source))
	case *ast.RawHTML:
		part.Text += string(node.Segments.Value(r.source))
	case *ast.CodeSpan:
		part.Spans = append(part.Spans, r.part(node).Text)
	case *ast.FencedCodeBlock:
		part.Blocks = append(part.Blocks, Block{string(node.Language(r.source)), string(node.Lines().Value(r.source))})
	case *ast.Link:
		r.addLink(part, string(node.Destination))
	case *ast.Image:
		r.addLink(part, string(node.Destination))
	case *tables.TableRow:
		row := Row{Cells: r.cells(node)}
		for _, cell := range r.cells(node.Parent().FirstChild()) {
			row.Header = append(row.Header, cell.Text)
		}
		part.Rows = append(part.Rows, row)
	}
	r.addChildren(part, node)
}

func (r reader) addLink(part *Part, link string) {
	if strings.HasPrefix(link, "#") {
		part.Links = append(part.Links, r.name+link)
	} else if !strings.Contains(link, "://") {
		part.Links = append(part.Links, path.Join(path.Dir(r.name), link))
	}
}

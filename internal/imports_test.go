package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/duly-scheduler/duly/"

// mayImport is the rule in docs/architecture.md. Each group may also import its own packages, and wire.
var mayImport = map[string][]string{
	"wire":      {},
	"client":    {},
	"docs":      {},
	"examples":  {"client"},
	"lib":       {},
	"store":     {"lib"},
	"core":      {"store", "lib"},
	"feature":   {"core", "store", "lib"},
	"connector": {"core", "lib"},
	"tool":      {"client", "lib"},
	"web":       {"tool", "feature", "core", "store", "lib", "client", "docs"},
	"app":       {"web", "tool", "feature", "connector", "core", "store", "lib", "client"},
	"cmd":       {"app"},
}

func groupOf(pkg string) string {
	group, _, _ := strings.Cut(strings.TrimPrefix(pkg, "internal/"), "/")
	return group
}

// fault says what is wrong with one package importing another, if anything is.
func fault(pkg, imported string) string {
	group := groupOf(pkg)
	allowed, known := mayImport[group]
	if !known {
		return "is in no group"
	}
	own, ours := strings.CutPrefix(imported, module)
	if !ours {
		standard := !strings.Contains(strings.Split(imported, "/")[0], ".")
		if (group == "client" || group == "wire") && !standard {
			return "is exported, and imports " + imported
		}
		return ""
	}
	other := groupOf(own)
	if group == "connector" && other == group {
		return "imports another connector, " + own
	}
	if other != group && other != "wire" && !slices.Contains(allowed, other) {
		return "imports " + own + ", but " + group + " may not import " + other
	}
	return ""
}

func TestImportsKeepToTheRule(t *testing.T) {
	root, checked := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		pkg := path.Dir(name)
		forTests := strings.HasSuffix(name, "_test.go") || strings.HasSuffix(pkg, "test") || strings.HasPrefix(pkg, "e2e") ||
			strings.HasPrefix(pkg, "bench")
		if err != nil || path.Ext(name) != ".go" || forTests {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if checked++; fault(pkg, imported) != "" {
				t.Errorf("%s %s", name, fault(pkg, imported))
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatal(checked, err)
	}
}

func TestTheCheckFindsFaults(t *testing.T) {
	for pkg, imported := range map[string]string{
		"internal/core/task":             module + "internal/feature/inbox",
		"internal/connector/target/sql":  module + "internal/store",
		"internal/connector/target/http": module + "internal/connector/target/slack",
		"internal/web/api":               module + "internal/connector/target/http",
		"client":                         "github.com/google/uuid",
		"internal/new":                   "fmt",
	} {
		if fault(pkg, imported) == "" {
			t.Errorf("%s may import %s", pkg, imported)
		}
	}
}

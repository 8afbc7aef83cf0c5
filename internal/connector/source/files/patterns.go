package files

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// patterns choose files by their paths within the folder.
type patterns []string

func readPatterns(f *field.Reader, given []string) patterns {
	if len(given) == 0 {
		return patterns{"**"}
	}
	var all patterns
	for _, text := range given {
		pattern := strings.TrimPrefix(text, "./")
		switch {
		case !doublestar.ValidatePattern(pattern):
			f.Fail("files", "%s is not a pattern; close each [ and {", problem.Quote(text))
		case strings.HasPrefix(pattern, "!"):
			f.Fail("files", "%s cannot leave files out; do that in when, or write \\! for a name that begins so", problem.Quote(text))
		case slices.ContainsFunc(strings.Split(pattern, "/"), func(part string) bool { return part == "" || part == "." || part == ".." }):
			f.Fail("files", "%s can match no file; write a path within the source's folder, such as docs/**/*.md", problem.Quote(text))
		}
		all = append(all, pattern)
	}
	return all
}

func (p patterns) match(file string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, file) && namesDotFolders(pattern, path.Dir(file))
	})
}

// reach reports whether a file that matches could be in a folder, or below it.
func (p patterns) reach(dir string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		base, _ := doublestar.SplitPattern(pattern)
		isBelowBase := strings.HasPrefix(dir+"/", base+"/")
		isAboveBase := strings.HasPrefix(base, dir+"/")
		onTheWay := base == "." || strings.Contains(pattern, `\`) || isBelowBase || isAboveBase
		deepEnough := strings.Contains(pattern, "**") || strings.Count(pattern, "/") > strings.Count(dir, "/")
		return onTheWay && deepEnough && namesDotFolders(pattern, dir)
	})
}

// namesDotFolders reports whether the pattern spells out the dot of each hidden folder in dir.
func namesDotFolders(pattern, dir string) bool {
	for name := range strings.SplitSeq(dir, "/") {
		if name == "." || !strings.HasPrefix(name, ".") {
			continue
		}
		parts := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune("/{,}", r) })
		if !slices.ContainsFunc(parts, func(part string) bool { return part[0] == '.' && doublestar.MatchUnvalidated(part, name) }) {
			return false
		}
	}
	return true
}

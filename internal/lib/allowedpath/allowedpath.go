// Package allowedpath finds a path within the folders that the server was given with --allow-files.
package allowedpath

import "path/filepath"

// Place is where a path lies.
type Place struct {
	// Folder is the allowed folder, and Below is the way from there.
	Folder, Below string
}

// Path is the whole path.
func (p Place) Path() string { return filepath.Join(p.Folder, p.Below) }

// Spelling writes a path in a form that can be compared with another.
type Spelling func(path string) string

// Locate finds the first of the folders that holds the path, in any of the spellings. The path need not exist.
func Locate(path string, folders []string, spellings ...Spelling) (_ Place, found bool) {
	for _, folder := range folders {
		for _, spell := range spellings {
			outer := spell(folder)
			below, err := filepath.Rel(outer, spell(path))
			if err == nil && filepath.IsLocal(below) {
				return Place{Folder: outer, Below: below}, true
			}
		}
	}
	return Place{}, false
}

// AsWritten makes a path absolute, and keeps its links. One of those may lead out of the folder,
// so a place that was found in this spelling must be opened through an os.Root at its Folder.
func AsWritten(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Resolved makes a path absolute, and follows the links in as much of it as exists.
func Resolved(path string) string {
	path = AsWritten(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolved(parent), filepath.Base(path))
	}
	return path
}

package cronimport

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9._]+`)
	// title matches a comment of a few words, and so neither prose nor a job that was commented out.
	title = regexp.MustCompile(`^[A-Za-z][\w.,:'()-]*( [\w.,:'()-]+){0,7}$`)
	// columnHeads matches the comment that says which field is which.
	columnHeads = regexp.MustCompile(`(?i)^(m|min|minute)\s+(h|hr|hour)\s`)
	// launchers are the words that come before the one that says what a command does.
	launchers = strings.Fields("bash sh zsh env exec nice ionice nohup sudo timeout chronic php python python3 perl ruby node java")
	// preludes are commands that only prepare for another.
	preludes  = strings.Fields("cd test [ . source export sleep umask command")
	separator = regexp.MustCompile(`&&|\|\||;`)
)

// names counts the claims on each name.
type names map[string]int

// claim returns name, with a number if it is taken.
func (n names) claim(name string) string {
	n[name]++
	if n[name] == 1 {
		return name
	}
	return n.claim(fmt.Sprintf("%s-%d", name, n[name]))
}

// validName makes a definition's name of text, no longer than limit.
func validName(text string, limit int) string {
	name := strings.Trim(notInName.ReplaceAllString(text, "-"), "-._")
	return cmp.Or(strings.TrimRight(name[:min(len(name), limit)], "-._"), "job")
}

// crontabName ends with a hash of the entry. So it does not depend on the other entries,
// and a job from another crontab does not replace this one when both are applied.
func crontabName(comments []string, command, entry string) string {
	text := program(command)
	if len(comments) > 0 && len(comments) <= 3 && title.MatchString(comments[0]) {
		text = comments[0]
	}
	hash := sha256.Sum256([]byte(strings.Join(strings.Fields(entry), " ")))
	return fmt.Sprintf("%s-%x", validName(strings.ToLower(text), 50), hash[:3])
}

// program guesses at the name of the program that does a command's work.
func program(command string) string {
	for _, part := range separator.Split(command, -1) {
		for word := range strings.FieldsSeq(strings.TrimLeft(part, " \t({")) {
			base := path.Base(strings.Trim(word, `"'`))
			if slices.Contains(preludes, base) {
				break
			}
			if !slices.Contains(launchers, base) && !strings.Contains(word, "=") && !strings.ContainsAny(word[:1], "-0123456789") {
				return strings.TrimSuffix(base, path.Ext(base))
			}
		}
	}
	return ""
}

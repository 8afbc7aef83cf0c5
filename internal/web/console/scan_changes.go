package console

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// fieldChange is how one field of an item differs. Its name is empty if that could not be told.
type fieldChange struct {
	Name  string
	Lines []changedLine
}

// changedLine is Head, Core and Tail. Core is what differs from the line that it replaces, or that replaces it.
type changedLine struct {
	// Sign is "-", "+", " " for a line that stays, or "@" where lines are left out.
	Sign             string
	Head, Core, Tail string
}

var hunkHead = regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

// readChanges takes a finding's difference apart. That has a short field as "name: old → new", and a long one as a unified diff.
func readChanges(diff string) (changes []fieldChange) {
	add := func(sign, text string) {
		last := &changes[len(changes)-1]
		last.Lines = append(last.Lines, changedLine{Sign: sign, Head: text})
	}
	// A hunk's lines are counted, since its text may look like anything.
	oldLeft, newLeft := 0, 0
	lines := strings.Split(diff, "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		name, values, named := strings.Cut(line, ": ")
		switch hunk := hunkHead.FindStringSubmatch(line); {
		case line == "":
		case oldLeft+newLeft > 0 && strings.ContainsAny(line[:1], "-+ "):
			add(line[:1], line[1:])
			if line[0] != '+' {
				oldLeft--
			}
			if line[0] != '-' {
				newLeft--
			}
		case strings.HasPrefix(line, "--- ") && i+1 < len(lines) && lines[i+1] == "+++ "+line[4:]:
			changes = append(changes, fieldChange{Name: line[4:]})
			i++
		case hunk != nil && changes != nil:
			oldLeft, _ = strconv.Atoi(cmp.Or(hunk[1], "1"))
			newLeft, _ = strconv.Atoi(cmp.Or(hunk[2], "1"))
			if changes[len(changes)-1].Lines != nil {
				add("@", "⋯")
			}
		case named && strings.Count(values, " → ") == 1:
			changes = append(changes, fieldChange{Name: name})
			old, current, _ := strings.Cut(values, " → ")
			if old != "" {
				add("-", old)
			}
			if current != "" {
				add("+", current)
			}
		default:
			changes = append(changes, fieldChange{})
			add(" ", line)
		}
	}
	for _, change := range changes {
		markCores(change.Lines)
	}
	return changes
}

// markCores finds each line that one other replaces, and marks what the two do not share.
func markCores(lines []changedLine) {
	is := func(i int, sign string) bool { return i >= 0 && i < len(lines) && lines[i].Sign == sign }
	for i := range lines {
		if !is(i, "-") || !is(i+1, "+") || is(i-1, "-") || is(i+2, "+") {
			continue
		}
		old, current := markChange([]rune(lines[i].Head), []rune(lines[i+1].Head))
		lines[i] = changedLine{"-", old.Before, old.Marked, old.After}
		lines[i+1] = changedLine{"+", current.Before, current.Marked, current.After}
	}
}

package scan

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// timeTag and dateTag mark a time and a date in a snapshot, so that previous has the same types that item had.
	timeTag = "$time"
	dateTag = "$date"
	// maxEvidenceText bounds each text among a finding's values.
	maxEvidenceText = 4 << 10
	maxDiffBytes    = 32 << 10
	// maxInlineDiff bounds an old and a new value that are shown together on one line.
	maxInlineDiff = 200
)

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}

func shortHashOf(data []byte) string { return hashOf(data)[:8] }

// mapValues copies a value. It offers each part to replace, and goes into those parts that are not replaced.
func mapValues(value any, replace func(any) (replacement any, replaced bool)) any {
	if replacement, replaced := replace(value); replaced {
		return replacement
	}
	switch value := value.(type) {
	case map[string]any:
		members := make(map[string]any, len(value))
		for name, member := range value {
			members[name] = mapValues(member, replace)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mapValues(item, replace)
		}
		return items
	}
	return value
}

// snapshotOf encodes an item's fields. The bytes and their hash are stored, so equal fields must always give equal bytes.
func snapshotOf(fields map[string]any) ([]byte, error) {
	return wire.Marshal(mapValues(fields, tagTime))
}

// fieldsOf undoes snapshotOf.
func fieldsOf(snapshot []byte) map[string]any {
	fields, _ := mapValues(expr.FromJSON(snapshot), untagTime).(map[string]any)
	return fields
}

func tagTime(value any) (any, bool) {
	switch value := value.(type) {
	case time.Time:
		return map[string]string{timeTag: value.Format(time.RFC3339Nano)}, true
	case expr.Date:
		return map[string]string{dateTag: value.String()}, true
	}
	return nil, false
}

func untagTime(value any) (any, bool) {
	tagged, _ := value.(map[string]any)
	if len(tagged) != 1 {
		return nil, false
	}
	if text, isDate := tagged[dateTag].(string); isDate {
		return expr.ParseDate(text, nil)
	}
	text, _ := tagged[timeTag].(string)
	t, err := time.Parse(time.RFC3339Nano, text)
	return t, err == nil
}

// evidenceOf encodes an item's values with long texts cut. It returns nil for an item that is still too large.
func evidenceOf(fields map[string]any) []byte {
	if fields == nil {
		return nil
	}
	shortened := mapValues(fields, func(value any) (any, bool) {
		text, isText := value.(string)
		return plain.Shorten(text, maxEvidenceText), isText
	})
	values, _ := expr.ToJSON(shortened)
	return values
}

// textsOf lists every text in a value.
func textsOf(value any) []string {
	var texts []string
	mapValues(value, func(value any) (any, bool) {
		text, isText := value.(string)
		if isText {
			texts = append(texts, text)
		}
		return nil, isText
	})
	return texts
}

// textOf writes a value as a template would.
func textOf(value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	encoded, _ := expr.ToJSON(value)
	if unquoted, isText := expr.FromJSON(encoded).(string); isText {
		return unquoted
	}
	return string(encoded)
}

// diffOf says how each field differs. A short field is shown as its two values, and a long one as a unified diff.
func diffOf(before, after map[string]any) string {
	var out strings.Builder
	writeDiff(&out, "", before, after)
	return plain.Shorten(strings.TrimSuffix(out.String(), "\n"), maxDiffBytes)
}

func writeDiff(out *strings.Builder, path string, before, after map[string]any) {
	names := slices.Collect(maps.Keys(before))
	names = slices.AppendSeq(names, maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		oldMembers, wasObject := before[name].(map[string]any)
		newMembers, isObject := after[name].(map[string]any)
		if (wasObject || before[name] == nil) && (isObject || after[name] == nil) {
			writeDiff(out, path+name+".", oldMembers, newMembers)
			continue
		}
		oldText := textOf(before[name])
		newText := textOf(after[name])
		if oldText == newText || out.Len() > maxDiffBytes {
			continue
		}
		if len(oldText)+len(newText) <= maxInlineDiff && !strings.Contains(oldText+newText, "\n") {
			fmt.Fprintf(out, "%s%s: %s → %s\n", path, name, oldText, newText)
		} else {
			out.WriteString(udiff.Unified(path+name, path+name, inLines(oldText), inLines(newText)))
		}
	}
}

// inLines ends a text with a line break. Text without lines of its own, such as a wiki's HTML, is broken after its tags and sentences.
func inLines(text string) string {
	text = strings.TrimSuffix(text, "\n")
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "\n") {
		text = strings.NewReplacer("><", ">\n<", ". ", ".\n", "。", "。\n").Replace(text)
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
